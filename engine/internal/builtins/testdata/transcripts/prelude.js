// A transcript calls built-ins with many arguments and notes each result or error, for comparison with Node.
/* oxlint-disable no-unused-vars -- the transcripts use these */
const transcript = [];

function show(v) {
  if (typeof v === 'string') return JSON.stringify(v);
  if (typeof v === 'bigint') return `${v}n`;
  if (Array.isArray(v)) return `[${v.map(show)}]${'index' in v ? `@${v.index}` : ''}`;
  if (v instanceof Object && !(v instanceof RegExp || v instanceof Function)) return JSON.stringify(v);
  return Object.is(v, -0) ? '-0' : String(v);
}

function note(f, ...args) {
  let result;
  try {
    result = show(f(...args));
  } catch (error) {
    result = JSON.stringify(`${error.name}: ${error.message}`);
  }
  transcript.push(`${f.name || f} ${args.map(show).join(' ')} → ${result}`);
}

let seed = 1;
function random(below) {
  seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
  return Math.floor((seed / 2 ** 32) * below);
}

const pick = (choices) => choices[random(choices.length)];
const several = (most, choices) => Array.from({ length: random(most + 1) }, () => pick(choices)).join('');

function repeatedly(count, step) {
  for (let i = 0; i < count * effort; i++) step();
}
