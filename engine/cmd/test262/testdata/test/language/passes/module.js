/*---
flags: [module]
---*/
import { one } from "./one_FIXTURE.js"; assert(await one === 1);
