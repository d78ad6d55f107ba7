// Prints the bytes that each expression allocates once it is warm, by a census on Node and by the counter on the engine.
'use strict';

class Point {
  constructor(x, y) {
    this.x = x;
    this.y = y;
  }
}
class Body {
  constructor(mass) {
    this.mass = mass;
    this.speed = 0.5;
  }
}
const buffer = new ArrayBuffer(1024);
const doubles = new Float64Array(buffer).fill(0.25);
const text = [...'abcdefghijklmnopqrstuvwxyz'].join('');
const list = [1, 2, 3, 4, 5];
const pairs = new Map([[1, 2]]);
const set = new Set(list);
const point = new Point(1, 2);
const settings = { level: 1, name: 'easy', lives: 3 };
const twice = (n) => 2 * n;
const half = (n) => n + 0.5;
const count = (...items) => items.length + items[0];
const forward = (...items) => twice(...items);
const relay = (...items) => twice.apply(null, items);
const gather = (...items) => items;
const emptyHandler = {};
const proxiedSettings = new Proxy(settings, emptyHandler);
const proxied = new Proxy(twice, {});
const filled = (collection, add) => {
  for (let i = 0; i < 20; i++) add.call(collection, i, i);
  return collection;
};

const cases = {
  'double result': (i) => i + 0.5,
  'large integer': (i) => 2 ** 40 + i,
  'empty object': () => ({}),
  'object literal': (i) => ({ a: i, b: i }),
  'object with a double': (i) => ({ c: i + 0.5, d: i }),
  'object that outgrows itself': (i) => {
    const o = { e: i };
    o.f = o.g = o.h = o.i = i;
    return o;
  },
  'object with integer keys': () => {
    const o = {};
    for (let i = 0; i < 20; i++) o[i] = i;
    return o;
  },
  'object that stays in its function': (i) => {
    const offset = { u: i + 0.5, v: i / 4 };
    offset.u *= 1.5;
    const { u, v } = offset;
    return u > v;
  },
  'object that meets another': (i) => {
    let nearest = point;
    if (i >= 0) nearest = { w: i };
    if (i % 2) return nearest;
    return (globalThis.other = nearest).w;
  },
  'object that a closure reads': (i) => {
    const box = { j: i };
    return () => box.j;
  },
  'object that is its own receiver': (i) => {
    const counter = { k: i, twice };
    return counter.twice(1);
  },
  'copy by spread': (i) => ({ ...settings, level: i }),
  'array that stays in its function': (i) => {
    const pair = [i, list];
    return pair[0] + pair.length;
  },
  'doubles that stay in their function': (i) => {
    const pair = [i + 0.5, i / 4];
    return pair[0] > pair[1];
  },
  'loop over constants': (i) => {
    for (const step of [-1, 0, 1]) i += step;
    return i;
  },
  'loop over variables': (i) => {
    for (const neighbour of [i - 1, i, i + 1]) i ^= neighbour;
    return i;
  },
  'loop over two variables': (i) => {
    for (const child of [2 * i + 1, 2 * i + 2]) i ^= child;
    return i;
  },
  'loop over pairs of constants': (i) => {
    for (const [dx, dy] of [[0, 1], [1, 0], [0, -1], [-1, 0]]) i += dx * dy;
    return i;
  },
  'rest parameter that is only read': (i) => count(i, i, i),
  'rest parameter that is passed on': (i) => forward(i) + relay(i),
  'rest parameter that is returned': (i) => gather(i, i, i),
  instance: (i) => new Point(i, i),
  'instance with a double': (i) => new Body(i),
  'empty array': () => [],
  'array literal': (i) => [i, i, i],
  'array of doubles': (i) => [i + 0.5, doubles[1]],
  'mixed array': (i) => [i + 0.5, list],
  'array by length': () => new Array(10),
  'array by push': () => {
    const array = [];
    for (let i = 0; i < 20; i++) array.push(i);
    return array;
  },
  map: () => list.map(twice),
  filter: () => list.filter(twice),
  closure: (i) => () => i,
  'empty Map': () => new Map(),
  'Map of 20': () => filled(new Map(), Map.prototype.set),
  'Set of 20': () => filled(new Set(), Set.prototype.add),
  "loop over a Map's keys": (i) => {
    for (const key of pairs.keys()) i += key;
    return i;
  },
  "loop over an array's entries": (i) => {
    for (const [index, item] of list.entries()) i += index + item;
    return i;
  },
  "a Map's first key": () => pairs.keys().next().value,
  'spread of a Set': () => [...set],
  'Array.from a Set': () => Array.from(set),
  'map to doubles': () => list.map(half),
  concat: () => list.concat(list),
  splice: () => list.push(list.splice(0, 1)[0]),
  'new Array()': () => new Array(),
  'Object.keys': () => Object.keys(point),
  'Object.entries': () => Object.entries(point),
  'object with no prototype': () => Object.create(null),
  'bound function': (i) => twice.bind(null, i),
  'call through a proxy': (i) => proxied(i),
  promise: (i) => Promise.resolve(i),
  view: () => doubles.subarray(1, 3),
  'small typed array': () => new Float32Array(16),
  'large typed array': () => new Float32Array(100),
  ArrayBuffer: () => new ArrayBuffer(100),
  'short string': (i) => 'ab' + text[i % 26],
  rope: (i) => text + text[i % 26],
  slice: (i) => text.slice(i % 5, 20),
  symbol: () => Symbol(),
  date: () => new Date(0),
  'revocable proxy': () => Proxy.revocable(settings, emptyHandler),
  'Reflect.ownKeys': () => Reflect.ownKeys(settings),
  'keys of a proxy': () => Object.keys(proxiedSettings),
  'property descriptor': () => Object.getOwnPropertyDescriptor(settings, 'level'),
  'property descriptors': () => Object.getOwnPropertyDescriptors(settings),
};

const CALLS = 100;

function repeat(make) {
  for (let i = 0; i < CALLS; i++) globalThis.kept = make(i);
}

function countOnEngine(make) {
  const { getHeapStatistics } = require('node:v8');
  const before = getHeapStatistics().gcprof_allocated;
  repeat(make);
  return getHeapStatistics().gcprof_allocated - before;
}

function censusOnNode(make) {
  const session = new (require('node:inspector').Session)();
  session.connect();
  session.post('HeapProfiler.startSampling', {
    samplingInterval: 1,
    includeObjectsCollectedByMajorGC: true,
    includeObjectsCollectedByMinorGC: true,
  });
  repeat(make);
  const under = (node, inside) => node.children.reduce((sum, child) => sum + under(child, inside || child.callFrame.functionName === 'repeat'), inside ? node.selfSize : 0);
  let bytes;
  session.post('HeapProfiler.stopSampling', (_, { profile }) => (bytes = under(profile.head, false)));
  session.disconnect();
  return bytes;
}

const onEngine = 'gcprof' in process.versions;
const weights = {};
for (const [name, make] of Object.entries(cases)) {
  for (let i = 0; i < (onEngine ? 1 : 500); i++) repeat(make);
  weights[name] = Math.round((onEngine ? countOnEngine : censusOnNode)(make) / CALLS / 8) * 8;
}
console.log(JSON.stringify(weights));
