// Finds a workload among a module's exports.
'use strict';

/** @typedef {{setup?: () => unknown, turn: (state: unknown, index: number) => any, output?: (state: unknown) => unknown}} Workload */

/**
 * @param {any} namespace
 * @returns {Workload | undefined}
 */
const findWorkload = (namespace) => [namespace, namespace?.default, namespace?.default?.default].find((holder) => typeof holder?.turn === 'function');

/**
 * For a main module whose exports are computed: once it has run, tells gcprof if it is a workload after all, so that it need not run again.
 * @param {import('./meter.cjs').Meter} meter
 */
function watchForWorkload(meter) {
  const file = process.argv[1];
  setImmediate(async function gcprof$checkExports() {
    const main = process.mainModule;
    const namespace = main?.loaded ? { default: main.exports } : await import(require('node:url').pathToFileURL(file).href).catch(() => {});
    if (!findWorkload(namespace)) return;
    require('./driver.cjs').startDriver(namespace);
    meter.end('workload');
    meter.wait();
  });
}

exports.findWorkload = findWorkload;
exports.watchForWorkload = watchForWorkload;
