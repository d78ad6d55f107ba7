// A program with a loop of its own, whose arguments say how much it makes and what it prints.
const [objects, word] = process.argv.slice(2);
const kept = Array(Number(objects)).fill(null);

function tick(index) {
  for (let i = 0; i < kept.length; i++) kept[i] = { index, i };
}

for (let index = 0; index < 300; index++) tick(index);
console.log('done');
console.log(word === 'clock' ? process.hrtime.bigint() : word);
