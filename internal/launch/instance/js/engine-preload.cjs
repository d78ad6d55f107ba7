// Required first by a program on the embedded engine, which then waits until gcprof has begun to measure.
'use strict';

const { installMeter, watchExit } = require('./install.cjs');

const meter = installMeter();
watchExit(meter);
meter.hold();
const notices = require('./notices.cjs').installNotices(meter, { id: 'main' });
process.on('worker', () => notices.reportUnfollowed('on the engine only the main thread is profiled, and this program has workers; use --runtime node to see theirs'));
if (process.env.GCPROF_MAY_BE_WORKLOAD) require('./exports.cjs').watchForWorkload(meter);
meter.wait();
