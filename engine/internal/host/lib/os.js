'use strict';
// node:os: what a simulation asks before it chooses a folder or a number of workers.

const binding = require('./internal/binding');
const { declareUnsupported } = require('./internal/errors');
const process = require('./process');

module.exports = {
  EOL: '\n',
  arch: () => process.arch,
  platform: () => process.platform,
  endianness: () => (new Uint8Array(Uint16Array.of(1).buffer)[0] === 1 ? 'LE' : 'BE'),
  availableParallelism: () => binding.processorCount,
  cpus: () => Array.from({ length: binding.processorCount }, () => ({ model: 'unknown', speed: 0 })),
  homedir: () => process.env.HOME ?? process.env.USERPROFILE,
  tmpdir: () => (process.env.TMPDIR || process.env.TMP || process.env.TEMP || '/tmp').replace(/(.)\/$/, '$1'),
};
declareUnsupported(module.exports, 'os', [
  'freemem',
  'hostname',
  'loadavg',
  'networkInterfaces',
  'release',
  'totalmem',
  'type',
  'uptime',
  'userInfo',
]);
