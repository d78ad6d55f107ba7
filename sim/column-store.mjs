// The first two lessons: colour also takes (store, index) and fills an object that the caller owns.
import * as kernels from './lessons/kernels-arrays.mjs';
import { paint } from './lessons/colour-columns.mjs';
import { Heap } from './lessons/heap-swap.mjs';
import { simulation } from './world/simulation.mjs';

export const { setup, turn, output } = simulation(kernels, paint, Heap);
