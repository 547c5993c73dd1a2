/**
 * Tensorisation: runs a loop that sums products of halves on matrix units. Each subgroup keeps the sums of a block of work
 * items as fragments, spread over its threads' registers. The loop is software pipelined twice: stages are fetched into
 * team memory several ahead, and fragments are loaded from there one step ahead. The sums then go through team memory to
 * the rest of the body, so that has few copies, and neighbouring threads store neighbours.
 *
 * Every shape of tile adds the same 16 trips at a time in the same order, so all give the same bits.
 */
import type { Product } from "../analysis/products.ts";
import { GPU } from "../costs.ts";
import type { Builder } from "../ir/builder.ts";
import { Cloner } from "../ir/cloner.ts";
import { constant } from "../ir/fold.ts";
import { SUBGROUP_SIZE } from "../ir/teams.ts";
import type { KernelIR, LocalArray, Value, Variable } from "../ir/types.ts";
import { mapArgs } from "../ir/walk.ts";
import { tripsOf } from "../passes/unroll.ts";
import type { FragmentShape, Fragments } from "../schedule/types.ts";
import type { Side } from "./blocks.ts";
import { type Layout, Operand, sideOf, stageWords, type Tile } from "./fragment-operands.ts";
import type { TileLayout } from "./plan.ts";
import { type Point, Tiles } from "./tiles.ts";

/** One `multiplyMatrices` makes 16 trips for 16 rows of 8 items, of which each thread has four. */
const [STEP, ROWS, COLUMNS, SUMS] = [16, 16, 8, 4];
/** Zeros pad the trips to a multiple of this, whatever the depth, since even adding those can change the sign of a zero. */
const PADDED_TRIPS = 64;
/** Between the rows of a tile's sums, so that those of a fragment lie in different banks. */
const PADDING = 8;
/** The neighbouring items that a thread finishes together. */
const RUN = 4;

const ZERO = constant("f32", 0);

export function threadsOf({ subgroups }: FragmentShape): number {
  return subgroups[0] * subgroups[1] * SUBGROUP_SIZE;
}

function wordsOf(shape: FragmentShape): number {
  return Math.max(shape.stages * stageWords(shape), (sideOf(shape, 0) + PADDING) * sideOf(shape, 1));
}

/**
 * The schedule's shape, or else the first after it that fits team memory. Totals of blocks, and operands that go through
 * registers, leave room for fewer sums.
 */
export function fitFragments({ shape, isLong }: Fragments, layouts: readonly Layout[], bytes: number): FragmentShape {
  const { shapes, maxCrowdedSums, crowdedDepth } = GPU.fragments;
  const isWide = layouts.every((layout) => layout.isWide);
  const areaOf = (each: FragmentShape): number => sideOf(each, 0) * sideOf(each, 1);
  const candidates = [shape, ...shapes.filter((each) => areaOf(each) <= areaOf(shape))]
    .filter((each) => (isWide && !isLong) || areaOf(each) / threadsOf(each) <= maxCrowdedSums)
    .map((each) => (isWide ? each : { ...each, depth: crowdedDepth, stages: 2 }));
  return candidates.find((each) => 4 * wordsOf(each) <= bytes) ?? shapes.at(-1)!;
}

/** The place in the tile of the first item of this thread's subgroup. */
function firstOf(b: Builder, { thread, shape: { subgroups, items } }: Tile, side: Side): Value {
  const subgroup = b.op("div", thread, SUBGROUP_SIZE);
  return b.op("mul", b.op(side === 0 ? "rem" : "div", subgroup, subgroups[0]), items[side]);
}

function awaitCopies(b: Builder, pending: number): void {
  b.emit({ kind: "awaitCopies", pending, args: [], results: [], at: b.at });
}

