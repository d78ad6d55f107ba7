'use strict';
// How inspect writes an error: its stack, with its class named and its cause's frames folded.

/** Fewer shared frames than this are not worth folding. */
const MIN_FOLDED_FRAMES = 4;

/** @param {any} error */
function stackOf(error) {
  const { stack } = error;
  return stack ? String(stack) : Error.prototype.toString.call(error);
}

/**
 * Finds the first long run of frames that two stacks share.
 * @param {string[]} frames
 * @param {string[]} others
 * @returns {{start: number, length: number} | undefined}
 */
function sharedRun(frames, others) {
  for (let start = 0; start + MIN_FOLDED_FRAMES <= frames.length; start++) {
    const other = others.indexOf(frames[start]);
    if (other === -1) continue;
    let length = 1;
    while (start + length < frames.length && frames[start + length] === others[other + length]) length++;
    if (length >= MIN_FOLDED_FRAMES) return { start, length };
  }
  return undefined;
}

/**
 * Puts the name of the error's class in its stack, where that adds something.
 * @param {string} stack
 * @param {string} name
 * @param {string} title
 */
function withTitle(stack, name, title) {
  const startsWithName = stack === name || stack.startsWith(`${name}:`) || stack.startsWith(`${name}\n`);
  if (!name.endsWith('Error') || !startsWithName) return stack;
  return (title.includes(name) ? title : `${title} [${name}]`) + stack.slice(name.length);
}

/**
 * @param {any} error
 * @param {string} title the name of its class
 * @param {(text: string, style: string) => string} stylize
 */
function errorText(error, title, stylize) {
  const stack = withTitle(stackOf(error), String(error.name ?? 'Error'), title);
  const message = typeof error.message === 'string' ? error.message : '';
  const messageStart = stack.indexOf(message);
  const framesStart = stack.indexOf('\n    at', messageStart === -1 ? 0 : messageStart + message.length);
  if (framesStart === -1) return `[${stack}]`;

  const frames = stack.slice(framesStart + 1).split('\n');
  const run = error.cause instanceof Error && sharedRun(frames, stackOf(error.cause).split('\n'));
  if (run) {
    const folded = run.length - 2;
    frames.splice(run.start + 1, folded, stylize(`    ... ${folded} lines matching cause stack trace ...`, 'undefined'));
  }
  const dimmed = frames.map((frame) => (/^ {4}at (.* \()?node:/.test(frame) ? stylize(frame, 'undefined') : frame));
  return `${stack.slice(0, framesStart)}\n${dimmed.join('\n')}`;
}

/**
 * Returns the keys to list under an error: not those that its stack repeats, and always its causes.
 * @param {any} error
 * @param {PropertyKey[]} keys
 * @param {boolean} showHidden
 */
function errorKeys(error, keys, showHidden) {
  const stack = stackOf(error);
  /** @param {PropertyKey} key */
  const isRepeated = (key) =>
    (key === 'name' || key === 'message' || key === 'stack') && typeof error[key] === 'string' && stack.includes(error[key]);
  const listed = showHidden ? [...keys] : keys.filter((key) => !isRepeated(key));
  if (Object.hasOwn(error, 'cause') && !listed.includes('cause')) listed.push('cause');
  if (Object.hasOwn(error, 'errors') && Array.isArray(error.errors) && !listed.includes('errors')) listed.push('errors');
  return listed;
}

module.exports = { errorKeys, errorText };
