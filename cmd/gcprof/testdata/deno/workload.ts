import { makePoints } from "garbage";

export function turn(): void {
  makePoints(10_000);
}

export const output = (): string => Deno.cwd();
