// The main module of a process that runs a workload.
'use strict';

require('./driver.cjs').startDriver();
