import { ConeGeometry, InstancedMesh, MeshNormalMaterial, Object3D, PerspectiveCamera, Scene, WebGLRenderer } from 'three';
import { createFlock, steer, steerInPlace } from './flock.js';

const flock = createFlock(500);
// Add ?in-place to the page's URL for the version that reuses its vectors.
const update = new URLSearchParams(location.search).has('in-place') ? steerInPlace : steer;

const renderer = new WebGLRenderer();
renderer.setSize(480, 320);
document.body.append(renderer.domElement);
const camera = new PerspectiveCamera(60, 480 / 320, 1, 200);
camera.position.z = 60;
const birds = new InstancedMesh(new ConeGeometry(0.3, 1, 4), new MeshNormalMaterial(), flock.length);
const scene = new Scene().add(birds);
const pose = new Object3D();

function draw(): void {
  update(flock, 1 / 60);
  for (let i = 0; i < flock.length; i++) {
    pose.position.copy(flock[i].position);
    pose.updateMatrix();
    birds.setMatrixAt(i, pose.matrix);
  }
  birds.instanceMatrix.needsUpdate = true;
  renderer.render(scene, camera);
}

renderer.setAnimationLoop(draw);
