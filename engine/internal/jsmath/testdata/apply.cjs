// Usage: node apply.cjs NAME ARITY. Applies Math[NAME] to the doubles on stdin, and writes doubles.
const [name, arity] = [process.argv[2], Number(process.argv[3])];
const input = new Float64Array(new Uint8Array(require('node:fs').readFileSync(0)).buffer);
const results = new Float64Array(input.length / arity);
for (let i = 0; i < results.length; i++) results[i] = Math[name](...input.subarray(i * arity, (i + 1) * arity));
process.stdout.write(new Uint8Array(results.buffer));
