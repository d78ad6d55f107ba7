// For each line on stdin, makes 50 MB of garbage and says so.
const { litter } = require('./litter.cjs');

process.stdin.on('data', () => {
  const measured = globalThis.gcprof?.isMeasuring() === true;
  if (measured) litter(50);
  console.log(measured ? 'measured' : 'gcprof' in globalThis ? 'waiting' : 'alone', require('node:inspector').url() ? 'open' : 'closed');
});
