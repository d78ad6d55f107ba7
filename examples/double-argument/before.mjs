// V8 cannot inline a call that has several targets, so the double that is computed for it is boxed.
const BODIES = 4096;
const speed = new Float64Array(BODIES);

/** @type {((i: number, force: number) => void)[]} */
const responses = [
  function heavy(i, force) {
    speed[i] += force / 10;
  },
  function light(i, force) {
    speed[i] += force;
  },
];

export function turn() {
  for (let i = 0; i < BODIES; i++) {
    const respond = responses[i & 1];
    respond(i, 0.3 + (i % 7) / 9.1);
  }
}

export function output() {
  return speed;
}
