// The world before any lesson: accessor closures, a fresh object for each tile, a heap that swaps.
import * as kernels from './lessons/kernels-accessors.mjs';
import { paint } from './lessons/colour-scalars.mjs';
import { Heap } from './lessons/heap-swap.mjs';
import { simulation } from './world/simulation.mjs';

export const { setup, turn, output } = simulation(kernels, paint, Heap);
