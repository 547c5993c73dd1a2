import type { ElementType } from "../elements.ts";
import type { OffloadError } from "../errors.ts";

export type Dim3 = readonly [number, number, number];

/** `i64` and `u64` are for kernels that were compiled elsewhere. */
export type ScalarType = "f32" | "f64" | "i32" | "u32" | "bool" | "i64" | "u64";

export type Param =
  | { readonly name: string; readonly array: false; readonly type: ScalarType }
  | { readonly name: string; readonly array: true; readonly type: ElementType };

/** What a kernel does with an array. A written array goes in as well as out, since it may be written in part. */
export type Access = "none" | "read" | "readwrite";

/** The most work items along one axis of a loop kernel, and in one launch of any compiled kernel. */
export const MAX_EXTENT = 2 ** 32 - 1;
export const MAX_WORK_ITEMS = 2 ** 36;

/** What is known of one launch before it runs. Lists have one entry for each parameter. */
export interface LaunchFacts {
  /** How many dimensions the launch gave. */
  readonly rank: 1 | 2 | 3;
  /** The extents of `i`, `j` and `k`, or the teams along x, y and z. Missing dimensions are 1. */
  readonly range: Dim3;
  /** A scalar's value (0 or 1 for a boolean), or an array's length. */
  readonly values: readonly number[];
  /**
   * For each array, the lowest parameter whose bytes overlap its own, directly or through other arrays; its own
   * position otherwise. Undefined when no two arrays overlap.
   */
  readonly aliases: readonly number[] | undefined;
  /** Every array starts at a multiple of 16 bytes on the device. */
  readonly aligned: boolean;
}

/** The partial results of one reduction, in an order that is the same on every run. */
export type Partials = Float32Array | Float64Array | Int32Array | BigInt64Array;

/** A kernel specialised for a family of launches. One object serves the whole family, so it is a cache key. */
export interface Program {
  /** Opaque to core. Backends read it as a `KernelIR` of `@offload-ts/compiler/ir`. */
  readonly ir: unknown;
  /** One for each parameter; "none" for scalars. */
  readonly access: readonly Access[];
  readonly usesF64: boolean;
  /** The bytes of the kernel's `shared` arrays. */
  readonly teamMemoryBytes: number;
  /** False when no check and no `throw` is left in it. */
  readonly canFault: boolean;
  /** The error for a fault that the device reported. */
  explainFault(site: number, low: number, high: number, facts: LaunchFacts): OffloadError;
  /** The line for a `console.log` that the device reported. */
  formatLog(site: number, words: ArrayLike<number>): string;
  /**
   * Folds partial results, one list for each reduction of the IR, into what the launch resolves to; no lists at all
   * give the identity. Throws `OVERFLOW`. Undefined for a kernel that does not reduce.
   */
  readonly finish: ((partials: readonly Partials[]) => number | Record<string, number>) | undefined;
  /** True where `finish` might throw. The device cannot see that, so core holds later work back until it knows. */
  readonly finishCanThrow?: boolean;
}

/** What the compiler gives core for a kernel that was written as a function. */
export interface FunctionKernel {
  readonly kind: "function";
  readonly name: string;
  readonly params: readonly Param[];
  /** The size of a team; undefined for a loop kernel. */
  readonly threads: Dim3 | undefined;
  /** Quick when it has seen such a launch. Throws `COMPILE`, on every call, for a body outside the language. */
  specialise(facts: LaunchFacts): Program;
}
