// Node's public ways to read the heap, the clock and its queues all allocate. Its internal bindings do not.
'use strict';

/**
 * Returns the variables that a function closes over, innermost scope first. Only the inspector can see them.
 * @param {Function} closure
 * @returns {Record<string, unknown>[]}
 */
function readScopes(closure) {
  const session = new (require('node:inspector').Session)();
  const exchange = { closure, scopes: [] };
  /** A session on the same thread answers at once. @param {string} method @param {object} params @returns {any} */
  function post(method, params) {
    let reply;
    session.post(method, params, (_, result) => (reply = result));
    return reply;
  }
  Object.defineProperty(globalThis, 'gcprof$exchange', { value: exchange, configurable: true });
  session.connect();
  try {
    const { objectId } = post('Runtime.evaluate', { expression: 'gcprof$exchange.closure' }).result;
    const { internalProperties = [] } = post('Runtime.getProperties', { objectId, ownProperties: true });
    const scopes = internalProperties.find((/** @type {{name: string}} */ property) => property.name === '[[Scopes]]');
    const functionDeclaration = 'function () { for (let i = 0; i < this.length; i++) if (this[i].description !== "Global") gcprof$exchange.scopes.push(this[i].object); }';
    if (scopes) post('Runtime.callFunctionOn', { objectId: scopes.value.objectId, functionDeclaration });
  } finally {
    session.disconnect();
    Reflect.deleteProperty(globalThis, 'gcprof$exchange');
  }
  return exchange.scopes;
}

/** @type {((name: string) => any) | undefined} */
let internalBinding;

/**
 * @param {string} name
 * @returns {any}
 */
function getInternalBinding(name) {
  // With --pending-deprecation, process.binding is a wrapper whose `fn` is the function itself.
  for (let closure = /** @type {any} */ (process).binding; !internalBinding && typeof closure === 'function'; ) {
    const scopes = readScopes(closure);
    internalBinding = /** @type {any} */ (scopes.find((scope) => scope.internalBinding)?.internalBinding);
    closure = scopes.find((scope) => scope.fn)?.fn;
  }
  if (!internalBinding) throw new Error(`the internals of Node ${process.versions.node} are not where gcprof expects them`);
  return internalBinding(name);
}

exports.readScopes = readScopes;
exports.getInternalBinding = getInternalBinding;
