/** A backend's part in `offload compile` and `offload inspect`. None of it needs a device. */
import type { Awaitable, Dim3, Host, Image, Program } from "@offload-ts/core/plugin";

/** A plugin exports this as `tools`, beside its symbols. */
export interface Tools {
  /** The targets in words, for the error that lists them. */
  readonly targets?: string;
  /** Undefined for another backend's target. Throws `ARGUMENT` for one of its own that is malformed. */
  generatorFor(target: string): Generate | undefined;
  /** For an image in one of the manifest's formats. Throws `IMAGE`. */
  summarise?(image: Image): ImageSummary;
}

/** A kernel that is specialised ahead of time for a family of launches. */
export interface Variant {
  /** As in a `Program`. */
  readonly ir: unknown;
  readonly description: Pick<Program, "access" | "usesF64" | "teamMemoryBytes" | "canFault">;
  /** The largest extents and the longest array that it is launched with. */
  readonly launches: { readonly range: Dim3; readonly length: number };
}

/** Throws `UNSUPPORTED` for a kernel that the target cannot run. */
export type Generate = (variant: Variant) => Generated;

/** One variant's code for one target. */
export interface Generated {
  /** For people to read; undefined where the code is binary from the start. */
  readonly text: string | undefined;
  /** The image that `load` gets from the bundle. `signature` is JSON, for whatever else it takes to call the code. */
  build(
    host: Pick<Host, "cacheDir" | "debug">,
  ): Awaitable<Image & { readonly data: string | Uint8Array; readonly signature: object }>;
}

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
