/** The plugin ABI, and what a plugin needs to meet it. */
export type { Manifest, ManifestInput, ManifestRefinement } from "./abi/manifest.ts";
export * from "./abi/plugin.ts";
export type { Access, Dim3, Param, Partials, Program, ScalarType } from "./abi/program.ts";
export { MAX_EXTENT } from "./abi/program.ts";
export { ARRAY_CLASSES, type ElementType, elementBytes, type TypedArray } from "./elements.ts";
export { OffloadError } from "./errors.ts";
