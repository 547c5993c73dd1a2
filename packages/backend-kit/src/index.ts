/** What any backend may need beyond the plugin ABI. */
export { refuseOptions, spanOf } from "@offload-ts/core/internal";
export { describeParam, missingEntry, writtenButRead } from "./image-errors.ts";
export { poll } from "./poll.ts";
export { readFault, readLog, readPartials } from "./reports.ts";
export type { EntrySummary, Generate, Generated, ImageSummary, Tools, Variant } from "./tools.ts";
