/** How the host calls a generated kernel, and where it finds what the kernel reports. */
import type { ImplicitArray, ImplicitScalar } from "@offload-ts/compiler/gpu-abi";
import type { KernelInterface } from "@offload-ts/compiler/grid";

export { FAULT_RECORD, LOG_LINE, MAX_LOG_LINES, STREAM_WORDS } from "@offload-ts/compiler/gpu-abi";

export const ENTRY_NAME = "offload_kernel";

/** Where a parameter's value comes from. */
export type SlotSource =
  /** By position among the user's parameters, which the scalars of the grid's plan follow. */
  | { readonly what: "address" | "length" | "scalar"; readonly param: number }
  | { readonly what: ImplicitArray | ImplicitScalar };

export type TypedSlot = SlotSource & { readonly type: "u32" | "u64" | "f32" | "f64" };

export type Slot = TypedSlot & { readonly offset: number };

/** On a full GPU it takes a thread about a millisecond. */
export const DEFAULT_POLL_INTERVAL = 2 ** 16;

/** Plain data. */
export interface Signature extends KernelInterface {
  /** The dynamic team memory to launch with. */
  readonly sharedBytes: number;
  readonly slots: readonly Slot[];
  readonly paramBytes: number;
}
