// Orders go through async steps, some of which fail and are tried again.
import { seeded } from './random.mjs';

class Refused extends Error {}

/** @typedef {{id: number, items: number[], tries: number}} Order */

/** @param {number} item */
const price = (item) => new Promise((resolve) => resolve(item % 17));

/** @param {Order} order */
async function charge({ id, items, tries }) {
  const prices = await Promise.all(items.map(price));
  if ((id + tries) % 8 === 0) throw new Refused(`order ${id}`);
  return Math.max(...prices);
}

/**
 * @param {Order} order
 * @returns {Promise<number>}
 */
async function settle(order) {
  try {
    return await charge(order);
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    return settle({ ...order, tries: order.tries + 1 });
  }
}

export const setup = () => ({ random: seeded(5), total: 0 });

/** @param {ReturnType<typeof setup>} state */
export async function turn(state) {
  const orders = Array.from({ length: 100 }, (_, id) => ({ id, items: [state.random(99), state.random(99)], tries: 0 }));
  for (const paid of orders.map(settle)) state.total += await paid;
}

/** @param {ReturnType<typeof setup>} state */
export const output = (state) => state.total;
