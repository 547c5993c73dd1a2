/** Cuts a launch into chunks. Each is a tile: some columns, along the fastest axis, of some rows. */
import type { Partials } from "@offload-ts/core/plugin";
import type { Input, KernelIR } from "../ir/types.ts";
import type { LaneKernel, Layout, Plan, Sizes, Target } from "./types.ts";

/** Where the body finds each number. `across` is the tiles in a row of them. */
export const SLOTS = { range: 0, columns: 3, rows: 4, width: 5, height: 6, across: 7, args: 8 } as const;

/** Enough for many threads to share uneven work. Rounding can make up to four times as many. */
const WANTED_CHUNKS = 1024;
/** Less work than this is not worth claiming. */
const MIN_CHUNK_CYCLES = 8000;
/** A launch must have this many of the widest steps before its chunks grow to hold one. */
const MIN_WIDE_STEPS = 32;
/** Vector accesses have 32-bit indices. */
const MAX_VECTOR_ELEMENTS = 2 ** 31 - 1;

const PARTIALS = { i32: Int32Array, i64: BigInt64Array, f32: Float32Array, f64: Float64Array } as const;

function numberOf(arg: Sizes["args"][number]): number {
  return typeof arg === "object" ? arg.length : Number(arg);
}

/** How to find an input that is the same for the whole launch; undefined for the others. */
export function valueOfInput(input: Input): ((launch: Sizes) => number) | undefined {
  if ("param" in input) return (launch) => numberOf(launch.args[input.param]!);
  return input.what === "extent" ? (launch) => launch.range[input.axis] : undefined;
}

export function layoutOf(ir: KernelIR, target: Target, { range, args }: Sizes): Layout {
  if (args.some((arg) => typeof arg === "object" && arg.length > MAX_VECTOR_ELEMENTS)) return "scalar";
  if (ir.threads || ir.rank === 1) return "rows";
  const columns = range[ir.rank - 1]!;
  const items = range[0] * range[1] * range[2];
  const lanes = target.vectorBytes / 4;
  return columns < lanes && items >= 4 * lanes && items <= MAX_VECTOR_ELEMENTS ? "flat" : "rows";
}

export function planLaunch({ schedule }: LaneKernel, launch: Sizes): Plan {
  const { range } = launch;
  const items = range[0] * range[1] * range[2];
  const columns = schedule.layout === "flat" ? items : range[schedule.axes.at(-1)!];
  const rows = items / columns;
  const cost = schedule.cost(launch);
  const wanted = Math.max(items / WANTED_CHUNKS, schedule.bounded ? MIN_CHUNK_CYCLES / cost : 1);
  const step = items >= MIN_WIDE_STEPS * schedule.wide ? schedule.wide : schedule.narrow;
  const width = Math.min(columns, Math.ceil(wanted / step) * step);
  const height = Math.min(rows, Math.ceil(wanted / width));
  const across = Math.ceil(columns / width);
  const slots = [range[0], range[1], range[2], columns, rows, width, height, across];
  for (const arg of launch.args) slots.push(numberOf(arg));
  // A step costs the same however few of its lanes have work.
  const paidFor = rows * Math.ceil(columns / schedule.narrow) * schedule.narrow;
  const cycles = schedule.bounded ? paidFor * cost : Number.POSITIVE_INFINITY;
  return { chunks: across * Math.ceil(rows / height), slots, cycles };
}

/** Room for a launch's partial results. */
export function newPartials(kernel: LaneKernel, chunks: number): Partials[] {
  return kernel.partials.map((type) => new PARTIALS[type](chunks));
}
