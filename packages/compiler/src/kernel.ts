import {
  DEFINITION,
  type Extents,
  type FunctionKernel,
  type Kernel,
  type LoopRange,
  type Params,
  type TeamRange,
} from "@offload-ts/core/internal";
import { OffloadError } from "@offload-ts/core/plugin";
import { variantsOf } from "./ahead-of-time.ts";
import type { BodyArguments, Contribution, LoopItem, Reduced, TeamItem } from "./body-types.ts";
import { type Settings, settingsOf } from "./definition.ts";
import { codeFrame, Problem } from "./diagnostics.ts";
import { Session } from "./frontend/context.ts";
import { lowerKernel } from "./frontend/lower.ts";
import type { Uses } from "./frontend/uses.ts";
import type { Narrowed } from "./ranges/narrow.ts";
import type { Reduce } from "./reductions.ts";
import { specialiser } from "./variants.ts";

export interface KernelOptions<
  R extends Reduce | undefined = Reduce | undefined,
  Threads extends Extents | undefined = Extents | undefined,
> {
  /** For errors and traces. By default the body's name, else the place of definition. */
  readonly name?: string;
  /** The outer functions and constants that the body names, as in `() => [f, G]`. They are read once, at first use. */
  readonly uses?: Uses;
  /** Combines what the work items return; the launch resolves to the result. */
  readonly reduce?: R;
  /** Makes it a team kernel, with that many threads in a team. */
  readonly threads?: Threads;
  /** The type of all fractional arithmetic. By default `f64` if any parameter is, else `f32`. */
  readonly real?: "f32" | "f64";
  /** Drops the bounds and overflow checks, and memory safety with them. */
  readonly unchecked?: boolean;
}

/** Reads the body once. A body outside the language gives a function that throws each time. */
function compile(settings: Settings): () => Narrowed {
  const session = new Session(settings.real, settings.checked);
  try {
    const wide = lowerKernel(session, settings);
    return () => wide;
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    const { name, place } = settings;
    const message = `Kernel "${name}"${place && place !== name ? ` (${place})` : ""}: ${error.message}${codeFrame(session.sources, error.at)}`;
    return () => {
      throw new OffloadError("COMPILE", message);
    };
  }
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
export function kernel<const P extends Params, const R extends Reduce | undefined = undefined>(
  params: P,
  body: (args: BodyArguments<P>, item: TeamItem) => NoInfer<Contribution<R>>,
  options: KernelOptions<R, Extents> & { readonly threads: Extents },
): Kernel<P, TeamRange, Reduced<R>>;
export function kernel<const P extends Params, const R extends Reduce | undefined = undefined>(
  params: P,
  body: (args: BodyArguments<P>, item: LoopItem) => NoInfer<Contribution<R>>,
  options?: KernelOptions<R, undefined>,
): Kernel<P, LoopRange, Reduced<R>>;
export function kernel(params: unknown, body: unknown, options: unknown = {}): Kernel<Params> {
  const settings = settingsOf(params, body, options, new Error().stack);
  let read: (() => Narrowed) | undefined;
  const wide = (): Narrowed => {
    read ??= compile(settings);
    return read();
  };
  let specialise: FunctionKernel["specialise"] | undefined;
  const definition: FunctionKernel = {
    kind: "function",
    name: settings.name,
    params: settings.params,
    threads: settings.threads,
    specialise(facts) {
      specialise ??= specialiser(wide(), settings.checked);
      return specialise(facts);
    },
    variants: () => variantsOf(wide(), settings.checked),
  };
  return Object.freeze({ name: settings.name, [DEFINITION]: definition });
}
