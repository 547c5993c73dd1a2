/** What a backend's `tools` entry gives the command line. It needs no device. */
import type { Awaitable, Host } from "../abi/plugin.ts";
import type { Variant } from "../abi/program.ts";
import type { BundledImage } from "./contents.ts";

/** One variant's code for one target. */
export interface Generated {
  /** For people to read; undefined where the code is binary from the start. */
  readonly text: string | undefined;
  build(host: Pick<Host, "cacheDir" | "debug">): Awaitable<BundledImage>;
}

/** Throws `UNSUPPORTED` for a kernel that the target cannot run. */
export type Generate = (variant: Variant) => Generated;

/** A kernel in an image. A figure that the image does not hold is undefined. */
export interface EntrySummary {
  readonly name: string;
  readonly params: readonly string[];
  readonly maxThreads?: number | undefined;
  readonly teamMemoryBytes?: number | undefined;
  readonly privateBytes?: number | undefined;
  readonly registers?: number | undefined;
  readonly scalarRegisters?: number | undefined;
}

export interface ImageSummary {
  readonly entries: readonly EntrySummary[];
  readonly variables: readonly string[];
}
