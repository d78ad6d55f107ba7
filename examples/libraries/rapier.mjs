// 3D rigid bodies on Rapier, which is compiled to WebAssembly: a pile of boxes that a kinematic paddle keeps stirring.
import RAPIER from '@dimforge/rapier3d-compat';

await RAPIER.init();

export function setup() {
  const world = new RAPIER.World({ x: 0, y: -9.81, z: 0 });
  world.createCollider(RAPIER.ColliderDesc.cuboid(50, 0.5, 50));
  const paddle = world.createRigidBody(RAPIER.RigidBodyDesc.kinematicVelocityBased().setTranslation(0, 1, 0).setAngvel({ x: 0, y: 1, z: 0 }));
  world.createCollider(RAPIER.ColliderDesc.cuboid(3, 0.5, 0.1), paddle);
  const boxes = Array.from({ length: 100 }, (_, i) => {
    const box = world.createRigidBody(RAPIER.RigidBodyDesc.dynamic().setTranslation((i % 5) - 2, 2 + Math.floor(i / 25), (Math.floor(i / 5) % 5) - 2));
    world.createCollider(RAPIER.ColliderDesc.cuboid(0.4, 0.4, 0.4), box);
    return box;
  });
  return { world, boxes, totalHeight: 0 };
}

/** @param {ReturnType<typeof setup>} state */
export function turn(state) {
  state.world.step();
  for (const box of state.boxes) state.totalHeight += box.translation().y;
}

/** @param {ReturnType<typeof setup>} state */
export function output({ boxes, totalHeight }) {
  return [totalHeight, boxes.map((box) => [{ ...box.translation() }, { ...box.rotation() }])];
}
