/** The passes that every GPU target shares: they lay a kernel's work items over a grid of teams. */
export type { KernelInterface, MachineTarget, TeamIR } from "../gpu/target.ts";
export { teamSize } from "../ir/teams.ts";
export { toGrid, toMachine } from "../pipeline/gpu.ts";
export type { Blocks, Fragments, Schedule, Spread } from "../schedule/types.ts";
export type { GridKernel, GridTarget } from "./layout.ts";
export { type GridLayout, type GridPlan, planGrid, runsSideBySide } from "./plan.ts";
