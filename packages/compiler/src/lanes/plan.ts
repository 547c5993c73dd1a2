/** Cuts a launch into chunks. Each is a tile: some columns, along the fastest axis, of some rows. */
import type { Partials } from "@offload-ts/core/plugin";
import type { KernelIR } from "../ir/types.ts";
import { evaluate, numberOf } from "./formula.ts";
import type { LaneKernel, Layout, Plan, Sizes, Target } from "./types.ts";

/**
 * Where the body finds each number. `across` is the tiles in a row of them. An element of the streamed output starts a
 * cache line when its index plus `streamSkew` has none of the bits of `streamMask`, which is 0 if steps are not
 * aligned. The skew is negative if the output goes around the caches.
 */
export const SLOTS = {
  range: 0,
  columns: 3,
  rows: 4,
  width: 5,
  height: 6,
  across: 7,
  streamMask: 8,
  streamSkew: 9,
  args: 10,
} as const;

/** Enough for many threads to share uneven work. Rounding can make up to four times as many. */
const WANTED_CHUNKS = 1024;
/** Less work than this is not worth claiming. */
const MIN_CHUNK_CYCLES = 8000;
/** A launch must have this many of the widest steps before its chunks grow to hold one. */
const MIN_WIDE_STEPS = 16;
/** Rows that share this much work go in tall, narrow tiles, so that what they share stays in the cache. */
const MIN_TALL_ITEM_CYCLES = 8;
/** Vector accesses have 32-bit indices, with room to add constants to them. */
const MAX_VECTOR_ELEMENTS = 2 ** 31 - 2 ** 20;

/** An output this large would push everything else out of the caches, and most of itself. */
const MIN_STREAMED_BYTES = 32 * 2 ** 20;
const MIN_STREAMED_COLUMNS = 512;
/** Aligning leaves a few masked steps at the ends of a run. */
const MIN_ALIGNED_STEPS = 32;
const LINE_BYTES = 64;

const PARTIALS = { i32: Int32Array, i64: BigInt64Array, f32: Float32Array, f64: Float64Array } as const;

function roundUp(amount: number, unit: number): number {
  return Math.ceil(amount / unit) * unit;
}

export function layoutOf(ir: Pick<KernelIR, "threads" | "rank">, target: Target, { range, args }: Sizes): Layout {
  if (args.some((arg) => typeof arg === "object" && arg.length > MAX_VECTOR_ELEMENTS)) return "scalar";
  if (ir.threads || ir.rank === 1) return "rows";
  const columns = range[ir.rank - 1]!;
  const items = range[0] * range[1] * range[2];
  const lanes = target.vectorBytes / 4;
  return columns < lanes && items >= 4 * lanes && items <= MAX_VECTOR_ELEMENTS ? "flat" : "rows";
}

/** Without `addressOf`, which gives the address of a parameter's array, nothing is aligned or streamed. */
export function planLaunch(
  { schedule }: Pick<LaneKernel, "schedule">,
  launch: Sizes,
  addressOf?: (param: number) => number,
): Plan {
  const { range } = launch;
  const items = range[0] * range[1] * range[2];
  const columns = schedule.layout === "flat" ? items : range[schedule.axes.at(-1)!];
  const rows = items / columns;
  const cost = evaluate(schedule.cost, launch);
  const wanted = Math.max(items / WANTED_CHUNKS, schedule.bounded ? MIN_CHUNK_CYCLES / cost : 1);
  const { rowsAtOnce } = schedule;
  const step = items >= MIN_WIDE_STEPS * schedule.wide * rowsAtOnce ? schedule.wide : schedule.narrow;
  const heightFor = (width: number): number => Math.min(rows, roundUp(wanted / width, rowsAtOnce));
  const isTall = rowsAtOnce > 1 && (schedule.runsDown || cost >= MIN_TALL_ITEM_CYCLES);
  const leastHeight = isTall ? heightFor(step) : Math.min(rows, rowsAtOnce);
  const width = Math.min(columns, roundUp(wanted / leastHeight, step));
  const height = heightFor(width);
  const across = Math.ceil(columns / width);
  const slots = [range[0], range[1], range[2], columns, rows, width, height, across, 0, 0];
  const { param = 0, elementBytes = 0 } = schedule.streamed ?? {};
  const written = elementBytes && Math.min(items, numberOf(launch.args[param]!)) * elementBytes;
  const streams = written >= MIN_STREAMED_BYTES && columns >= MIN_STREAMED_COLUMNS;
  if (addressOf && written && (streams || width >= MIN_ALIGNED_STEPS * schedule.wide)) {
    slots[SLOTS.streamMask] = LINE_BYTES / elementBytes - 1;
    slots[SLOTS.streamSkew] = ((addressOf(param) % LINE_BYTES) - (streams ? LINE_BYTES : 0)) / elementBytes;
  }
  for (const arg of launch.args) slots.push(numberOf(arg));
  // A step costs the same however few of its lanes have work.
  const paidFor = rows * Math.ceil(columns / schedule.narrow) * schedule.narrow;
  const cycles = schedule.bounded ? paidFor * cost : Number.POSITIVE_INFINITY;
  return { chunks: across * Math.ceil(rows / height), slots, cycles };
}

/** Room for a launch's partial results. */
export function newPartials(kernel: Pick<LaneKernel, "partials">, chunks: number): Partials[] {
  return kernel.partials.map((type) => new PARTIALS[type](chunks));
}
