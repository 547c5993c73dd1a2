export type { LoopItem, TeamItem } from "./body-types.ts";
export { type KernelOptions, kernel } from "./kernel.ts";
export { helper } from "./outer/uses.ts";
