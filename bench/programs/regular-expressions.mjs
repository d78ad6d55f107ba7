// A server log that is parsed, tokenized, searched and rewritten with regular expressions.
import { seeded } from './random.mjs';

const TOKEN = /\s*(?:(\d+(?:\.\d+)*)|([a-z_]\w*)|("(?:[^"\\]|\\.)*")|(\S))/giy;

export function setup() {
  const random = seeded(6);
  const lines = Array.from({ length: 200 }, () => {
    const request = `"${['GET', 'POST'][random(2)]} /shop/item-${random(1000)}.html?user=u${random(99)}&page=${random(9)}"`;
    return `10.0.${random(256)}.${random(256)} player${random(50)}@example.org [2027-01-${10 + random(20)}] ${request} ${200 + random(300)} "Mozilla/5.0 (X11; Linux)"`;
  });
  return { lines, text: lines.join('\n'), total: 0 };
}

/** @param {ReturnType<typeof setup>} state */
export function turn(state) {
  for (const line of state.lines) {
    const fields = /^(\S+) (\S+) \[([^\]]+)\] "(GET|POST) ([^"?]*)(?:\?([^"]*))?" (\d{3})/.exec(line) ?? [];
    state.total += fields[6].split(/[&=]/).length;
    if (/msie|firefox|linux/i.test(line)) state.total++;
    state.total += line.replace(/^\s+|\s+$/g, '').replace(/(\d+)-(\d+)-(\d+)/, '$3/$2/$1').length;
  }
  for (let token; (token = TOKEN.exec(state.text)); ) state.total += token[2] ? 2 : 1;
  state.total += state.text.match(/[\w.+-]+@[\w-]+\.[a-z]+/g)?.length ?? 0;
  state.total += state.text.replace(/["<>&]/g, (character) => `&#${character.charCodeAt(0)};`).length;
}

/** @param {ReturnType<typeof setup>} state */
export const output = (state) => state.total;
