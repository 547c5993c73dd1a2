import type { Kernel } from "offload-ts";

export type NumberArray = Float32Array | Float64Array | Int32Array | Uint32Array | Uint16Array | Uint8Array;
export type Args = Record<string, number | NumberArray>;

export type Kind = "cpu" | "gpu";

/** `small` is for checking that everything works. A problem that fills a GPU may take a CPU minutes. */
export type Size = "small" | Kind;

/** What the outputs hold before a contestant starts. */
export const POISON = -12345;

/** What a contestant leaves: the arrays that it wrote, and the value of its reduction. */
export interface Outcome<A extends Args = Args> {
  readonly args: A;
  readonly result: number | undefined;
  /** How many times it ran. */
  readonly runs: number;
}

/** What is wrong with an outcome, if anything is. */
export type Check<A extends Args = Args> = (outcome: Outcome<A>) => string | undefined;

export interface Problem<A extends Args = Args> {
  readonly range: number | [number, number] | [number, number, number] | { teams: [number, number] };
  readonly args: A;
  /** The least that one run can do: the bytes that it moves to and from memory, and its real operations. */
  readonly bytes: number;
  readonly flops: number;
}

/**
 * One kernel, with twins in `peers/` whose functions have its name, with `_` for `-`. Both twins take the range's
 * extents as `int`s and then the parameters, in order. For a kernel that reduces they take one more, a `float *` for
 * the result.
 */
export interface Benchmark<A extends Args = Args> {
  readonly name: string;
  /** The benchmark whose twins it shares, where only the data differ. */
  readonly twin?: string;
  /** It runs on every kind of device unless this names one. */
  readonly onlyOn?: Kind;
  /** The kernel's parameters. */
  readonly params: Readonly<Record<keyof A, string>>;
  readonly kernel: Kernel;
  readonly reduces?: boolean;
  /** The arrays that a run writes. */
  readonly outputs: readonly (keyof A & string)[];
  /** Which of the machine's limits it meets first. */
  readonly boundBy: "memory" | "arithmetic";
  /** On random data. With `odd`, a full size is near the usual one, but no extent of it is even. */
  problem(size: Size, odd: boolean): Problem<A>;
  /** The same loop in plain JavaScript. */
  javascript(args: A): number | undefined;
  /** Works out the right answer, once, for all contestants. */
  checker(args: A): Check<A>;
}
