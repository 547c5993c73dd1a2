/** Cuts a launch into chunks. Each is a tile: some columns, along the fastest axis, of some rows. */

import type { Partials } from "@offload-ts/core/plugin";
import { CPU } from "../costs.ts";
import type { KernelIR } from "../ir/types.ts";
import { evaluate, numberOf } from "./formula.ts";
import type { Geometry, LaneKernel, Layout, Plan, Sizes, Target } from "./ir/types.ts";

/**
 * Where the body finds each number. `across` is the tiles in a row of them. An element of the streamed output starts a
 * cache line when its index plus `streamSkew` has none of the bits of `streamMask`, which is 0 if steps are not
 * aligned. The skew is negative if the output goes around the caches. A kernel with phases has no such output. A BigInt has its low word among the `args`; the high
 * words follow the last of those, in the same order.
 */
export const SLOTS = {
  range: 0,
  columns: 3,
  rows: 4,
  width: 5,
  height: 6,
  across: 7,
  phase: 8,
  streamMask: 8,
  streamSkew: 9,
  args: 10,
} as const;

/** Vector accesses have 32-bit indices, with room to add constants to them. */
const MAX_VECTOR_ELEMENTS = 2 ** 31 - 2 ** 20;

const LINE_BYTES = 64;

const PARTIALS = { i32: Int32Array, i64: BigInt64Array, f32: Float32Array, f64: Float64Array } as const;

function roundUp(amount: number, unit: number): number {
  return Math.ceil(amount / unit) * unit;
}

function wordOf(value: bigint, shift: number): number {
  return Number(BigInt.asUintN(32, value >> BigInt(shift)));
}

export function layoutOf(ir: Pick<KernelIR, "threads" | "rank">, target: Target, { range, args }: Sizes): Layout {
  if (args.some((arg) => typeof arg === "object" && arg.length > MAX_VECTOR_ELEMENTS)) return "scalar";
  if (ir.threads || ir.rank === 1) return "rows";
  const columns = range[ir.rank - 1]!;
  const items = range[0] * range[1] * range[2];
  const lanes = target.vectorBytes / 4;
  return columns < lanes && items >= CPU.vectorising.minFlatSteps * lanes && items <= MAX_VECTOR_ELEMENTS
    ? "flat"
    : "rows";
}

function tileOf(geometry: Geometry, columns: number, rows: number, cost: number): [width: number, height: number] {
  const items = columns * rows;
  const wanted = Math.max(items / CPU.chunks.wanted, geometry.bounded ? CPU.chunks.minCycles / cost : 1);
  const { rowsAtOnce } = geometry;
  const step = items >= CPU.chunks.minWideSteps * geometry.wide * rowsAtOnce ? geometry.wide : geometry.narrow;
  const heightFor = (width: number): number => Math.min(rows, roundUp(wanted / width, rowsAtOnce));
  const isTall = rowsAtOnce > 1 && (geometry.runsDown || cost >= CPU.chunks.minTallCycles);
  const leastHeight = isTall ? heightFor(step) : Math.min(rows, rowsAtOnce);
  const width = Math.min(columns, roundUp(wanted / leastHeight, step));
  return [width, heightFor(width)];
}

/** Panels of about equal heights. A chunk is one of them, unless they are cheap, or very many. */
function panelOf(
  { wide, rowsAtOnce }: Geometry,
  columns: number,
  rows: number,
  plane: number,
  cost: number,
): [width: number, height: number] {
  const { wanted, rowsToPay, maxRows, minTallCycles, shortRows } = CPU.panels;
  const steps = Math.ceil(columns / wide);
  const isCheap = cost < minTallCycles;
  const tall = isCheap ? shortRows : Math.min(Math.max((rows * steps) / wanted, rowsToPay), maxRows - rowsAtOnce);
  const height = Math.min(plane, roundUp(plane / Math.ceil(plane / tall), rowsAtOnce));
  const down = Math.ceil(rows / height);
  const across = Math.min(steps, isCheap ? Math.ceil(wanted / down) : CPU.chunks.wanted);
  return [wide * Math.ceil(steps / across), height * Math.ceil((across * down) / CPU.chunks.wanted)];
}

/** Narrow chunks read memory in short runs, so a row gets the fewest that give each thread the same share. */
function widestOf({ wide }: Geometry, columns: number, rows: number, threads: number): [width: number, height: number] {
  const { wanted } = CPU.chunks;
  const across = Math.min(roundUp(columns / CPU.interchange.maxColumns, Math.ceil(threads / rows)), wanted);
  return [roundUp(columns / across, wide), Math.ceil((rows * across) / wanted)];
}

/** Without `addressOf`, which gives the address of a parameter's array, nothing is aligned or streamed. */
export function planLaunch(
  { geometry, partials }: Pick<LaneKernel, "geometry" | "partials">,
  launch: Sizes,
  addressOf?: (param: number) => number,
  threads = 1,
): Plan {
  const { range } = launch;
  const items = range[0] * range[1] * range[2];
  const columns = geometry.layout === "flat" ? items : range[geometry.axes.at(-1)!];
  const rows = items / columns;
  const cost = evaluate(geometry.cost, launch);
  const shapeOfChunk = (): [width: number, height: number] => {
    if (geometry.phases) return [1, 1];
    if (geometry.inPanels) return panelOf(geometry, columns, rows, range[geometry.axes.at(-2)!], cost);
    if (!geometry.isInterchanged) return tileOf(geometry, columns, rows, cost);
    return widestOf(geometry, columns, rows, partials.length > 0 ? CPU.interchange.assumedThreads : threads);
  };
  const [width, height] = shapeOfChunk();
  const across = Math.ceil(columns / width);
  const slots = [range[0], range[1], range[2], columns, rows, width, height, across, launch.phase ?? 0, 0];
  const { param = 0, elementBytes = 0 } = geometry.streamed ?? {};
  const written = elementBytes && Math.min(items, numberOf(launch.args[param]!)) * elementBytes;
  const streams = written >= CPU.streaming.minBytes && columns >= CPU.streaming.minColumns;
  if (addressOf && written && (streams || width >= CPU.streaming.minAlignedSteps * geometry.wide)) {
    slots[SLOTS.streamMask] = LINE_BYTES / elementBytes - 1;
    slots[SLOTS.streamSkew] = ((addressOf(param) % LINE_BYTES) - (streams ? LINE_BYTES : 0)) / elementBytes;
  }
  for (const arg of launch.args) slots.push(typeof arg === "bigint" ? wordOf(arg, 0) : numberOf(arg));
  for (const arg of launch.args) if (typeof arg === "bigint") slots.push(wordOf(arg, 32));
  // A step costs the same however few of its lanes have work.
  const paidFor = rows * Math.ceil(columns / geometry.narrow) * geometry.narrow;
  const cycles = geometry.bounded ? paidFor * cost : Number.POSITIVE_INFINITY;
  return { chunks: across * Math.ceil(rows / height) * (geometry.phases ? CPU.slices.count : 1), slots, cycles };
}

/** Room for a launch's partial results. */
export function newPartials(kernel: Pick<LaneKernel, "partials">, chunks: number): Partials[] {
  return kernel.partials.map((type) => new PARTIALS[type](chunks));
}