/** Emits the loop, and gives this thread's sums: fragment by fragment, row by row. */
function emitLoop(b: Builder, tile: Tile, layouts: readonly Layout[], isLong: boolean): Value[] {
  const { product, shape, trips } = tile;
  const { items, depth, stages } = shape;
  const operands = ([0, 1] as const).map((side) => new Operand(b, tile, side, layouts[side]!));
  const shares = operands.flatMap((operand) => operand.shares());
  const variablesFor = (values: readonly Value[]): Variable[] => values.map(({ type }) => b.variable(type));
  const get = (variables: readonly Variable[]): Value[] => variables.map((variable) => b.get(variable));
  const set = (variables: readonly Variable[], values: readonly Value[]): void => {
    for (const [at, variable] of variables.entries()) b.set(variable, values[at]!);
  };
  const bufferOf = (slot: Value): Value => b.op("mul", slot, stageWords(shape));

  /** The words of the columns' fragments for one step, two each, and then those of the rows', four each. */
  function loadFragments(buffer: Value, step: number): Value[] {
    return ([0, 1] as const).flatMap((side) =>
      Array.from({ length: items[side] / ROWS }, (_, at) =>
        operands[side]!.load(buffer, firstOf(b, tile, side), at * ROWS, step * STEP),
      ).flat(),
    );
  }

  function multiply(words: readonly Value[], sums: readonly Value[]): Value[] {
    const across = items[0] / COLUMNS;
    const [ofColumns, ofRows] = [words.slice(0, 2 * across), words.slice(2 * across)];
    const part = (list: readonly Value[], at: number, length: number): Value[] =>
      list.slice(at * length, (at + 1) * length);
    b.at = product.loop.at;
    return Array.from({ length: sums.length / SUMS }, (_, at) => {
      const args = [
        ...part(ofRows, Math.floor(at / across), 4),
        ...part(ofColumns, at % across, 2),
        ...part(sums, at, SUMS),
      ];
      const results = Array.from({ length: SUMS }, () => b.temp("f32"));
      b.emit({ kind: "multiplyMatrices", element: product.element, args, results, at: b.at });
      return results;
    }).flat();
  }

  const zeros = new Array<Value>((items[0] * items[1]) / SUBGROUP_SIZE).fill(ZERO);
  const [carriedSums, totals] = [variablesFor(zeros), isLong ? variablesFor(zeros) : []];
  const plusTotals = (): Value[] => get(totals).map((total, at) => b.op("add", total, b.get(carriedSums[at]!)));
  set(carriedSums, zeros);
  set(totals, zeros);

  b.if(b.op("ne", trips, 0), () => {
    b.for([0, stages - 1], (stage) => {
      for (const finish of shares.map((start) => start(stage, bufferOf(stage)))) finish();
      awaitCopies(b, stages - 2);
    });
    b.barrier();
    const first = loadFragments(constant("u32", 0), 0);
    const [carriedWords, slot] = [variablesFor(first), b.variable("u32")];
    set(carriedWords, first);
    b.set(slot, constant("u32", 0));

    const padded = b.op("add", b.op("div", b.op("sub", trips, 1), PADDED_TRIPS), 1);
    b.for([0, b.op("mul", padded, PADDED_TRIPS / depth)], (stage) => {
      const own = b.get(slot);
      const earlier = b.select(b.op("eq", own, 0), stages - 1, b.op("sub", own, 1));
      const next = b.select(b.op("eq", own, stages - 1), 0, b.op("add", own, 1));
      const [lastStep, finishes] = [depth / STEP - 1, [] as (() => void)[]];
      let [words, sums] = [get(carriedWords), get(carriedSums)];
      for (let step = 0; step < lastStep; step++) {
        const ahead = loadFragments(bufferOf(own), step + 1);
        // The fetching is dealt among the steps, whose products hide it.
        for (const start of shares.filter((_, at) => Math.floor((at * lastStep) / shares.length) === step))
          finishes.push(start(b.op("add", stage, stages - 1), bufferOf(earlier)));
        [words, sums] = [ahead, multiply(words, sums)];
      }
      for (const finish of finishes) finish();
      awaitCopies(b, stages - 2);
      b.barrier();
      const ahead = loadFragments(bufferOf(next), 0);
      set(carriedSums, multiply(words, sums));
      set(carriedWords, ahead);
      b.set(slot, next);
      if (!isLong) return;
      b.if(b.op("eq", b.op("rem", b.op("add", stage, 1), GPU.fragments.block / depth), 0), () => {
        set(totals, plusTotals());
        set(carriedSums, zeros);
      });
    });
    awaitCopies(b, 0);
    b.barrier();
  });
  return isLong ? plusTotals() : get(carriedSums);
}

