/** What backends need of the compiler. It is versioned with them, and is not for applications. */
export { offThread, outlineOf, startThread } from "#thread";
export { type Interpretation, interpret } from "../interpreter/interpret.ts";
export { type Divergence, divergence } from "../passes/divergence.ts";
export { expandMath, expandMathInPhases } from "../passes/expand-math.ts";
export { simplify } from "../passes/simplify.ts";
export { splitDoubleArrays } from "../passes/split-doubles.ts";
export type { Generate } from "../thread/job.ts";
export { Builder, typeOfElement } from "./builder.ts";
export { constant } from "./fold.ts";
export { isReal } from "./operators.ts";
export { print } from "./print.ts";
export * from "./types.ts";
export { verify } from "./verify.ts";
export { arraysIn, bodiesOf, contains, leaves, mapArgs, mapBodies, rewrite, usesF64, walk } from "./walk.ts";
