/** The kernel that folds a reduction's partial results, and stores the total. */
import type { Reduction } from "@offload-ts/compiler/ir";
import { isBigIntType } from "@offload-ts/core/internal";
import { elementBytes, type Launch, OffloadError, type Span, type Total } from "@offload-ts/core/plugin";
import { arrayOf, type Builtin, builtin, launchOf } from "./cache.ts";

/** A run of this many partial results is folded from the left, as on the host. */
export const LEAF_LENGTH = 8;

export interface FinisherShape {
  /** A power of two. */
  readonly threads: number;
  /** A run's loads are all issued at once. That repeats the arithmetic, which is slow to compile where f64 is emulated. */
  readonly unrolls: boolean;
  /** How many neighbouring threads can exchange values by shuffles; none if it is left out. */
  readonly shuffleWidth?: number;
}

/** For a kernel with these `reductions`. */
export function finisherFor(
  { op, reduction, type }: Total,
  reductions: readonly Reduction["type"][],
  shape: FinisherShape,
): Builtin {
  if (isBigIntType(type)) throw new OffloadError("UNSUPPORTED", "only the host folds BigInts");
  const { threads, unrolls, shuffleWidth = 1 } = shape;
  const partial = reductions[reduction]!;
  const signature = () =>
    [
      { name: "partials", array: true, type: "u32", access: "read" },
      { name: "total", array: true, type, access: "readwrite" },
      { name: "first", array: false, type: "u32" },
      { name: "count", array: false, type: "u32" },
      { name: "depth", array: false, type: "u32" },
    ] as const;
  return builtin(
    `finish ${op} of ${partial} as ${type} by ${threads}${unrolls ? ", unrolled" : ""}, ${shuffleWidth} wide`,
    signature,
    [threads, 1, 1],
    async (outline) => (await import("./kernels.ts")).finisherIr(outline, op, partial, type, shape),
  );
}

/** The launch's partial results start at word `first` of `partials`, as `readPartials` has them. */
export function finishingLaunch<Memory>(
  finisher: Builtin,
  { reduction, to, type }: Total<Memory>,
  partials: Span<Memory>,
  first: number,
  count: number,
): Launch<Memory> {
  const depth = 32 - Math.clz32(Math.ceil(count / LEAF_LENGTH) - 1);
  const args = [arrayOf(partials, 4), arrayOf(to, elementBytes(type)), first + 2 * count * reduction, count, depth];
  return launchOf(finisher, 1, args);
}
