/* oxlint-disable no-invalid-regexp -- the error is what is compared */
const pieces = [...'aabbc AZ,', 'é', 'ß', 'ÿ', 'Σ', 'İ', '😀', '\ud83d', '\n', '%', '%41', '%C3%A9', '%u0100', '%2F', 'e\u0301', 'a longer piece'];
const position = () => pick([undefined, random(12) - 3, random(30), 1.5, NaN, Infinity, -Infinity]);
const patterns = [/a/, /a|b/g, /(a)(b)?/g, /(?<first>.)(?<rest>\w*)/, /(?:)/g, /(?:)/gu, /\s*,?/, /b*/y, /\w/gy, /[^a]/giu, /(?<=a)|$/gm];
const templates = ['', 'x', '$&', '$$', '$`', "$'", '$1', '$2', '$01', '$10', '$0', '$<first>', '$<no>', '$<', '$', '€'];

class Slow extends RegExp {}

function method(s, name, ...args) {
  const result = s[name](...args);
  return name === 'matchAll' ? [...result] : result;
}

repeatedly(400, () => {
  const s = several(8, pieces);
  const part = several(2, pieces);
  for (const name of ['at', 'charAt', 'charCodeAt', 'codePointAt', 'slice', 'substring', 'substr', 'repeat']) note(method, s, name, position(), position());
  for (const name of ['indexOf', 'lastIndexOf', 'includes', 'startsWith', 'endsWith', 'split', 'concat', 'link']) note(method, s, name, part, position());
  for (const name of ['trim', 'trimEnd', 'toUpperCase', 'toLowerCase', 'toWellFormed', 'isWellFormed']) note(method, s, name);
  note(method, s, pick(['padStart', 'padEnd']), position(), part);
  note(method, s, 'normalize', pick([undefined, 'NFD', 'NFKC', 'nfc']));
  note(method, s, pick(['replace', 'replaceAll']), part, several(3, templates));
  note((text) => [...text], s);
  for (const convert of [encodeURI, encodeURIComponent, decodeURI, decodeURIComponent, escape, unescape, RegExp.escape]) note(convert, s);

  const words = [...'abAB19 _-é', '10'];
  note(method, several(3, words), 'localeCompare', several(3, words), 'en', pick([undefined, { sensitivity: 'base' }, { sensitivity: 'accent' }]));
  note(method, `a${random(30)}`, 'localeCompare', `a${random(30)}`, 'en', { numeric: true });

  // A subclass takes the specification's own steps, and a plain RegExp the quick ones.
  const regexp = () => new (pick([RegExp, Slow]))(pick(patterns));
  for (const name of ['match', 'matchAll', 'search', 'split']) note(method, s, name, regexp(), position());
  note(method, s, pick(['replace', 'replaceAll']), regexp(), several(3, templates));
  note(method, s, 'replace', regexp(), (...args) => show(args));
});

note(() => /(b)(c)?/.test('abd') && [RegExp.$1, RegExp.$2, RegExp.lastMatch, RegExp.leftContext, RegExp.rightContext, RegExp.input]);
note(() => /(?<x>b)(c)?/d.exec('abd').indices);
note(() => new RegExp('a/[/]\n\\\n').source);
note(() => new RegExp('a', 'gg'));
note(() => new RegExp('(', 'ig'));
note(() => RegExp.prototype.exec.call({}, ''));
note(() => RegExp.prototype.test.call(1, ''));
note(() => String.prototype.trim.call(null));
note(() => 'a'.startsWith(/a/));
note(() => 'ab'.repeat(2 ** 30));
note(() => 'ab'.padEnd(2 ** 30));
note(() => String.fromCodePoint(-1));
