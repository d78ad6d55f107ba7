'use strict';
// node:crypto: the hashes with which simulations digest their output, and random bytes.

const { Buffer } = require('./buffer');
const binding = require('./internal/binding');
const { codedError, declareUnsupported, wrongType } = require('./internal/errors');

class Hash {
  /** @type {object | undefined} undefined once the digest is taken */
  #state;

  /** @param {string} algorithm */
  constructor(algorithm) {
    this.#state = binding.newHash(algorithm.toLowerCase().replace('-', ''));
    if (!this.#state) throw new Error('Digest method not supported');
  }

  #liveState() {
    if (!this.#state) throw codedError(Error, 'ERR_CRYPTO_HASH_FINALIZED', 'Digest already called');
    return this.#state;
  }

  /** @param {string | ArrayBufferView} data @param {string} [encoding] */
  update(data, encoding) {
    if (typeof data !== 'string' && !ArrayBuffer.isView(data)) {
      throw wrongType('data', 'of type string or an instance of Buffer, TypedArray, or DataView', data);
    }
    binding.updateHash(this.#liveState(), typeof data === 'string' && encoding ? Buffer.from(data, encoding) : data);
    return this;
  }

  /** @param {string} [encoding] */
  digest(encoding) {
    const sum = Buffer.from(binding.sumHash(this.#liveState()));
    this.#state = undefined;
    return encoding && encoding !== 'buffer' ? sum.toString(encoding) : sum;
  }
}

/** @template {ArrayBufferView} View @param {View} view */
function getRandomValues(view) {
  binding.fillRandom(view);
  return view;
}

/** @param {number} size */
const randomBytes = (size) => getRandomValues(Buffer.alloc(size));

function randomUUID() {
  const bytes = randomBytes(16);
  bytes[6] = 0x40 | (bytes[6] & 0x0f);
  bytes[8] = 0x80 | (bytes[8] & 0x3f);
  return bytes.toString('hex').replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

module.exports = {
  Hash,
  /** @param {string} algorithm */
  createHash: (algorithm) => new Hash(algorithm),
  /** @param {string} algorithm @param {string | ArrayBufferView} data */
  hash: (algorithm, data, encoding = 'hex') => new Hash(algorithm).update(data).digest(encoding),
  getRandomValues,
  randomBytes,
  randomFillSync: getRandomValues,
  randomUUID,
  webcrypto: { getRandomValues, randomUUID },
};
declareUnsupported(module.exports, 'crypto', [
  'createCipheriv',
  'createDecipheriv',
  'createHmac',
  'createSign',
  'pbkdf2Sync',
  'randomInt',
  'scryptSync',
]);
