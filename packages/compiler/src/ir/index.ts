/** What backends need of the compiler. It is versioned with them, and is not for applications. */
export { atOnce } from "@offload-ts/core/internal";
export { offThread, outlineOf, startThread } from "#thread";
export { placeIn } from "../diagnostics.ts";
export { type Interpretation, interpret } from "../interpreter/interpret.ts";
export { originOf, standIn, textOf, usesOf, valuesOf } from "../outer/uses.ts";
export { expandMath } from "../passes/expand-math.ts";
export { simplify } from "../passes/simplify.ts";
export type { Generate } from "../thread/job.ts";
export { Builder } from "./builder.ts";
export { toInt32, toOddF32 } from "./conversions.ts";
export { isConvergent } from "./effects.ts";
export { constant } from "./fold.ts";
export { print } from "./print.ts";
export { ELEMENTS, isReal, TYPES, typeOfElement } from "./scalar-types.ts";
export * from "./types.ts";
export { verify } from "./verify.ts";
export {
  arraysIn,
  contains,
  isLoop,
  leaves,
  mapBodies,
  rewrite,
  usedTemps,
  usesF64,
  walk,
} from "./walk.ts";
