import type { Extents, Kernel, LoopRange, Params, TeamRange } from "@offload-ts/core/internal";
import type { BodyArguments, Combining, Contribution, LoopItem, Reduce, Reduced, TeamItem } from "./body-types.ts";
import { define } from "./define.ts";
import { settingsOf } from "./definition.ts";
import type { Uses } from "./outer/uses.ts";

export interface KernelOptions<R = Reduce | undefined, Threads extends Extents | undefined = Extents | undefined> {
  /** For errors and traces. By default the body's name, else the place of definition. */
  readonly name?: string;
  /** The outer functions and values that the body names, as in `() => [f, G]`. Each launch sees them as they are. */
  readonly uses?: Uses;
  /** Combines what the work items return; the launch resolves to the result. */
  readonly reduce?: R;
  /** Makes it a team kernel, with that many threads in a team. */
  readonly threads?: Threads;
  /** The type that fractions round to. By default `f64` if any parameter is, else `f32`. */
  readonly real?: "f32" | "f64";
  /** With `"strict"`, nothing is fused or regrouped: each operation rounds as it is written. */
  readonly arithmetic?: "strict" | "relaxed";
  /** Drops the bounds, overflow and race checks, and memory safety with them. No update is made atomic. */
  readonly unchecked?: boolean;
}

/**
 * Makes a kernel of a plain function. The function is read from its text, and compiled when it is first launched.
 *
 * @example
 * const saxpy = kernel({ a: "f32", x: "f32[]", y: "f32[]" }, ({ a, x, y }, { i }) => {
 *   y[i]! += a * x[i]!;
 * });
 * await device.run(saxpy, y.length, { a: 2, x, y });
 */
export function kernel<
  const P extends Params,
  const R extends Reduce | undefined = undefined,
  Value = unknown,
  Values = unknown,
>(
  params: P,
  body: (args: BodyArguments<P>, item: TeamItem) => NoInfer<Contribution<R>>,
  options: KernelOptions<R | Combining<Value, Values>, Extents> & { readonly threads: Extents },
): Kernel<P, TeamRange, Reduced<R>>;
export function kernel<
  const P extends Params,
  const R extends Reduce | undefined = undefined,
  Value = unknown,
  Values = unknown,
>(
  params: P,
  body: (args: BodyArguments<P>, item: LoopItem) => NoInfer<Contribution<R>>,
  options?: KernelOptions<R | Combining<Value, Values>, undefined>,
): Kernel<P, LoopRange, Reduced<R>>;
export function kernel(params: unknown, body: unknown, options: unknown = {}): Kernel<Params> {
  return define(settingsOf(params, body, options, new Error().stack));
}
