// 400,000 bytes a step. By the time that it speaks, it has filled several windows of samples.
import { makePoints } from "garbage";

function step(): void {
  makePoints(10_000);
}

for (let i = 0; ; i++) {
  step();
  if (i === 300) console.log("sampled again");
}
