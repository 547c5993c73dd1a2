/**
 * The implicit parameters through which a kernel and the host talk. Stored bundles hold code with these layouts. It is an
 * entry point of its own, so that a host can read reports without loading the passes.
 */

/** Arrays of `u32`. */
export type ImplicitArray =
  /** The first of the {@link STREAM_WORDS}. A kernel does nothing while it is set, and sets it when it faults. */
  | "errorWord"
  /** The host makes it other than 0 to stop the launch. */
  | "stopFlag"
  /** Where the first thread to fault writes a {@link FAULT_RECORD}. */
  | "faultRecord"
  /** With `n` teams, reduction `r` has its `n` partial results from byte `8 * n * r`. */
  | "partials"
  /** Room for {@link MAX_LOG_LINES} lines, and their count, which has 64 bits on a target that polls. */
  | "logLines"
  | "logCounter";

/** Of type `u32`. */
export type ImplicitScalar =
  /** Always 0, which the next compiler cannot know. */
  | "zero"
  /** What a fault puts in its record, to name its launch. */
  | "tag"
  /** What a thread that finds its flag raised puts in the stop word. A kernel does nothing while that is there. */
  | "stopId"
  /** About how many operations a thread runs between polls: at most 2^16. */
  | "pollInterval";

/**
 * Byte offsets among a stream's words in device memory, which start as zeros. Reads of host memory take a microsecond
 * each, one after another, so threads poll `stop`, and take turns through `relay` to bring the flag there.
 */
export const STREAM_WORDS = { error: 0, stop: 4, relay: 128, end: 132 } as const;

/** Positions among 4 words. */
export const FAULT_RECORD = { tag: 0, site: 1, low: 2, high: 3 } as const;

/** Positions among a line's words. The mark is the site plus one, and is written last. */
export const LOG_LINE = { mark: 0, count: 1, values: 2 } as const;

/** For each launch. */
export const MAX_LOG_LINES = 4096;
