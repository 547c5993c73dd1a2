/** How the host calls a generated kernel, and where it finds what the kernel reports. */
import type { GridLayout } from "@offload-ts/compiler/grid";
import { type KernelIR, type Reduction, walk } from "@offload-ts/compiler/ir";
import type { Dim3 } from "@offload-ts/core/plugin";

export const ENTRY_NAME = "offload_kernel";

/** Where a parameter's value comes from. */
export type SlotSource =
  /** By position among the user's parameters, which the scalars of the grid's plan follow. */
  | { readonly what: "address" | "length" | "scalar"; readonly param: number }
  /** Always 0, which the driver's compiler cannot know. */
  | { readonly what: "zero" }
  /**
   * The first of the {@link STREAM_WORDS}. The kernel does nothing while it is set, and sets it when it faults. Nor does
   * it do anything while the stop word holds `stopId`, which it puts there when it finds its flag raised.
   */
  | { readonly what: "errorWord" }
  /** The address and the id of the launch's `StopFlag`, and about how many operations a thread runs between polls. */
  | { readonly what: "stopFlag" | "stopId" | "pollInterval" }
  /** Where the first thread to fault writes a {@link FAULT_RECORD}, and the tag that it puts there. */
  | { readonly what: "faultRecord" | "tag" }
  /** With `n` teams, reduction `r` has its `n` partial results from byte `8 * n * r`. */
  | { readonly what: "partials" }
  /** Room for {@link MAX_LOG_LINES} zeroed lines, and a zeroed `u64` in device memory that counts them. */
  | { readonly what: "logLines" | "logCounter" };

export type Slot = SlotSource & { readonly type: "u32" | "u64" | "f32" | "f64"; readonly offset: number };

/**
 * Offsets among a stream's words in device memory, which start as zeros. Reads of host memory take a microsecond each,
 * one after another, so threads poll `stop`, and take turns through `relay` to bring the flag there.
 */
export const STREAM_WORDS = { error: 0, stop: 4, relay: 128, end: 132 } as const;

/** Teams that are too short to poll test the stop word on entry, and one team in this many polls for them. */
export const TEAMS_PER_POLL = 64;

/** On a full GPU it takes a thread about a millisecond. */
export const DEFAULT_POLL_INTERVAL = 2 ** 16;

/** Positions among 4 words. */
export const FAULT_RECORD = { tag: 0, site: 1, low: 2, high: 3 } as const;

/** Positions among a line's words. The mark is the site plus one, and is written last. */
export const LOG_LINE = { mark: 0, count: 1, values: 2 } as const;

/** For each launch. */
export const MAX_LOG_LINES = 4096;

/** The words in the longest line that a kernel logs; 0 if it logs none. */
export function longestLogLine(ir: KernelIR): number {
  let words = 0;
  walk(ir.body, (statement) => {
    if (statement.kind === "log") words = Math.max(words, LOG_LINE.values + statement.args.length);
  });
  return words;
}

/** Plain data. */
export interface Signature {
  readonly layout: GridLayout;
  readonly threads: Dim3;
  /** The dynamic team memory to launch with. */
  readonly sharedBytes: number;
  readonly slots: readonly Slot[];
  readonly paramBytes: number;
  /** Each array must start at a multiple of this. */
  readonly alignment: number;
  readonly canFault: boolean;
  readonly reductions: readonly Reduction["type"][];
  /** The words from one log line to the next; 0 for a kernel that does not log. */
  readonly logLineWords: number;
}
