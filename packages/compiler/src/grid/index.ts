/** The passes that every GPU target shares: they lay a kernel's work items over a grid of teams. */
export { toGrid } from "../pipeline.ts";
export type { GridKernel, GridTarget } from "./layout.ts";
export { type GridLayout, type GridPlan, planGrid, runsSideBySide } from "./plan.ts";
export { insertPolls, POLL_INTERVAL, type Polled, STOP_FLAG, STOP_SITE } from "./polls.ts";
