import { readFileSync } from "node:fs";
import { Gpu } from "./gpu.ts";

export const KEPT_TARGETS = ["gfx90a", "gfx1036", "gfx1100"];

export function stored(name) {
  return new Uint8Array(readFileSync(new URL(`../objects/${name}.hsaco`, import.meta.url)));
}

export function kept(target) {
  return stored(`small-${target}`);
}

/** A GPU with the kernels of objects/small.cl. */
export function withSmall(target = "gfx90a", options = {}) {
  return new Gpu(target, options).load(kept(target.split(":")[0]));
}
