export type { LoopItem, TeamItem } from "./body-types.ts";
export { helper } from "./frontend/uses.ts";
export { type KernelOptions, kernel } from "./kernel.ts";
