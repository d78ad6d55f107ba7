'use strict';
// The calls that the host makes into the library. Each loads only what it needs.

const binding = require('./binding');

module.exports = {
  /** @param {string} path */
  runMain: (path) => require('../module').runMain(path),

  /** @param {string} request */
  load: (request) => require('../module')._load(request),

  startWorker: () => require('./worker_start').start(),

  /** @param {string} kind @param {string} code @param {string} message @param {string} [url] */
  codedError: (kind, code, message, url) =>
    require('./errors').codedError(Reflect.get(globalThis, kind), code, message, url ? { url } : {}),

  /** @param {import('./call_site').Frame[]} frames */
  callSites: (frames) => frames.map((frame) => new (require('./call_site').CallSite)(frame)),

  /** @param {string} what */
  unsupported: (what) => require('./errors').unsupported(what),

  /** @param {unknown} error @param {string} header */
  print: (error, header) => require('./uncaught').print(error, header),

  /** @param {unknown} error @param {string} header @param {boolean} isRejection */
  uncaught: (error, header, isRejection) => require('./uncaught').handle(error, header, isRejection),

  /** @param {unknown} reason @param {string} header @param {Promise<unknown>} promise */
  unhandledRejection: (reason, header, promise) => require('./uncaught').handleRejection(reason, header, promise),

  /** @param {unknown} error @param {string} header @param {boolean} inStack */
  keepHeader: (error, header, inStack) => require('./uncaught').keepHeader(error, header, inStack),

  beforeExit() {
    if (binding.isLoaded('process')) require('../process').emit('beforeExit', require('../process').exitCode ?? 0);
  },

  /** @param {number} status to use unless the program has set one */
  exit(status) {
    if (!binding.isLoaded('process')) binding.exit(status);
    require('./exit').exit(require('../process').exitCode ?? (status || undefined));
  },
};
