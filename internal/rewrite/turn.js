// Appended to the script that defines the function of --turn. Declarations are hoisted, so it is ready first.

/**
 * Returns a wrapper whose every call is a turn; see turn-function.cjs.
 * @param {Function} turn
 * @param {string} role
 * @param {string} [name] The name that the function would have without the code around it.
 */
function gcprof$turnOf(turn, role, name) {
  return /** @type {any} */ (globalThis).gcprof?.wrapTurn(turn, role, name) ?? turn;
}

/**
 * Does that to a method, and returns the object that has it.
 * @param {Record<string, Function>} holder
 * @param {string} key
 * @param {string} role
 */
// oxlint-disable-next-line no-unused-vars -- the rewritten script calls it
function gcprof$turnIn(holder, key, role) {
  holder[key] = gcprof$turnOf(holder[key], role);
  return holder;
}
