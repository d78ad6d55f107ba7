// Each colour scheme takes doubles and returns a fresh object. The painter calls more than one
// scheme, so V8 does not inline them: the arguments are boxed and the object is really made.
const TILES = 16384;

/** @typedef {{ top: number, sideL: number, sideR: number }} Faces */
/** @typedef {(height: number, water: number, light: number) => Faces} Scheme */

/** @type {Scheme} */
function terrain(height, water, light) {
  const green = Math.floor(255 * light * height);
  const blue = Math.floor(255 * light * water);
  return { top: (green << 8) | blue, sideL: (green >> 1) << 8, sideR: (green >> 2) << 8 };
}

/** @type {Scheme} */
function relief(height, water, light) {
  const grey = Math.floor(255 * light * Math.max(height - water, 0));
  return { top: grey * 0x010101, sideL: (grey >> 1) * 0x010101, sideR: (grey >> 2) * 0x010101 };
}

/**
 * @param {Store} store
 * @param {Scheme} colour
 * @param {Int32Array} frame
 */
function paint(store, colour, frame) {
  for (let i = 0; i < TILES; i++) {
    const faces = colour(store.height[i], store.water[i], store.light[i]);
    frame[3 * i] = faces.top;
    frame[3 * i + 1] = faces.sideL;
    frame[3 * i + 2] = faces.sideR;
  }
}

/** @typedef {Record<'height' | 'water' | 'light', Float64Array>} Store */

/** @param {number} period */
const ramp = (period) => Float64Array.from({ length: TILES }, (_, i) => ((i % period) + 0.5) / period);

export function setup() {
  return {
    store: { height: ramp(128), water: ramp(37), light: ramp(11) },
    views: [terrain, relief].map((scheme) => ({ scheme, frame: new Int32Array(3 * TILES) })),
  };
}

/** @param {ReturnType<typeof setup>} state */
export function turn({ store, views }) {
  for (let v = 0; v < views.length; v++) {
    paint(store, views[v].scheme, views[v].frame);
  }
}

/** @param {ReturnType<typeof setup>} state */
export function output({ views }) {
  return views.map((view) => view.frame);
}
