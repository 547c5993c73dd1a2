/** The pass that every GPU target shares: it lays a kernel's work items over a grid of teams. */
export { asCounted, type Counted } from "./counted.ts";
export { type GridKernel, type GridTarget, toGrid } from "./lower.ts";
export { type GridLayout, type GridPlan, planGrid, runsSideBySide } from "./plan.ts";
export { insertPolls, POLL_INTERVAL, type Polled, STOP_FLAG, STOP_SITE } from "./polls.ts";
