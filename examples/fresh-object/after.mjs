// Each colour scheme takes (store, index) and writes into an object that the painter owns.
// Nothing is boxed, and one object serves a whole frame.
const TILES = 16384;

/** @typedef {{ top: number, sideL: number, sideR: number }} Faces */
/** @typedef {(store: Store, i: number, faces: Faces) => void} Scheme */

/** @type {Scheme} */
function terrain({ height, water, light }, i, faces) {
  const green = Math.floor(255 * light[i] * height[i]);
  const blue = Math.floor(255 * light[i] * water[i]);
  faces.top = (green << 8) | blue;
  faces.sideL = (green >> 1) << 8;
  faces.sideR = (green >> 2) << 8;
}

/** @type {Scheme} */
function relief({ height, water, light }, i, faces) {
  const grey = Math.floor(255 * light[i] * Math.max(height[i] - water[i], 0));
  faces.top = grey * 0x010101;
  faces.sideL = (grey >> 1) * 0x010101;
  faces.sideR = (grey >> 2) * 0x010101;
}

/**
 * @param {Store} store
 * @param {Scheme} colour
 * @param {Int32Array} frame
 */
function paint(store, colour, frame) {
  const faces = { top: 0, sideL: 0, sideR: 0 };
  for (let i = 0; i < TILES; i++) {
    colour(store, i, faces);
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
