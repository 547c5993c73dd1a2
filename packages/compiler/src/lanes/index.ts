/** The vectorising pass that the CPU targets share. It is versioned with them, and is not for applications. */

export { CPU } from "../costs.ts";
export { toLanes } from "../pipeline.ts";
export { UpperBounds } from "./analysis/upper-bounds.ts";
export { evaluate } from "./formula.ts";
export * from "./ir/types.ts";
export { walkLanes } from "./passes/clean-up.ts";
export { layoutOf, newPartials, planLaunch } from "./plan.ts";
export { bytesOfElement } from "./vectoriser/storage.ts";
export { withoutCode } from "./vectoriser/vectorise.ts";
