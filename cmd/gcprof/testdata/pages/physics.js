import { makePoints } from './garbage.js';

function simulate(count) {
  makePoints(count);
}

onmessage = ({ data }) => {
  simulate(data);
  postMessage(0);
};
