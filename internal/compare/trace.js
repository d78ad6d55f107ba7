// Runs in a workload's process, to find where its output first parts from another's. It takes the digest after
// every turn, and then opens one turn's output a level at a time. trace.go drives the two processes alike.
(() => {
  const { gcprof } = /** @type {any} */ (globalThis);
  const { workload, digest } = gcprof;
  /** A longer list is opened as ranges, so that few digests cross the connection. */
  const MAX_PARTS = 32;
  const SHOWN_CHARACTERS = 60;
  /** Strings are all divided as if they were this long, so that two of different lengths have the same parts. */
  const LONGEST_STRING = MAX_PARTS ** 6;

  /** @typedef {{value: any, from: number, to?: number}} Part a value, or a range of its entries */

  /** @type {Part[]} the parts of the value that was opened last */
  let parts = [];
  /** @type {Set<unknown>} the objects on the path to it, which a cycle would lead back to */
  const ancestors = new Set();
  /** @type {unknown} the latest output */
  let last;

  /** Whether parts are compared with their classes and functions, and not by their data alone. */
  let includesCode = false;

  /** @param {unknown} value */
  function hashPart(value) {
    return digest.hashReadable(value, ancestors)[includesCode ? 'digest' : 'dataDigest'];
  }

  /** Returns undefined for a primitive, and for an object that cannot be read. @param {unknown} value */
  function findContents(value) {
    try {
      return typeof value === 'object' && value !== null ? digest.readContents(value) : undefined;
    } catch {
      return undefined;
    }
  }

  /** Returns the elements that are opened as ranges. @param {any} contents */
  function getElements({ type, bytes, items }) {
    if (type === 'DataView') return new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength);
    return bytes ?? (['Array', 'Set', 'Iterator'].includes(type) ? items : undefined);
  }

  /**
   * @param {unknown} value
   * @returns {string}
   */
  function summarize(value) {
    const contents = findContents(value);
    if (!contents) return digest.summarizePrimitive(value);
    const name = (includesCode && contents.classInfo?.name) || contents.type;
    const size = contents.type === 'Map' ? contents.items.length / 2 : getElements(contents)?.length;
    return size === undefined ? name : `${name}(${size})`;
  }

  /** @param {Part} part */
  function openString({ value, from, to = LONGEST_STRING }) {
    const stride = (to - from) / MAX_PARTS;
    const described = [];
    parts = [];
    for (let i = from; i < to; i += stride) {
      const text = value.slice(i, i + stride);
      const shown = stride <= SHOWN_CHARACTERS;
      parts.push(shown ? { value: text, from: 0 } : { value, from: i, to: i + stride });
      described.push({ label: shown ? `.slice(${i}, ${i + stride})` : '', digest: hashPart(text) });
    }
    return { summary: summarize(value), parts: described };
  }

  /** @param {Part} part */
  function open({ value, from, to }) {
    if (typeof value === 'string' && (to !== undefined || value.length > SHOWN_CHARACTERS)) return openString({ value, from, to });
    /** @type {{label: string, summary?: string, digest: string}[]} */
    const described = [];
    /** @param {string} label @param {unknown} child */
    const addPart = (label, child) => {
      parts.push({ value: child, from: 0 });
      described.push({ label, summary: summarize(child), digest: hashPart(child) });
    };
    parts = [];
    const contents = findContents(value);
    if (!contents || (to === undefined && ancestors.has(value))) return { summary: summarize(value), parts: described };
    ancestors.add(value);
    const elements = getElements(contents);
    const end = to ?? elements?.length ?? 0;
    const stride = Math.ceil((end - from) / MAX_PARTS);
    for (let i = from; i < end; i += stride) {
      if (stride === 1) {
        addPart(`[${i}]`, elements[i]);
        continue;
      }
      const range = { value, from: i, to: Math.min(i + stride, end) };
      parts.push(range);
      described.push({ label: '', digest: hashPart((contents.bytes ? elements.subarray : Array.prototype.slice).call(elements, range.from, range.to)) });
    }
    if (to === undefined) {
      const { items, values } = contents;
      for (let i = elements ? items.length : 0; i < items.length + values.length; i++) {
        // A Map's primitive key is in the label of its value.
        if (contents.type === 'Map' && i < items.length && i % 2 === 0 && typeof items[i] !== 'object') continue;
        addPart(digest.formatChild(contents, i), i < items.length ? items[i] : values[i - items.length]);
      }
    }
    return { summary: summarize(value), parts: described };
  }

  /** Deno aborts if the digest uses the inspector during the evaluation that asks for it, so this waits until that returns. @param {Part} part */
  const openInMicrotask = (part) => Promise.resolve(part).then(open);

  gcprof.trace = {
    /**
     * Returns the digest after each turn from `first` up to `end`, or as many as there is time for.
     * @param {number} first the turn that has just run, or a later one
     * @param {number} end
     * @param {number} ms
     */
    async digests(first, end, ms) {
      const deadline = Date.now() + ms;
      const digests = [];
      for (let turn = first; turn < end && (turn === first || Date.now() < deadline); turn++) {
        while (workload.index <= turn) await workload.module.turn(workload.state, workload.index++);
        last = await workload.module.output(workload.state);
        const { digest: hash, unknown } = digest.hashReadable(last);
        digests.push({ digest: hash, unknown });
      }
      return digests;
    },
    /** @param {boolean} withCode */
    async openOutput(withCode) {
      includesCode = withCode;
      ancestors.clear();
      return openInMicrotask({ value: last, from: 0 });
    },
    openPart: (/** @type {number} */ index) => openInMicrotask(parts[index]),
  };
})();
