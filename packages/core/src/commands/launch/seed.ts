/** The seed of `Math.random`. It is chosen as a launch is submitted, so one command serves launches with any seeds. */
import type { Entry } from "../../abi/plugin.ts";

/** A launch's arguments as its entry takes them. Without a seed, one that needs it gets a fresh one. */
export function withSeed<T>({ program }: Entry, args: readonly T[], seed?: number): readonly (T | number)[] {
  if (program?.seeded !== true) return args;
  if (seed !== undefined) return [...args, seed >>> 0, Math.floor(seed / 2 ** 32) >>> 0];
  return [...args, (Math.random() * 2 ** 32) >>> 0, (Math.random() * 2 ** 32) >>> 0];
}

/** About 2^53 over the golden ratio, and odd. */
const STRIDE = 5566755282872655;

/** The seed for a graph's next replay of a launch: a Weyl sequence, so that nearby seeds never come to meet. */
export function seedAfter(seed: number): number {
  return seed < 2 ** 53 - STRIDE ? seed + STRIDE : seed - (2 ** 53 - STRIDE);
}