/** Leaves the sums in team memory, row by row. */
function storeSums(b: Builder, tile: Tile, sums: readonly Value[]): void {
  const { shape, thread, memory } = tile;
  const [pitch, across] = [sideOf(shape, 0) + PADDING, shape.items[0] / COLUMNS];
  const row = b.op("add", firstOf(b, tile, 1), b.op("div", b.op("rem", thread, SUBGROUP_SIZE), 4));
  const column = b.op("add", firstOf(b, tile, 0), b.op("mul", b.op("rem", thread, 4), 2));
  const first = b.op("add", b.op("mul", row, pitch), column);
  for (let at = 0; at < sums.length; at += 2) {
    const fragment = Math.floor(at / SUMS);
    const down = Math.floor(fragment / across) * ROWS + (at % SUMS === 0 ? 0 : ROWS / 2);
    const pair = sums.slice(at, at + 2).map((sum) => b.bitcast(sum, "u32"));
    b.store(memory, b.op("add", first, down * pitch + (fragment % across) * COLUMNS), ...pair);
  }
  b.barrier();
}

/** Runs each work item with its sum in place of its loop. */
function finishItems(b: Builder, tile: Tile, hasWholeRuns: boolean): void {
  const { product, axes, shape, tiles, origin, thread, threads, memory } = tile;
  const { prologue, epilogue, sum } = product;
  const runsInRow = sideOf(shape, 0) / RUN;
  const rowsInTurn = threads / runsInRow;
  const column = b.op("mul", b.op("rem", thread, runsInRow), RUN);
  const finishRun = (turn: Value): void => {
    const row = b.op("add", b.op("div", thread, runsInRow), b.op("mul", turn, rowsInTurn));
    const first = b.op("add", b.op("mul", row, sideOf(shape, 0) + PADDING), column);
    const items = Array.from({ length: RUN }, (_, at) => {
      const places = [b.op("add", column, at), row];
      const point: Point = origin.map((start, axis) => b.op("add", start, places[axes.indexOf(axis as 0)] ?? 0));
      return { point, total: b.bitcast(b.load(memory, b.op("add", first, at)), "f32") };
    });
    const finish = ({ point, total }: (typeof items)[number]): void =>
      tiles.runItem(point, [...prologue, ...b.collect(() => b.set(sum, b.op("add", b.get(sum), total))), ...epilogue]);
    if (hasWholeRuns) b.if(tiles.contains(items[0]!.point), () => items.forEach(finish));
    else for (const item of items) b.if(tiles.contains(item.point), () => finish(item));
  };
  const turns = sideOf(shape, 1) / rowsInTurn;
  b.for([0, turns], finishRun, { maxTrips: turns });
}

export function emitFragments(
  b: Builder,
  ir: KernelIR,
  layout: TileLayout,
  { axes, shape, isLong, hasWholeSides }: Fragments,
  product: Product,
  layouts: readonly Layout[],
): void {
  const tiles = new Tiles(b, ir, layout);
  const memory: LocalArray = { id: b.id(), name: "operands", space: "team", element: "u32", length: wordsOf(shape) };
  const thread = b.input({ what: "thread", axis: 0 }, "u32");
  tiles.forEach((origin) => {
    const ofFirst = new Cloner(b, { input: tiles.inputsAt(origin), renames: () => true });
    ofFirst.body(product.prologue);
    const loop = mapArgs(product.loop, (arg) => ofFirst.value(arg)) as Product["loop"];
    const trips = b.convert(tripsOf(b, loop), "u32");
    const tile = { product, axes, shape, tiles, origin, trips, thread, threads: threadsOf(shape), memory };
    storeSums(b, tile, emitLoop(b, tile, layouts, isLong));
    finishItems(b, tile, hasWholeSides[0]);
    // The next tile fills the same memory.
    if (layout.reduces) b.barrier();
  });
}
