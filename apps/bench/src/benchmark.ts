import type { Kernel } from "offload-ts";

export type NumberArray = Float32Array | Float64Array | Int32Array | Uint32Array | Uint8Array;
export type Args = Record<string, number | NumberArray>;

/** What a run leaves: the arrays that it wrote, and the value of its reduction. */
export interface Outcome<A extends Args = Args> {
  readonly args: A;
  readonly result: number | undefined;
}

export interface Problem<A extends Args = Args> {
  readonly range: number | [number, number] | [number, number, number];
  readonly args: A;
  /** What one run does, in units of which the rate is given for each second, such as 0.8 "GB". */
  readonly work: { readonly amount: number; readonly unit: string };
}

/**
 * One kernel, with twins of the same name in `peers/`. Both twins take the range's extents as `int`s and then the
 * parameters, in order. For a kernel that reduces they take one more, a `float *` for the result.
 */
export interface Benchmark<A extends Args = Args> {
  readonly name: string;
  /** The kernel's parameters. */
  readonly params: Readonly<Record<keyof A, string>>;
  readonly kernel: Kernel;
  readonly reduces?: boolean;
  /** The arrays that a run overwrites, whatever they held. */
  readonly outputs: readonly (keyof A & string)[];
  /** On random data. `small` is for checking that everything works. */
  problem(small: boolean): Problem<A>;
  /** The same loop in plain JavaScript. Its outcome is the reference for all others. */
  javascript(problem: Problem<A>): number | undefined;
  /** What is wrong with an outcome, if anything is. */
  check(actual: Outcome<A>, expected: Outcome<A>): string | undefined;
}
