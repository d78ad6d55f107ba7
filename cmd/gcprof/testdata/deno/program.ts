// Makes 500 steps of 400,000 bytes, then ends as its argument says.
import { makePoints } from "garbage";

function step(): void {
  makePoints(10_000);
}

if (import.meta.main) {
  addEventListener("error", (event) => event.message.includes("harmless") && event.preventDefault());
  setTimeout(() => {
    throw new Error("harmless");
  });
  await new Promise((resolve) => setTimeout(resolve, 5));
  for (let i = 0; i < 500; i++) step();
  console.log("stepped");
  const [ending] = Deno.args;
  if (ending === "exit") Deno.exit(3);
  if (ending === "throw") throw new Error("fell off the world");
  if (ending === "throw later") {
    setTimeout(() => {
      throw new Error("fell off the world");
    });
  }
  if (ending === "wait") setInterval(() => {}, 1000);
  while (ending === "spin");
}
