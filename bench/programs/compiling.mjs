// Generated modules that are compiled, of which a tenth of the functions run, as in a library that is loaded.

/** @param {number} id */
const generateFunction = (id) => `
  api.handler${id} = function (entity, options) {
    const { speed = ${id}, tags = [] } = options || {};
    let total = 0;
    for (let i = 0; i < tags.length; i++) {
      if (typeof tags[i] === 'string' && tags[i].startsWith("tag${id}")) total += tags[i].length * speed;
      else total -= entity.position.x > ${id}.5 ? Math.max(i, 1) : helper(entity, [i, speed]);
    }
    try { return { id: ${id}, total, names: tags.map((tag) => tag + ':' + total) }; } catch (error) { throw new Error('failed: ' + error); }
  };`;

export const setup = () => ({ total: 0 });

/** @param {ReturnType<typeof setup>} state @param {number} index */
export function turn(state, index) {
  const functions = Array.from({ length: 200 }, (_, i) => generateFunction(index * 200 + i));
  const api = new Function('helper', `'use strict'; const api = {}; ${functions.join('')} return api;`)(() => 1);
  for (let i = 0; i < 200; i += 10) state.total += api[`handler${index * 200 + i}`]({ position: { x: i } }, { tags: [1, 'tag'] }).total;
}

/** @param {ReturnType<typeof setup>} state */
export const output = (state) => state.total;
