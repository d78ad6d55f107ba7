/*---
flags: [raw]
---*/
for (;;);
