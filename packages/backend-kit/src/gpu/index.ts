/**
 * Most of a plugin for a GPU whose driver has streams, pinned host memory and one address space. A backend extends
 * {@link GpuDevice} and {@link GpuStream} with its driver's calls, and spreads {@link gpuSymbols} into its plugin.
 */
export { guardableBytes } from "@offload-ts/core/internal";
export { type Address, type Block, BlockPool, type PinnedAllocation, type Resource } from "./block-pool.ts";
export { GpuDevice, type GpuOptions } from "./device.ts";
export type { EntryParam, ImageContents } from "./entries.ts";
export { storeInteger } from "./launcher.ts";
export type { GpuDispatch, GpuGraph, GpuImage, GpuKernel, GpuModule } from "./module.ts";
export { type Scalar, typeNamed } from "./param-types.ts";
export type { PinnedMemory } from "./registrations.ts";
export { GpuStream } from "./stream.ts";
export { type GpuHandles, gpuSymbols } from "./symbols.ts";
