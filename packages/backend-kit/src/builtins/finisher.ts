/** The kernel that folds a reduction's partial results, and stores the total. */
import type { Reduction } from "@offload-ts/compiler/ir";
import { isBigIntType } from "@offload-ts/core/internal";
import {
  type ElementType,
  elementBytes,
  type Launch,
  OffloadError,
  type Span,
  type Total,
} from "@offload-ts/core/plugin";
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

/** The partial results of one launch. The list of reduction `r` starts `8 * count * r` bytes in. */
export interface PartialLists {
  readonly types: readonly Reduction["type"][];
  readonly count: number;
}

/** Lists with no more runs than a subgroup has threads get a kernel with no loop and no barrier, which is quicker. */
export function finisherFor(
  { op, reduction, type }: Total,
  { types, count }: PartialLists,
  target: FinisherShape,
): Builtin {
  if (isBigIntType(type)) throw new OffloadError("UNSUPPORTED", "only the host folds BigInts");
  const { unrolls, shuffleWidth = 1 } = target;
  const isShort = shuffleWidth > 1 && count <= LEAF_LENGTH * shuffleWidth;
  const threads = isShort ? shuffleWidth : target.threads;
  const shape = { threads, unrolls, shuffleWidth, isShort };
  const partial = types[reduction]!;
  const signature = () =>
    [
      { name: "partials", array: true, type: partial, access: "read" },
      { name: "total", array: true, type, access: "readwrite" },
      { name: "first", array: false, type: "u32" },
      { name: "count", array: false, type: "u32" },
      { name: "depth", array: false, type: "u32" },
    ] as const;
  return builtin(
    `finish ${op} of ${partial} as ${type} by ${threads}${unrolls ? ", unrolled" : ""}, ${shuffleWidth} wide${isShort ? ", short" : ""}`,
    signature,
    [threads, 1, 1],
    async (outline) => (await import("./kernels.ts")).finisherIr(outline, op, partial, type, shape),
  );
}

/** The launch's partial results start at word `first` of `partials`, which is even. */
export function finishingLaunch<Memory>(
  finisher: Builtin,
  { reduction, to, type }: Total<Memory>,
  partials: Span<Memory>,
  first: number,
  count: number,
): Launch<Memory> {
  const depth = 32 - Math.clz32(Math.ceil(count / LEAF_LENGTH) - 1);
  const bytes = elementBytes(finisher.entry.params[0]!.type as ElementType);
  const start = (4 * first + 8 * count * reduction) / bytes;
  const args = [arrayOf(partials, bytes), arrayOf(to, elementBytes(type)), start, count, depth];
  return launchOf(finisher, 1, args);
}
