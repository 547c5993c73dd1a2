import type { Phases } from "@offload-ts/core/internal";
import type { Program } from "@offload-ts/core/plugin";
import type { KernelIR } from "../ir/types.ts";

/** A function that the compiler's thread can run. Its arguments and its result are plain data. */
export interface Job<Args extends unknown[] = never, Result = unknown> {
  readonly name: string;
  readonly run: (...args: Args) => Result;
  /** The module that registers it. Undefined where the thread cannot, or must not, import that. */
  url: string | undefined;
}

/** Runs a job, during a turn on the compiler's thread. */
export type Call = <Args extends unknown[], Result>(job: Job<Args, Result>, ...args: Args) => Promise<Result>;

/** Its options and its code are plain data. */
export type Emitter<Options extends unknown[], Code> = (ir: KernelIR, ...options: Options) => Phases<Code>;

/** Runs an emitter on the compiler's thread, where an abort stops it; or else between turns of the event loop. */
export type Generate<Options extends unknown[], Code> = (
  signal: AbortSignal | undefined,
  program: Program,
  ...options: Options
) => Promise<Code>;
