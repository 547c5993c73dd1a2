/**
 * How a device and a module talk. The module exports `run(frame, fuel)`, which works for about `fuel` instructions. It
 * returns 1 if there is more to do: then any thread may call it again with the same frame. It returns 0 when it has
 * been refused a chunk, or the launch has been stopped.
 *
 * A launch has one job, and one frame for each thread that takes part. Both are aligned to 64 bytes, and lie at least
 * 256 bytes from either end of the memory, as do all arrays. Fields are 32-bit words, at these byte offsets.
 */
import type { LaneKernel } from "@offload-ts/compiler/lanes";

export const JOB = {
  /** Starts as 0. A fault sets it, and so may the device. */
  stopped: 0,
  /** Starts as 0. The first fault's site plus 1. */
  faultSite: 4,
  faultLow: 8,
  faultHigh: 12,
  chunks: 16,
  /** The address of a copy of the module's `constants`. */
  constants: 20,
  /** Starts as 0. Every thread writes it, so it has a cache line to itself. */
  nextChunk: 64,
  /** Cells of 8 bytes: the address of each of the module's `params`, then of each list of partials, then the slots. */
  cells: 128,
} as const;

export const FRAME = {
  job: 0,
  /** Starts as 0. The loop at which `run` stopped. */
  resume: 4,
  /** These start as 0 and wrap: how many log records were written, how many did not fit, how many the device read. */
  logWritten: 8,
  logDropped: 12,
  logRead: 16,
  /** Takes the stores of inactive lanes. */
  sink: 64,
  /** The kernel's scratch memory. The log and the values of a suspended call follow it. */
  scratch: 128,
} as const;

/** The records in a frame's ring; a power of two. Each is a site, a count and that many words. */
export const LOG_RECORDS = 4096;

export interface WasmKernel {
  readonly bytes: Uint8Array<ArrayBuffer>;
  /** The kernel's constant arrays. */
  readonly constants: Uint8Array;
  /** The positions of the parameters whose addresses the job holds. */
  readonly params: readonly number[];
  readonly frameBytes: number;
  /** Where a frame's ring is. Undefined for a kernel that does not log. */
  readonly log: { readonly offset: number; readonly recordBytes: number } | undefined;
}

export function paramsOf(kernel: LaneKernel): number[] {
  return [...new Set(kernel.arrays.flatMap((array) => (array.space === "global" ? [array.param] : [])))];
}

export function roundUp(bytes: number, unit: number): number {
  return Math.ceil(bytes / unit) * unit;
}
