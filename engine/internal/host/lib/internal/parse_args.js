'use strict';
// util.parseArgs, without its list of tokens.

const { codedError } = require('./errors');

/** @typedef {{type: 'string' | 'boolean', short?: string, multiple?: boolean, default?: unknown}} Option */
/** @typedef {{name: string, spelling: string, value?: string}} Given */

/**
 * Splits one argument that starts with a dash into the options that it gives.
 * @param {string} argument
 * @param {Record<string, Option>} options
 * @returns {Given[]}
 */
function splitArgument(argument, options) {
  if (argument.startsWith('--')) {
    const [spelling, ...value] = argument.split('=');
    return [{ name: spelling.slice(2), spelling, value: value.length > 0 ? value.join('=') : undefined }];
  }
  const name = Object.keys(options).find((long) => options[long].short === argument[1]) ?? argument[1];
  const given = { name, spelling: argument.slice(0, 2) };
  const rest = argument.slice(2);
  if (rest === '') return [given];
  return options[name]?.type === 'string' ? [{ ...given, value: rest }] : [given, ...splitArgument(`-${rest}`, options)];
}

/**
 * @param {Given} given
 * @param {Option | undefined} option
 * @param {boolean} allowPositionals
 */
function check({ name, spelling, value }, option, allowPositionals) {
  if (!option) {
    const hint = `. To specify a positional argument starting with a '-', place it at the end of the command after '--', as in '-- "${spelling}"`;
    throw codedError(
      TypeError,
      'ERR_PARSE_ARGS_UNKNOWN_OPTION',
      `Unknown option '${spelling}'${allowPositionals ? hint : ''}`,
    );
  }
  if ((option.type === 'string') === (value !== undefined)) return;
  const fault = option.type === 'string' ? " <value>' argument missing" : "' does not take an argument";
  throw codedError(
    TypeError,
    'ERR_PARSE_ARGS_INVALID_OPTION_VALUE',
    `Option '${option.short ? `-${option.short}, ` : ''}--${name}${fault}`,
  );
}

/** @param {{args?: string[], options?: Record<string, Option>, strict?: boolean, allowPositionals?: boolean, allowNegative?: boolean}} [config] */
function parseArgs({
  args = require('../process').argv.slice(2),
  options = {},
  strict = true,
  allowPositionals = !strict,
  allowNegative,
} = {}) {
  const values = Object.create(null);
  const positionals = [];
  const pending = [...args];
  for (let argument; (argument = pending.shift()) !== undefined;) {
    if (argument === '--') {
      positionals.push(...pending.splice(0));
    } else if (!/^-./.test(argument)) {
      positionals.push(argument);
    } else {
      for (const given of splitArgument(argument, options)) {
        const isNegated = allowNegative && given.name.startsWith('no-') && !Object.hasOwn(options, given.name);
        const name = isNegated ? given.name.slice(3) : given.name;
        const option = Object.hasOwn(options, name) ? options[name] : undefined;
        if (option?.type === 'string') given.value ??= pending.shift();
        if (strict) check(given, option, allowPositionals);
        const value = given.value ?? !isNegated;
        values[name] = option?.multiple ? [...(values[name] ?? []), value] : value;
      }
    }
  }
  if (positionals.length > 0 && !allowPositionals) {
    const message = `Unexpected argument '${positionals[0]}'. This command does not take positional arguments`;
    throw codedError(TypeError, 'ERR_PARSE_ARGS_UNEXPECTED_POSITIONAL', message);
  }
  for (const [name, option] of Object.entries(options)) {
    if (option.default !== undefined) values[name] ??= option.default;
  }
  return { values, positionals };
}

module.exports = { parseArgs };
