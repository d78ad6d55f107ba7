// The first lesson: kernels take the Float64Array itself.
import * as kernels from './lessons/kernels-arrays.mjs';
import { paint } from './lessons/colour-scalars.mjs';
import { Heap } from './lessons/heap-swap.mjs';
import { simulation } from './world/simulation.mjs';

export const { setup, turn, output } = simulation(kernels, paint, Heap);
