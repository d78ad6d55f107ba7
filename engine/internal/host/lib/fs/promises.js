'use strict';
// node:fs/promises.

const binding = require('../internal/binding');
const { constants, operations } = require('../internal/fs_sync');

/**
 * Does an operation in a later turn of the event loop.
 * @param {string} name
 * @param {unknown[]} values
 */
async function later(name, ...values) {
  await new Promise((resolve) => binding.queueTask(resolve));
  return operations[name](...values);
}

class FileHandle {
  /** @param {number} descriptor */
  constructor(descriptor) {
    this.fd = descriptor;
  }

  /** @param {unknown} buffer @param {unknown[]} range */
  async read(buffer, ...range) {
    return { bytesRead: await later('read', this.fd, buffer, ...range), buffer };
  }

  /** @param {unknown} buffer @param {unknown[]} range */
  async write(buffer, ...range) {
    return { bytesWritten: await later('write', this.fd, buffer, ...range), buffer };
  }

  /** @param {unknown} [options] */
  readFile(options) {
    return later('readFile', this.fd, options);
  }

  /** @param {unknown} data @param {unknown} [options] */
  writeFile(data, options) {
    return later('writeFile', this.fd, data, options);
  }

  /** @param {unknown} data @param {unknown} [options] */
  appendFile(data, options) {
    return this.writeFile(data, options);
  }

  stat() {
    return later('fstat', this.fd);
  }

  sync() {
    return later('fsync', this.fd);
  }

  close() {
    return later('close', this.fd);
  }
}

const ON_DESCRIPTORS = ['close', 'fstat', 'fsync', 'read', 'write'];

/** @type {Record<string, any>} */
const promises = { constants };
for (const name of Object.keys(operations)) {
  if (!ON_DESCRIPTORS.includes(name)) promises[name] = later.bind(undefined, name);
}
promises.open = async (/** @type {unknown[]} */ ...values) => new FileHandle(await later('open', ...values));

module.exports = promises;
