// Every turn is called through one of these functions, so that a sample's stack shows its epoch: a range of turns that
// allocates about one sampling interval. V8 names a frame after the function's source, so each is written out.
'use strict';

const { apply } = Reflect;
const NO_TRAPS = Object.create(null);

/**
 * Returns a way to call `callee` that V8 never inlines and that allocates nothing.
 * @template {Function} F
 * @param {F} callee
 * @returns {F}
 */
const preventInlining = (callee) => new Proxy(callee, NO_TRAPS);

/** @typedef {(callee: Function, receiver: unknown, args: unknown[]) => any} Trampoline */

/** Their number is `EpochDigitCount` in sampler/frames.go. @type {Trampoline[]} */
const trampolines = [
  function gcprof$turn0(callee, receiver, args) { return apply(callee, receiver, args); },
  function gcprof$turn1(callee, receiver, args) { return apply(callee, receiver, args); },
  function gcprof$turn2(callee, receiver, args) { return apply(callee, receiver, args); },
  function gcprof$turn3(callee, receiver, args) { return apply(callee, receiver, args); },
  function gcprof$turn4(callee, receiver, args) { return apply(callee, receiver, args); },
  function gcprof$turn5(callee, receiver, args) { return apply(callee, receiver, args); },
  function gcprof$turn6(callee, receiver, args) { return apply(callee, receiver, args); },
  function gcprof$turn7(callee, receiver, args) { return apply(callee, receiver, args); },
  function gcprof$turn8(callee, receiver, args) { return apply(callee, receiver, args); },
  function gcprof$turn9(callee, receiver, args) { return apply(callee, receiver, args); },
  function gcprof$turn10(callee, receiver, args) { return apply(callee, receiver, args); },
  function gcprof$turn11(callee, receiver, args) { return apply(callee, receiver, args); },
  function gcprof$turn12(callee, receiver, args) { return apply(callee, receiver, args); },
  function gcprof$turn13(callee, receiver, args) { return apply(callee, receiver, args); },
  function gcprof$turn14(callee, receiver, args) { return apply(callee, receiver, args); },
  function gcprof$turn15(callee, receiver, args) { return apply(callee, receiver, args); },
];

exports.preventInlining = preventInlining;
exports.trampolines = trampolines.map(preventInlining);
