/** The seed of `Math.random`. It is chosen as a launch is submitted, so one command serves launches with any seeds. */
import type { Entry } from "../../abi/plugin.ts";
import { badArgument } from "../../checks.ts";

export function readSeed(seed: unknown): number | undefined {
  if (seed === undefined || Number.isSafeInteger(seed)) return seed as number | undefined;
  throw badArgument("The option seed", "a safe integer", seed);
}

/** A launch's arguments as its entry takes them. Without a seed, one that needs it gets a fresh one. */
export function withSeed<T>({ program }: Entry, args: readonly T[], seed?: number): readonly (T | number)[] {
  if (program?.seeded !== true) return args;
  if (seed !== undefined) return [...args, seed >>> 0, Math.floor(seed / 2 ** 32) >>> 0];
  return [...args, (Math.random() * 2 ** 32) >>> 0, (Math.random() * 2 ** 32) >>> 0];
}
