/** The vectorising pass that the CPU targets share. It is versioned with them, and is not for applications. */

export { toLanes } from "../pipeline.ts";
export { Ceilings } from "./ceilings.ts";
export { evaluate } from "./formula.ts";
export { layoutOf, newPartials, planLaunch } from "./plan.ts";
export { walkLanes } from "./prune.ts";
export { bytesOfElement } from "./storage.ts";
export * from "./types.ts";
export { withoutCode } from "./vectorise.ts";
