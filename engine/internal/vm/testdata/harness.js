// What the scripts in language/ are written with. They run unchanged on Node, which checks their expectations.
/* exported test, equal, throws, settle */
function show(value) {
  if (Array.isArray(value)) return `[${Array.from(value, show).join()}]`;
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value === 'object' && value !== null) return `{${Object.keys(value).map((key) => `${key}:${show(value[key])}`).join()}}`;
  return Object.is(value, -0) ? '-0' : String(value);
}

var failures = [];
var unfinished = 0;

function equal(actual, expected) {
  if (show(actual) !== show(expected)) throw new Error(`got ${show(actual)}, want ${show(expected)}`);
}

function throws(action, expected) {
  try {
    action();
  } catch (error) {
    return equal(String(error), expected);
  }
  throw new Error(`nothing thrown, want ${expected}`);
}

// Each test runs three times, so that it meets cold caches and warm ones.
function test(name, body) {
  unfinished++;
  (async () => {
    try {
      for (let round = 0; round < 3; round++) await body();
    } catch (error) {
      failures.push(`${name}: ${error?.stack ?? error}`);
    }
    unfinished--;
  })();
}

function settle() {
  return failures.join('\n') + (unfinished ? `\n${unfinished} tests never finished` : '');
}
