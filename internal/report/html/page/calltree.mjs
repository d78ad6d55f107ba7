// Sums the current profile into the flame graph's boxes.

import { getProfile } from "./profile.mjs";
import { view } from "./view.mjs";

/**
 * @typedef {object} Call a box, with the totals of its subtree
 * @property {number} index in view.boxes
 * @property {number} frame that of its largest own site, if it has one
 * @property {Call | undefined} parent
 * @property {Call[]} children widest first
 * @property {number} ownBytes
 * @property {number} ownNumberBytes the part of ownBytes that is HeapNumbers
 * @property {number} largestPartBytes
 * @property {number} bytes
 * @property {number} before
 * @property {number} width in a comparison, room for the larger side, so that removed garbage still shows
 * @property {number} clearDirections a mask of the directions in which the subtree's sites clearly changed
 * @property {boolean} isMerged whether it has a site that joins a callee and its caller
 */

const [INCREASED, DECREASED] = [1, 2];

/** @param {{bytes: number, before: number}} amounts */
const getDirection = ({ bytes, before }) => (bytes > before ? INCREASED : DECREASED);

/**
 * Returns whether a call's change is more than noise.
 * @param {Call} call
 */
export const hasClearChange = (call) => (call.parent ? (call.clearDirections & getDirection(call)) !== 0 : Boolean(view.hasClearChange));

/** Returns the calls by box index. The first is the root. */
export function buildCallTree() {
  /** @type {Call[]} */
  const calls = [];
  for (const [index, { parent = 0, frame = 0 }] of view.boxes.entries()) {
    calls.push({
      index, frame, parent: calls[parent], children: [],
      ownBytes: 0, ownNumberBytes: 0, largestPartBytes: 0, bytes: 0, before: 0, width: 0, clearDirections: 0, isMerged: false,
    });
  }
  for (const total of getProfile()) {
    for (const { box, bytes, before } of total.parts) {
      const call = calls[box];
      call.ownBytes += bytes;
      call.bytes += bytes;
      call.before += before;
      call.isMerged ||= Boolean(total.site.moved);
      if (total.site.kind === "HeapNumber") call.ownNumberBytes += bytes;
      if (total.site.clear) call.clearDirections |= getDirection(total);
      if (bytes > call.largestPartBytes) [call.largestPartBytes, call.frame] = [bytes, total.site.frames[0] ?? call.frame];
    }
  }
  for (const call of calls) call.width = Math.max(call.bytes, call.before);
  for (const call of calls.toReversed()) {
    call.children.sort((a, b) => b.width - a.width);
    if (!call.parent || call.width <= 0) continue;
    call.parent.children.push(call);
    call.parent.bytes += call.bytes;
    call.parent.before += call.before;
    call.parent.width += call.width;
    call.parent.clearDirections |= call.clearDirections;
  }
  return calls;
}
