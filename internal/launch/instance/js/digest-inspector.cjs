// Reads what JavaScript hides, through an in-process inspector session. No function here changes the state.
'use strict';

/** @typedef {import('node:inspector').Runtime.RemoteObject} RemoteObject */
/** @typedef {{name: string, value?: RemoteObject}} RemoteProperty */
/** @typedef {[name: string, value: any][]} NamedValues */

/** An UnreadableError's message says why a value cannot be hashed, and continues a sentence that starts with its path. */
class UnreadableError extends Error {}

const objectGroup = 'gcprof-digest';

/** Values pass through this object between JavaScript and the protocol. @type {{value?: any}} */
const transfer = {};
/** @type {import('node:inspector').Session | undefined} */
let session;
/** @type {string | undefined} */
let transferId;
let holdsRemoteObjects = false;

/** Sends a command and returns its result, or throws. @param {string} method @param {object} parameters @returns {any} */
function post(method, parameters) {
  /** @type {{error: Error | null, result: unknown} | undefined} */
  let response;
  /** @type {Function | undefined} */
  let deliverResponse;
  // Deno runs a command at once, like Node, but delivers the response in a tick, before which other jobs could change the state.
  const { nextTick } = process;
  if (process.versions.deno) process.nextTick = (callback) => void (deliverResponse = callback);
  try {
    session?.post(method, parameters, (error, result) => (response = { error, result }));
  } finally {
    if (process.versions.deno) process.nextTick = nextTick;
  }
  deliverResponse?.();
  if (!response || response.error) throw response?.error ?? new Error(`${method} got no response`);
  return response.result;
}

/** Connects on first use, and stays connected. @param {string} subject */
function connect(subject) {
  if (transferId) return;
  try {
    session ??= new (require('node:inspector').Session)();
    session.connect();
    Reflect.set(globalThis, 'gcprof$transfer', transfer);
    transferId = post('Runtime.evaluate', { expression: 'gcprof$transfer' }).result.objectId;
  } catch {
    throw new UnreadableError(`${subject}, which this runtime cannot inspect; use --runtime node, or return plain data`);
  } finally {
    Reflect.deleteProperty(globalThis, 'gcprof$transfer');
  }
}

/** @param {string} functionDeclaration @param {object} [options] */
function callOnTransfer(functionDeclaration, options) {
  holdsRemoteObjects = true;
  return post('Runtime.callFunctionOn', { objectId: transferId, functionDeclaration, objectGroup, silent: true, ...options });
}

/**
 * @param {RemoteObject | undefined} remote
 * @returns {{result: RemoteProperty[], internalProperties?: RemoteProperty[], privateProperties?: RemoteProperty[]}}
 */
function getProperties(remote, nonIndexedPropertiesOnly = false) {
  return post('Runtime.getProperties', { objectId: remote?.objectId, ownProperties: true, nonIndexedPropertiesOnly });
}

/** @param {object} value @param {string} subject what to call the value if there is no inspector */
function inspectObject(value, subject) {
  connect(subject);
  transfer.value = value;
  const { result, privateProperties = [], internalProperties = [] } = getProperties(callOnTransfer('function () { return this.value }').result, true);
  return {
    namedPropertyCount: result.length,
    // A private accessor has no value.
    privateFields: privateProperties.filter((property) => property.value),
    internals: new Map(internalProperties.map(({ name, value: remote }) => [name, remote])),
  };
}

/** Returns the values that remote objects stand for. @param {(RemoteObject | undefined)[]} remotes @returns {any[]} */
function resolveValues(remotes) {
  if (remotes.every((remote) => !remote?.objectId && !remote?.unserializableValue)) return remotes.map((remote) => remote?.value);
  const list = remotes.map((remote) => ({ objectId: remote?.objectId, unserializableValue: remote?.unserializableValue, value: remote?.value }));
  callOnTransfer('function (...values) { this.value = values }', { arguments: list });
  return transfer.value;
}

/** @param {RemoteProperty[]} properties @returns {NamedValues} */
function resolveProperties(properties) {
  const sorted = properties.toSorted((a, b) => Number(a.name > b.name) - Number(a.name < b.name));
  return resolveValues(sorted.map((property) => property.value)).map((value, index) => [sorted[index].name, value]);
}

/** @param {object} instance */
function readPrivateFields(instance) {
  return resolveProperties(inspectObject(instance, 'has private fields').privateFields);
}

/** Returns what a Map's or a Set's iterator has yet to yield, without advancing it. @param {object} iterator @returns {unknown[]} */
function readRemainingItems(iterator) {
  const { internals } = inspectObject(iterator, 'is an iterator');
  const [entries] = resolveValues([internals.get('[[Entries]]')]);
  return Array.from(entries, (/** @type {any} */ entry) => ('key' in entry ? [entry.key, entry.value] : entry.value));
}

/** Calls a getter under V8's side-effect check, which aborts before any change. @param {object} holder @param {Function} getter */
function callGetter(holder, getter) {
  connect('is a getter');
  transfer.value = [getter, holder];
  const { result, exceptionDetails } = callOnTransfer('function () { return this.value[0].call(this.value[1]) }', { throwOnSideEffect: true });
  if (exceptionDetails) throw new UnreadableError('is a getter that throws or may have side effects');
  return resolveValues([result])[0];
}

/**
 * Returns a function's private static fields, what it is bound to, and those of `identifiers` that it captures.
 * @param {Function} closure
 * @param {Set<string>} identifiers
 */
function readCapturedValues(closure, identifiers) {
  const { internals, privateFields } = inspectObject(closure, 'is a function');
  const captured = [...privateFields];
  for (const name of ['[[TargetFunction]]', '[[BoundThis]]', '[[BoundArgs]]']) {
    if (internals.has(name)) captured.push({ name, value: internals.get(name) });
  }
  const unresolved = new Set(identifiers);
  for (const { value: scope } of internals.has('[[Scopes]]') ? getProperties(internals.get('[[Scopes]]')).result : []) {
    if (!scope?.objectId || scope.description === 'Global') continue;
    captured.push(...getProperties(scope).result.filter((variable) => unresolved.delete(variable.name)));
  }
  return resolveProperties(captured);
}

/** @param {object} list */
function countNamedProperties(list) {
  return inspectObject(list, 'is a typed array').namedPropertyCount;
}

/** Lets the objects that were inspected be collected. */
function releaseObjects() {
  transfer.value = undefined;
  if (holdsRemoteObjects) post('Runtime.releaseObjectGroup', { objectGroup });
  holdsRemoteObjects = false;
}

module.exports = { UnreadableError, callGetter, countNamedProperties, readCapturedValues, readPrivateFields, readRemainingItems, releaseObjects };
