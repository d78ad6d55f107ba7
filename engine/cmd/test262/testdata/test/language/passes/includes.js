/*---
includes: [extra.js]
---*/
assert(included);
