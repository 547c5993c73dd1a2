/** What a plugin is told of one launch. */
import type { TypedArray } from "../elements.ts";
import type { Access, Dim3, Param, Partials, Program } from "./program.ts";

/** A run of bytes in a device allocation. */
export interface Span<Memory = unknown> {
  readonly memory: Memory;
  readonly offset: number;
  readonly bytes: number;
}

/**
 * An array as a kernel gets it. With a `span`, the kernel works there. Without one it works in place on `host`,
 * unless the array is empty or the kernel never touches it: then only `length` has a meaning.
 */
export interface ArrayArgument<Memory = unknown> {
  readonly length: number;
  readonly span: Span<Memory> | undefined;
  /** The array that the user passed; undefined for a `DeviceArray`. */
  readonly host: TypedArray | undefined;
}

/** The function to run in a module. One object serves all its launches, so it is a cache key. */
export interface Entry {
  /** The kernel's name, for messages. In an image that was compiled elsewhere, also its symbol. */
  readonly name: string;
  readonly params: readonly Param[];
  readonly access: readonly Access[];
  /** Undefined for an image that was compiled elsewhere: the plugin checks `params` against it, and throws `IMAGE`. */
  readonly program: Program | undefined;
}

/** Takes a compiled kernel's faults, partial results and log. Core reads the arguments during the call, so their memory can be reused. */
export interface Report {
  /** The `fault` statement that stopped the launch, with its two words. */
  fault(site: number, low: number, high: number): void;
  /** One list for each reduction of the IR. */
  partials(lists: readonly Partials[]): void;
  log(site: number, words: ArrayLike<number>): void;
  /** That many log lines did not fit. */
  dropped(lines: number): void;
}

/** One launch. It is never empty, it is within the manifest's limits, and it does not change after the call. */
export interface Launch<Memory = unknown> {
  readonly entry: Entry;
  /** The extents of `i`, `j` and `k` for a loop kernel; otherwise the teams along x, y and z. */
  readonly range: Dim3;
  /** Undefined for a loop kernel. */
  readonly threads: Dim3 | undefined;
  /** Dynamic team memory, for images that were compiled elsewhere. */
  readonly sharedBytes: number;
  /** All teams must run at once. It is set only for such images, and where the manifest has `cooperativeLaunch`. */
  readonly cooperative?: boolean | undefined;
  /** In the order of `entry.params`. A boolean is 0 or 1; `i64` and `u64` are bigints. */
  readonly args: readonly (number | bigint | ArrayArgument<Memory>)[];
  /** To be called before the launch counts as complete. */
  readonly report: Report;
  /**
   * Set when the program gave one. Once it aborts, the plugin stops this launch as soon as it can, or skips it if it
   * has not begun, and completes it normally: with no fault, no partials, and no effect on other launches. Core then
   * rejects with the reason. A plugin that ignores it lets the launch run to its end.
   */
  readonly signal?: AbortSignal | undefined;
}
