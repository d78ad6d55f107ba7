// Makes 200 MB between reads of a file, after its main module has ended.
import { makePoints } from "garbage";

void (async () => {
  for (let i = 0; i < 500; i++) {
    await Deno.readFile(new URL(import.meta.url));
    makePoints(10_000);
  }
})();
