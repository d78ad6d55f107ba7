// The double crosses the call in a slot of a typed array.
const BODIES = 4096;
const speed = new Float64Array(BODIES);
const scratch = new Float64Array(1);

/** @type {((i: number, force: Float64Array) => void)[]} */
const responses = [
  function heavy(i, force) {
    speed[i] += force[0] / 10;
  },
  function light(i, force) {
    speed[i] += force[0];
  },
];

export function turn() {
  for (let i = 0; i < BODIES; i++) {
    const respond = responses[i & 1];
    scratch[0] = 0.3 + (i % 7) / 9.1;
    respond(i, scratch);
  }
}

export function output() {
  return speed;
}
