/** What any backend may need beyond the plugin ABI. */
export { refuseOptions, spanOf } from "@offload-ts/core/internal";
export { type EntryParam, type ImageContents, matchEntry, missingEntry, writtenButRead } from "./entries.ts";
export { type Scalar, typeNamed } from "./param-types.ts";
export { poll } from "./poll.ts";
export { readFault, readLog, readPartials } from "./reports.ts";
export type { EntrySummary, Generate, Generated, ImageSummary, Tools, Variant } from "./tools.ts";
