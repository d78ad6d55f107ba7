// All three lessons: the heap's sifts also carry a hole.
import * as kernels from './lessons/kernels-arrays.mjs';
import { paint } from './lessons/colour-columns.mjs';
import { Heap } from './lessons/heap-hole.mjs';
import { simulation } from './world/simulation.mjs';

export const { setup, turn, output } = simulation(kernels, paint, Heap);
