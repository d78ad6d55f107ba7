// Appended to each script that has markers. Declarations are hoisted, so it is ready first.
//
// A marker is a getter on the global object. Reading it costs the marked function three bytes of bytecode, and V8 never
// inlines it, so the function is optimised much as it was. Now and then a marker sends a message: it allocates an array
// so large that the sampler cannot miss it, under a stack whose frames spell out numbers. The samples from there to the
// next message were made by the code that follows that marker. See messages.go for the reading end.

/** Returns the thread's markers. */
// oxlint-disable-next-line no-unused-vars -- the rewritten script calls it
function gcprof$markers() {
  const global = /** @type {any} */ (globalThis);
  if (global.gcprof$marking) return global.gcprof$marking;

  /**
   * @typedef {object} Marker
   * @property {number} id
   * @property {{caller: number}} owner Its function, with the marker that ran last before that was entered.
   * @property {number} weight Its claim on the messages.
   * @property {number} left Runs until it next speaks.
   * @property {number} runs Those counted while no one listens.
   * @property {number} level It speaks once in 2 ** level runs.
   * @property {number} spoken Times at this level.
   */

  const IDLE = 1 << 28;
  const [COMMA, STOP] = [8, 9];
  const [OPEN, VALUE] = [1, 2];
  const [STRING, ARRAY, VIEW, STORAGE] = [1, 2, 3, 4];
  /** @type {Marker[]} */
  const markers = [];
  const state = { last: 0, open: false, slots: 0, quota: 0, hold: false, seed: 1, at: 0 };
  /** @type {unknown[]} */
  const sent = [null];
  /** @type {Function[]} */
  const anchors = [];
  const queue = new Uint8Array(64);
  const buffers = new WeakSet();

  // A call through a proxy is never inlined, so each digit keeps its frame.
  /** @type {(() => void)[]} */
  const digits = [
    function gcprof$digit0() { digits[queue[state.at++]](); },
    function gcprof$digit1() { digits[queue[state.at++]](); },
    function gcprof$digit2() { digits[queue[state.at++]](); },
    function gcprof$digit3() { digits[queue[state.at++]](); },
    function gcprof$digit4() { digits[queue[state.at++]](); },
    function gcprof$digit5() { digits[queue[state.at++]](); },
    function gcprof$digit6() { digits[queue[state.at++]](); },
    function gcprof$digit7() { digits[queue[state.at++]](); },
    function gcprof$comma() { digits[queue[state.at++]](); },
    function gcprof$send() {
      // oxlint-disable-next-line no-new-array -- only its size matters
      sent[state.hold ? sent.length : 0] = new Array(state.slots);
    },
  ].map((digit) => new Proxy(digit, {}));

  /** Queues a number, lowest digit first. @param {number} number */
  function gcprof$put(number) {
    for (; number > 0; number = Math.floor(number / 8)) queue[state.at++] = number % 8;
    queue[state.at++] = COMMA;
  }

  function gcprof$flush() {
    queue[Math.max(state.at - 1, 0)] = STOP;
    state.at = 1;
    digits[queue[0]]();
    state.at = 0;
  }

  /** A number below a power of two. The program's own Math.random is left alone. @param {number} limit */
  function gcprof$draw(limit) {
    state.seed = (Math.imul(state.seed, 1103515245) + 12345) & 0x3fffffff;
    return Math.floor((state.seed / 0x40000000) * limit);
  }

  /** @param {Marker} marker */
  function gcprof$speak(marker) {
    state.open = marker.left <= 0 && state.slots > 0;
    if (state.open) {
      gcprof$put(OPEN + 4 * marker.level);
      gcprof$put(marker.id);
      gcprof$put(marker.owner.caller);
      if (++marker.spoken >= 2 * state.quota * marker.weight && marker.level < 27) {
        marker.level++;
        marker.spoken = 0;
      }
      // Gaps vary, so as not to fall in step with a loop, around a mean of exactly 2 ** level.
      const mean = 1 << marker.level;
      marker.left = mean === 1 ? 1 : mean / 2 + gcprof$draw(mean + 1);
    } else if (marker.left <= 0) {
      marker.runs += IDLE;
      marker.left = IDLE;
    }
    if (state.slots > 0) gcprof$flush();
  }

  /** @param {Marker} marker @param {number} runs How often it is expected to run. */
  function gcprof$pace(marker, runs) {
    marker.level = Math.min(Math.max(Math.round(Math.log2(runs / (state.quota * marker.weight))), 0), 27);
    marker.left = 1 + gcprof$draw(1 << marker.level);
    marker.spoken = marker.runs = 0;
  }

  const marking = {
    /**
     * Defines the markers from `id` on.
     * @param {number} id
     * @param {string[]} functions A digit of base 36 for each marker: its weight.
     * @param {Function} anchor Keeps the script alive, since the sampler forgets where a collected one's functions were.
     */
    define: function gcprof$define(id, functions, anchor) {
      anchors.push(anchor);
      for (const weights of functions) {
        const [owner, first] = [{ caller: 0 }, id];
        for (let i = 0; i < weights.length; i++) {
          const marker = { id: id++, owner, weight: parseInt(weights[i], 36), left: state.slots > 0 ? 1 : IDLE, runs: 0, level: 0, spoken: 0 };
          const isEntry = i === 0;
          const get = function gcprof$marker() {
            if (isEntry && (state.last < first || state.last >= first + weights.length)) owner.caller = state.last;
            state.last = marker.id;
            if (--marker.left <= 0 || state.open) gcprof$speak(marker);
          };
          // A module may be loaded twice.
          if (Reflect.defineProperty(global, `gcprof$${marker.id}`, { get })) markers.push(marker);
        }
      }
    },

    /** Says what a call returned, since its name and its size do not. @param {any} value */
    value: function gcprof$value(value) {
      let [type, bytes] = [typeof value === 'string' ? STRING : Array.isArray(value) ? ARRAY : 0, 0];
      const isView = ArrayBuffer.isView(value);
      if (isView && value.byteLength <= 64) {
        type = VIEW; // V8 keeps so few bytes in the heap, until someone asks for the buffer
      } else if (isView || value instanceof ArrayBuffer) {
        const buffer = isView ? value.buffer : value;
        type = buffers.has(buffer) ? VIEW : STORAGE;
        if (type === STORAGE) bytes = buffer.byteLength;
        buffers.add(buffer);
      }
      if (!state.open || type === 0) return;
      gcprof$put(VALUE + 4 * type);
      gcprof$put(bytes);
      gcprof$flush();
    },

    /**
     * Makes the markers speak about `budget` times in all.
     * @param {number} bytes The least size of a message.
     * @param {number} budget
     * @param {number} ratio The runs to come, over those since the markers last fell silent.
     * @param {boolean} hold Keep the messages alive, for a sampler that forgets the dead.
     */
    listen: function gcprof$listen(bytes, budget, ratio, hold) {
      const active = markers.filter((marker) => marker.runs > 0 || marker.left < IDLE);
      const claims = active.reduce((sum, marker) => sum + marker.weight, 0) || 1000;
      Object.assign(state, { slots: Math.ceil(bytes / 4), quota: Math.max(Math.ceil(budget / claims), 4), hold });
      for (const marker of markers) gcprof$pace(marker, ratio * (marker.runs + IDLE - marker.left));
    },

    silence: function gcprof$silence() {
      if (state.open) gcprof$flush();
      Object.assign(state, { slots: 0, open: false });
      for (const marker of markers) marker.left = IDLE;
    },
  };
  Object.defineProperties(global, { gcprof$marking: { value: marking }, gcprof$value: { value: new Proxy(marking.value, {}) } });
  return marking;
}
