'use strict';
// node:util/types.

const { kindOf } = require('../internal/binding');

/** @param {string[]} kinds */
function is(...kinds) {
  return (/** @type {unknown} */ value) => kinds.includes(kindOf(value));
}

/** @type {Record<string, (value: any) => boolean>} */
const types = {
  isAnyArrayBuffer: is('ArrayBuffer', 'SharedArrayBuffer'),
  isArgumentsObject: is('Arguments'),
  isArrayBufferView: ArrayBuffer.isView,
  isAsyncFunction: is('AsyncFunction', 'AsyncGeneratorFunction'),
  isBoxedPrimitive: is('BigInt', 'Boolean', 'Number', 'String', 'Symbol'),
  isGeneratorFunction: is('GeneratorFunction', 'AsyncGeneratorFunction'),
  isModuleNamespaceObject: is('Namespace'),
  isNativeError: is('Error'),
};
for (const kind of 'ArrayBuffer DataView Date Map MapIterator Promise Proxy RegExp Set SetIterator SharedArrayBuffer TypedArray WeakMap WeakSet'.split(
  ' ',
)) {
  types[`is${kind}`] = is(kind);
}
for (const kind of ['BigInt', 'Boolean', 'Generator', 'Number', 'String', 'Symbol']) {
  types[`is${kind}Object`] = is(kind);
}
for (const element of 'BigInt64 BigUint64 Float16 Float32 Float64 Int8 Int16 Int32 Uint8 Uint8Clamped Uint16 Uint32'.split(
  ' ',
)) {
  types[`is${element}Array`] = (value) => kindOf(value) === 'TypedArray' && value[Symbol.toStringTag] === `${element}Array`;
}

module.exports = types;
