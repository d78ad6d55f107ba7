// A worker makes 80 MB and is terminated.
import { makePoints } from "garbage";

if (!("postMessage" in globalThis)) {
  await new Promise((resolve) => setTimeout(resolve, 50));
  const worker = new Worker(import.meta.url, { type: "module" });
  worker.onmessage = () => worker.terminate();
  setTimeout(() => worker.postMessage(2_000_000), 1000);
} else {
  onmessage = ({ data }) => postMessage(makePoints(data));
}
