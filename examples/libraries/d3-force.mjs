// A force-directed layout of a tree on d3-force, kept warm as it is while a user drags a node.
import { forceCenter, forceCollide, forceLink, forceManyBody, forceSimulation } from 'd3-force';

/** @import { SimulationNodeDatum } from 'd3-force' */

const NODES = 300;

export function setup() {
  /** @type {SimulationNodeDatum[]} */
  const nodes = Array.from({ length: NODES }, () => ({}));
  const links = Array.from({ length: NODES - 1 }, (_, i) => ({ source: Math.floor(i / 3), target: i + 1 }));
  return forceSimulation(nodes)
    .force('link', forceLink(links))
    .force('charge', forceManyBody())
    .force('collide', forceCollide(4))
    .force('centre', forceCenter())
    .alphaTarget(0.3)
    .stop();
}

/** @param {ReturnType<typeof setup>} simulation */
export function turn(simulation) {
  simulation.tick();
}

/** @param {ReturnType<typeof setup>} simulation */
export function output(simulation) {
  return simulation.nodes().map(({ x, y }) => [x, y]);
}
