// Evaluated in a warm thread, to learn what becomes of its allocations; see fate.go.
// oxlint-disable no-new-array -- only the arrays' sizes matter
/** @type {any} */ (globalThis).gcprof.fate = {
  /** @type {unknown} */
  kept: null,
  /** @type {unknown} */
  filler: null,

  /** Leaves a sample that divides those before from those after. @param {number} bytes */
  divide: function gcprof$divide(bytes) {
    this.kept = new Array(Math.ceil(bytes / 4));
  },

  /**
   * Fills the young generation, so that it is collected. Left to the full collection that ends sampling, its garbage
   * would pass for old.
   */
  collectYoung: function gcprof$collectYoung() {
    for (let i = 0; i < 1500; i++) this.filler = new Array(12_000);
  },
};
