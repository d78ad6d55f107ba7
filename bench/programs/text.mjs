// A log is written, picked apart with regular expressions, and sent through JSON.
import { seeded } from './random.mjs';

const VERBS = ['GET', 'POST', 'DELETE'];
const LINE = /^(\d+(?:\.\d+){3}) (\w+) "(GET|POST|DELETE) (\S+)" (\d+)$/gm;

export const setup = () => ({ random: seeded(3), total: 0 });

/** @param {ReturnType<typeof setup>} state */
export function turn(state) {
  const { random } = state;
  let log = '';
  for (let i = 0; i < 200; i++) {
    log += `10.0.${random(256)}.${random(256)} user${random(40)} "${VERBS[random(3)]} /shop/item-${random(900)}/reviews" ${random(5000)}\n`;
  }
  /** @type {Record<string, object[]>} */
  const byUser = {};
  for (const [, address, user, verb, path, bytes] of log.matchAll(LINE)) {
    const parts = path.replace(/\b\d+\b/g, ':id').split('/');
    (byUser[user] ??= []).push({ address, verb: verb.toLowerCase(), parts, bytes: Number(bytes) });
  }
  for (const visits of Object.values(JSON.parse(JSON.stringify(byUser)))) state.total += visits.length * visits[0].bytes;
}

/** @param {ReturnType<typeof setup>} state */
export const output = (state) => state.total;
