/**
 * Kernels that a backend compiles for itself, to finish reductions and to copy and fill inside graphs. Like any
 * generated kernel, and unlike a driver's copy, they do nothing behind a fault. For this workspace's backends only.
 */
export { type Builtin, Builtins } from "./cache.ts";
export { type FinisherShape, finisherFor, finishingLaunch, type PartialLists } from "./finisher.ts";
export { lower, type Step } from "./lowering.ts";
