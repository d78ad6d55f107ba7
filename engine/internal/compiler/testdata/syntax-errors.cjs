// Reads a JSON list of {Text, Module} on stdin, and prints for each what V8 says and underlines.
const vm = require('node:vm');

function refusal({ Text, Module }) {
  try {
    return void new (Module ? vm.SourceTextModule : vm.Script)(Text);
  } catch (error) {
    const [, line, carets] = error.stack.split('\n');
    const start = carets.indexOf('^');
    return { Message: error.message, Underlined: Module || start < 0 ? null : `${line.slice(0, start)}«${line.slice(start, carets.length)}»` };
  }
}

console.log(JSON.stringify(JSON.parse(require('node:fs').readFileSync(0, 'utf8')).map(refusal)));
