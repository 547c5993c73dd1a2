export type { Manifest, ManifestInput, ManifestRefinement } from "./abi/manifest.ts";
export * from "./abi/plugin.ts";
export * from "./abi/program.ts";
export {
  ARRAY_CLASSES,
  type ElementType,
  elementBytes,
  elementTypeOf,
  type TypedArray,
  type TypedArrays,
} from "./elements.ts";
export { OffloadError } from "./errors.ts";
export { AMD_PROCESSORS } from "./images/amd-target.ts";
export { type Contents, type EntryParam, listed, matchEntry } from "./images/contents.ts";
export {
  DEFINITION,
  type Extents,
  type Kernel,
  type LoopRange,
  type Params,
  type ParamType,
  type TeamRange,
} from "./kernel.ts";
export { spanOf } from "./memory/device-array.ts";
export { nextTurn, poll } from "./poll.ts";
export { programFrom } from "./program/description.ts";
export { LOW_BITS, partsOf } from "./program/totals.ts";
export { type HostWork, runOnHost } from "./queue/host-work.ts";
export type { Catalog } from "./registry/discover.ts";
export { createRuntimeFrom } from "./runtime.ts";
