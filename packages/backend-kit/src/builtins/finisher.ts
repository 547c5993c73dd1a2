/** The kernel that folds a reduction's partial results, and stores the total. */
import type { Reduction } from "@offload-ts/compiler/ir";
import { elementBytes, type Launch, OffloadError, type Span, type Total } from "@offload-ts/core/plugin";
import { arrayOf, type Builtin, builtin, launchOf } from "./cache.ts";

/** A run of this many partial results is folded from the left, as on the host. */
export const LEAF_LENGTH = 8;
/** Their totals fill half of the team memory that every device has. */
export const MAX_LEAVES = 1024;
/** The size of team that every GPU has. */
export const FINISHERS_ON_GPU = 128;

const STORED_TYPES = ["f32", "f64", "i32", "u32", "i16", "u16", "i8", "u8", "u8c"];

/** For a kernel with these `reductions`, each of `count` partial results. */
export function finisherFor(
  { op, reduction, type }: Total,
  reductions: readonly Reduction["type"][],
  count: number,
  threads: number,
): Builtin {
  if (count > LEAF_LENGTH * MAX_LEAVES || !STORED_TYPES.includes(type)) {
    throw new OffloadError("UNSUPPORTED", `the device cannot fold ${count} partial results into ${type}`);
  }
  const partial = reductions[reduction]!;
  const signature = () =>
    [
      { name: "partials", array: true, type: "u32", access: "read" },
      { name: "total", array: true, type, access: "readwrite" },
      { name: "first", array: false, type: "u32" },
      { name: "count", array: false, type: "u32" },
      { name: "depth", array: false, type: "u32" },
    ] as const;
  return builtin(`finish ${op} of ${partial} as ${type} by ${threads}`, signature, [threads, 1, 1], async (outline) =>
    (await import("./kernels.ts")).finisherIr(outline, op, partial, type),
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
