/*---
flags: [module]
---*/
await Promise.reject(1);
