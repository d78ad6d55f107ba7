// Setting an array's length to 0 gives its storage away, so every turn grows it again.
const UNITS = 4096;

/** @type {number[]} */
const awake = [];

/** @param {unknown} _ @param {number} time */
export function turn(_, time) {
  awake.length = 0;
  for (let unit = 0; unit < UNITS; unit++) {
    if ((unit + time) % 3 > 0) awake.push(unit);
  }
}

export function output() {
  return awake;
}
