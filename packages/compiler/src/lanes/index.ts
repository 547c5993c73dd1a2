/** The lane IR and its passes, which the CPU targets share. It is versioned with them, and is not for applications. */
export { CPU } from "../costs.ts";
export { bodiesOf, walk } from "../ir/tree.ts";
export { toLanes } from "../pipeline/cpu.ts";
export { evaluate } from "./formula.ts";
export * from "./ir/types.ts";
export { layoutOf, newPartials, planLaunch } from "./plan.ts";
export type { Schedule, ScheduleRequest } from "./schedule.ts";
