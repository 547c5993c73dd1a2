import type { Signature, SlotSource } from "@offload-ts/codegen/gpu";
import type { Dim3, Image, Span } from "@offload-ts/core/plugin";
import type { Address } from "./block-pool.ts";
import type { ImageContents } from "./entries.ts";
import type { GpuStream } from "./stream.ts";

/** How a generated kernel is called: where each of its parameters comes from, and what it reports. */
export interface GpuSignature extends Omit<Signature, "slots" | "paramBytes" | "sharedBytes"> {
  readonly slots: readonly (SlotSource & { readonly type: string })[];
  readonly sharedBytes?: number;
}

/** With a signature, it has one entry, which a generator of offload-ts wrote. Any other gets just the user's arguments. */
export interface GpuImage extends Image {
  readonly signature?: GpuSignature | undefined;
}

/** An image that the driver has loaded. */
export interface GpuModule {
  /** The offsets of an entry's parameters are those in the block that {@link GpuKernel.dispatch} gets. */
  readonly contents: ImageContents;
  /** One of the entries in `contents`. `name` is for messages. */
  kernel(symbol: string, name: string): GpuKernel;
  /** Undefined if it has no such variable. */
  variable(name: string): Span<Address> | undefined;
  /** Settles when its constructors, or its destructors, have run. */
  runStructors(phase: "init" | "fini"): Promise<void>;
  unload(): void;
}

/** One entry of a loaded module. */
export interface GpuKernel {
  /** The largest team that its registers and launch bounds allow. */
  readonly maxThreads: number;
  /** The team memory that is left beside its own. */
  readonly maxSharedBytes: number;
  /** Its occupancy: how many teams of this size the whole GPU runs at once. */
  residentTeams(threads: number, sharedBytes: number): number;
  /** Submits a launch, for {@link GpuStream.launch}. `params` is good during the call only. */
  dispatch(stream: GpuStream, teams: Dim3, threads: Dim3, sharedBytes: number, params: Uint8Array): void;
  /** As `dispatch`, with all teams resident at once. It is needed where the manifest has `cooperativeLaunch`. */
  dispatchCooperative?(stream: GpuStream, teams: Dim3, threads: Dim3, sharedBytes: number, params: Uint8Array): void;
}

/** One launch in a {@link GpuGraph}, with the arguments of {@link GpuKernel.dispatch}. */
export interface GpuDispatch {
  readonly kernel: GpuKernel;
  readonly teams: Dim3;
  readonly threads: Dim3;
  readonly sharedBytes: number;
  readonly params: Uint8Array;
}

/** A chain of dispatches that the driver has prepared. */
export interface GpuGraph {
  /** Submits all of them. */
  launch(stream: GpuStream): void;
  /** Gives a dispatch other parameters for later launches, but not for those in flight. */
  setParams(position: number, params: Uint8Array): void;
  /** No launch of it is in flight. */
  destroy(): void;
}
