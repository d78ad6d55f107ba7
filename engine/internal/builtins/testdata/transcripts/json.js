function draw(depth) {
  const items = () => Array.from({ length: random(4) }, () => draw(depth - 1));
  if (depth > 0 && random(2)) return random(2) ? items() : Object.fromEntries(items().map((item) => [pick(['a', 'b', '1', 'long key', '__proto__', '']), item]));
  return pick([null, true, undefined, -0, NaN, 1e21, random(1000) - 500, random(1e6) / 64, 2 ** 53, new Date(0), Object(1), several(4, [...'a"\\/\né\u0001€', '😀', '\ud83d'])]);
}

repeatedly(1200, () => {
  const v = [draw(3)];
  const text = JSON.stringify(v, null, pick([0, 0, 2, '\r\n']));
  note(JSON.stringify, v, pick([null, ['a', 1], (key, item) => (key === 'b' ? undefined : item)]), pick([0, 1, 20, '--']));
  note(JSON.parse, text);
  note(JSON.parse, text, (key, item, context) => (key === 'a' ? undefined : (context.source ?? item)));
  const at = random(text.length);
  note(JSON.parse, text.slice(0, at) + several(1, [...'{}[],:"\\0-.eEtx\n\'', '\\u', '€']) + text.slice(at + pick([0, 1, 1, 100])));
});

for (const text of ['', undefined, {}, NaN, '01', '-', '-0', '1e', '1.', '1e999', '{a:1}', '{"a":1,}', '[1,]', '<html> is not what was wanted']) note(JSON.parse, text);
note(() => JSON.stringify({ a: JSON.rawJSON('1e1000') }));
note(() => JSON.stringify(1n));

class Link {}
for (let length = 1; length < 6; length++) {
  const links = Array.from({ length }, (_, i) => [new Link(), {}, []][i % 3]);
  links.forEach((link, i) => (link[Array.isArray(link) ? 0 : 'next'] = links[(i + 1) % length]));
  note(() => JSON.stringify({ start: links[0] }));
}
