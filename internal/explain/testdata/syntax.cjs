#!/usr/bin/env node
// Awkward syntax, all of which must mean the same with markers in it.
'use strict'
const log = []
const say = (...values) => { log.push(values); return values[0] }
class Point { #n = 0; static origin = new Point; x = 1.5
  bump() { return this.#n ++ + ++this.#n }
  own() { return this.#n }
  get twice() { return [this.x, this.x] }
  *each() { yield* [1, 2]; const got = yield { a: say(3) }; say(got, [yield]) }
}
class Child extends Point { constructor(a = say('default')) { super(); this.a = { a, t: new.target.name } } bump() { return super.bump() + say(1) } }
function noSemicolons(a, b) {
  let c = a
  ;[a, b] = [b, a]
  ;(() => say(c))()
  c++
  if (a) say(1); else if (b) say(2)
  else (say(3), say(4))
  if (b) { say([c]) } else ;
  do c--, say(c); while (c > 0)
  for (;;) if (say(c++) > 1) break; else continue
  outer: for (const [i, j] of [[1, 2], [3, 4]]) for (const k in { i, j }) { if (k === 'j') continue outer; say(k, i) }
  while (c --> 0) (say)(c)
  switch (say(a)) { case 0: case 1: say('low'); break; case 2: default: { say('high') } }
  try { throw new Error(say('thrown')) } catch { say({}) } finally { say([]) }
  return(a + b).toString()/* ) */.length + (/* ( */ say(a) + 1).toFixed(1) + `(${say(')')}` + /[)'"]\/\//.test('(') // (
}
function chains(o) {
  say(o?.a?.b(say(1)).c, o?.missing?.(say('never')).d.e(), o?.['a'].b([]).c)
  say(typeof o?.f?.(), delete o?.gone, new (Point)().bump(), new Point().own(), (new Point).twice)
  o ??= {}; say(o && [1] || { b: 2 }, o ? [say(5)].length : { c: say(6) }, ...[1, 2].map((n) => n * 2).filter(function (n) { return n > 2 }))
}
function names() {
  const plain = () => {}, { fallback = function () {} } = {}, object = { method() {}, arrow: () => ({}), [say('key')]: class {} }
  let later; later = function () {}
  say(plain.name, fallback.name, object.method.name, object.arrow.name, object.key.name, later.name, [() => {}][0].name, say(() => {}).name, object.arrow())
}
function sloppyThis() { 'use strict'; return [typeof this, arguments.length, String.raw`a${say(1)}\n`.length, 'é😀'.slice(1).length] }
const templates = (a) => say(`(${a}\` ${say(`)${a}`).length})`).concat(`${[a].map((b) => `(${b}`)}
)`.trim(), new Date(0).getTime(), typeof import('node:os').then)
const curry = (a) => (b) => (c) => ({ a, b, c })
async function later(n) { for await (const v of [Promise.resolve(n)]) say(await v + await say(1), [await n]); return await (async () => say(n))() }
noSemicolons(0, 2); noSemicolons(2, 0); chains({ a: { b: () => ({ c: 7 }) } }); chains(undefined); names()
say(noSemicolons(1, 1), sloppyThis(1, 2), curry(1)(2)(3), templates(1), new Child().bump(), new Child(2).a, [...new Point().each()], new Float64Array(20).slice(2).length)
later(4).then(() => console.log(JSON.stringify(log)))
