/*---
description: Both modes must pass.
---*/
assert(function () { return this; }() !== undefined);
