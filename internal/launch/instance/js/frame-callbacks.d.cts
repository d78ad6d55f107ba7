// At run time the meter's modules are unpacked beside these scripts.
export * from '../../../recorder/meter/js/frame-callbacks.cjs';
