// Makes 80 MB of garbage, prints its PID and ends as its argument says.
const { litter } = require('./litter.cjs');

litter(80);
const ready = () => process.stdout.write(`ready ${process.pid}\n`);
/** Calls `end` after the 2 s that a killed process may lose. */
const afterDelay = (end) => setTimeout(end, 2000);
const endings = {
  exit: () => process.exit(7),
  throw: () => { throw new Error('planned'); },
  spin: () => { for (;;); },
  idle: () => setInterval(() => {}, 1000),
  kill: () => afterDelay(() => process.kill(process.pid, 'SIGKILL')),
  hoard: () => afterDelay(() => { for (const all = []; ; ) all.push(new Array(1000).fill(0)); }),
};
ready();
endings[process.argv[2]]();
