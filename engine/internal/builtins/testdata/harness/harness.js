// What the scripts one folder up are written with. They run on the engine and on Node alike.

const failures = [];
let unfinished = 0;

/** Runs a test, which may be async. */
function test(name, body) {
  unfinished++;
  (async () => body())()
    .catch((error) => failures.push(`${name}: ${error}`))
    .finally(() => unfinished--);
}

/** Returns what went wrong, once the promise jobs have run; an empty string if nothing did. */
function report() {
  return failures.concat(unfinished > 0 ? `${unfinished} tests never finished` : []).join("\n");
}

/** Shows a value so that holes, -0 and the type of a list all count. */
function show(value) {
  if (typeof value === "string") return `"${value}"`;
  if (typeof value !== "object" || value === null) return Object.is(value, -0) ? "-0" : String(value);
  let text = "";
  for (const key of Object.keys(value)) text += `${key}: ${show(value[key])}, `;
  return `${value.constructor?.name}(${value.length ?? ""}) { ${text}}`;
}

function same(actual, expected, context = "") {
  if (show(actual) !== show(expected)) throw new Error(`got ${show(actual)}, want ${show(expected)} ${context}`);
}

function throws(type, message, body) {
  try {
    body();
  } catch (error) {
    return same(String(error), `${type.name}: ${message}`);
  }
  throw new Error(`${body} did not throw`);
}

/** Returns a function that gives the same whole numbers below its argument on every run. */
function seededRandom(seed) {
  return (limit) => (seed = (seed * 48271) % 2147483647) % limit;
}
