/*---
description: Each realm has its own built-ins.
---*/
assert($262.createRealm().evalScript("Array") !== Array);
