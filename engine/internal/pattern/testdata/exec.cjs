// Reads a JSON list of cases on stdin, and prints for each the error's message, or where it matched.
const text = (units) => String.fromCharCode(...units);

function run({ Source, Flags, Subject, From }) {
  try {
    const regexp = new RegExp(text(Source), Flags);
    const indexed = new RegExp(regexp, `${Flags}dg`);
    indexed.lastIndex = From;
    return `[${(indexed.exec(text(Subject))?.indices ?? []).flatMap((pair) => pair ?? [-1, -1]).join(' ')}]`;
  } catch (error) {
    return error.message;
  }
}

console.log(JSON.stringify(JSON.parse(require('node:fs').readFileSync(0, 'utf8')).map(run)));
