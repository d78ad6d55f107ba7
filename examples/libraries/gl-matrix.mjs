// Skeletal animation on gl-matrix, written as it often is: with a fresh temporary for each result.
import { mat4, quat, vec3 } from 'gl-matrix';

const BONES = 1000;

export function setup() {
  return Array.from({ length: BONES }, (_, i) => ({
    parent: i === 0 ? -1 : (i - 1) >> 1,
    offset: vec3.fromValues(0.1 * (i % 3), 0.5, 0),
    axis: vec3.normalize(vec3.create(), [1, i % 5, i % 7]),
    pose: mat4.create(),
    tip: vec3.create(),
  }));
}

/**
 * @param {ReturnType<typeof setup>} bones
 * @param {number} index
 */
export function turn(bones, index) {
  for (const bone of bones) {
    const rotation = quat.setAxisAngle(quat.create(), bone.axis, (index + 0.5) / 60);
    const local = mat4.fromRotationTranslation(mat4.create(), rotation, bone.offset);
    if (bone.parent < 0) mat4.copy(bone.pose, local);
    else mat4.multiply(bone.pose, bones[bone.parent].pose, local);
    vec3.transformMat4(bone.tip, bone.offset, bone.pose);
  }
}

/** @param {ReturnType<typeof setup>} bones */
export function output(bones) {
  return bones.map((bone) => bone.tip);
}
