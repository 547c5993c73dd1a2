/**
 * Register blocking: a thread runs a block of work items along two axes, jammed, so that what a row or a column of them
 * shares is loaded once. The body is first written for one item of the tile, whose place in it is the input `thread`, and
 * is then jammed over that input.
 */
import { differingIn, Uniformity } from "../analysis/uniformity.ts";
import { GPU } from "../costs.ts";
import type { Builder } from "../ir/builder.ts";
import { constant } from "../ir/fold.ts";
import type { Body, Input, KernelIR, Value } from "../ir/types.ts";
import { contains, isLoop, sizeOf } from "../ir/walk.ts";
import { emitJammed, partition } from "../passes/jam.ts";
import type { Blocks } from "../schedule/types.ts";
import { allReduce, type Team } from "./all-reduce.ts";
import type { TileLayout } from "./plan.ts";
import { type Point, Tiles } from "./tiles.ts";

export type Side = 0 | 1;

/** Where the one item is that a body is written for. */
export interface Item {
  readonly tiles: Tiles;
  readonly origin: Point;
  readonly point: Point;
  /** Emits its place in the tile. */
  place(side: Side): Value;
  readonly isInside: Value;
  /** The number of the real thread in its team. */
  readonly thread: Value;
}

/** A rewrite of the body that has barriers, and so must itself keep items outside the range from having any effect. */
export interface Cooperative {
  /** The most neighbouring items that a thread should have. */
  readonly run: number;
  emit(item: Item): void;
  /** A tile in which this holds for no item has no use for the rewrite, and runs the `bypass`. */
  readonly guard?: { holds(tiles: Tiles, point: Point): Value; readonly bypass: Body } | undefined;
}

/** A thread's items lie in runs of this many neighbours, which one wide access reaches. */
const RUN = 4;
const SIDES = [0, 1] as const;

/** The place in the tile of an item, and that of the first item of its run. */
const placeInput = (side: Side): Input => ({ what: "thread", axis: side });
const runInput = (side: Side): Input => ({ what: "team", axis: side });

/** Halves a thread's block until the copies of the body are few enough to compile quickly. */
export function fitBlocks({ body }: KernelIR, schedule: Blocks): Blocks {
  const most = Math.max(1, GPU.blocks.maxCopiedStatements / sizeOf(body));
  let [across, down] = schedule.items;
  while (across * down > most) [across, down] = across > down ? [across / 2, down] : [across, down / 2];
  return { ...schedule, items: [across, down] };
}

/** Whether the body can be jammed along both axes. With no team memory, that pays only if the items loop together. */
export function canBlock({ body }: KernelIR, { axes, items }: Blocks, cooperative: Cooperative | undefined): boolean {
  if (!cooperative && items[0] * items[1] > GPU.blocks.maxUnstagedItems) return false;
  return axes.every((axis) => {
    const along = differingIn((input) => input.what === "index" && input.axis === axis);
    const parts = partition(body, new Uniformity(body, along));
    return parts !== undefined && (cooperative !== undefined || !contains(parts.apart, isLoop));
  });
}

/** The logarithms of a tile's sides, from the fastest axis on. */
export function shiftsOf(rank: number, { axes, threads, items }: Pick<Blocks, "axes" | "threads" | "items">): number[] {
  const sideOf = (axis: number): number => axes.indexOf(axis as 0);
  return Array.from({ length: rank }, (_, at) => sideOf(rank - 1 - at)).map((side) =>
    side < 0 ? 0 : Math.log2(threads[side]! * items[side]!),
  );
}

/**
 * A thread's place in its team. Each 32 form a patch of 8 by 4, in which neighbours pair off along both sides: that is the
 * order in which NVIDIA's team memory serves 16-byte loads in the fewest turns.
 */
function placeOf(b: Builder, thread: Value, [across, down]: Blocks["threads"]): [Value, Value] {
  const bits = (from: number, count: number): Value => b.op("and", b.op("shr", thread, from), 2 ** count - 1);
  const [bitsAcross, bitsDown] = [Math.log2(across), Math.log2(down)];
  if (across < 8 || down < 4) return [bits(0, bitsAcross), bits(bitsAcross, bitsDown)];
  const x = b.op("add", bits(1, 3), b.op("mul", bits(5, bitsAcross - 3), 8));
  const inPatch = b.op("add", bits(0, 1), b.op("mul", bits(4, 1), 2));
  return [x, b.op("add", inPatch, b.op("mul", bits(2 + bitsAcross, bitsDown - 2), 4))];
}

export function emitBlocks(
  b: Builder,
  ir: KernelIR,
  layout: TileLayout,
  schedule: Blocks,
  cooperative: Cooperative | undefined,
  team: Team,
): void {
  const { axes, threads, items, aligned } = schedule;
  const tiles = new Tiles(b, ir, layout);
  const thread = b.input({ what: "thread", axis: 0 }, "u32");
  const place = placeOf(b, thread, threads);
  const runs = items.map((count) => Math.min(count, cooperative?.run ?? RUN));
  /** The place of this thread's item of that number. */
  const placeOfItem = (side: Side, item: Value): Value => {
    const run = runs[side]!;
    const first = b.op("mul", b.op("add", b.op("mul", b.op("div", item, run), threads[side]), place[side]), run);
    return b.op("add", first, b.op("rem", item, run));
  };

  function jam(body: Body, over: Input, values: readonly (() => Value)[]): Body {
    const isIt = (input: Input): boolean =>
      input.what === over.what && "axis" in input && "axis" in over && input.axis === over.axis;
    const uniformity = new Uniformity(body, differingIn(isIt));
    const inputs = values.map((value) => (input: Input) => (isIt(input) ? value() : undefined));
    return b.collect(() => emitJammed(b, { ...ir, body }, { ...partition(body, uniformity)!, uniformity }, inputs));
  }

  /** Neighbours come first, so that their accesses end up side by side. */
  function emitBlock(ofOneItem: Body): void {
    let body = ofOneItem;
    for (const side of SIDES) {
      const inRun = Array.from(
        { length: runs[side]! },
        (_, item) => () => b.op("add", b.input(runInput(side), "u32"), item),
      );
      body = jam(body, placeInput(side), inRun);
    }
    for (const side of SIDES) {
      const starts = Array.from({ length: items[side] / runs[side]! }, (_, run) =>
        placeOfItem(side, constant("u32", run * runs[side]!)),
      );
      body = jam(
        body,
        runInput(side),
        starts.map((start) => () => start),
      );
    }
    b.block(() => b.emitAll(body));
  }

  const ownPlace = (side: Side): Value => b.input(placeInput(side), "u32");
  const pointAt = (origin: Point, placeOn: (side: Side) => Value): Point =>
    origin.map((first, axis) => {
      const side = SIDES.find((each) => axes[each] === axis);
      return side === undefined ? first : b.op("add", first, placeOn(side));
    });

  /** A loop over those of the thread's items that are in range. */
  function forItems(origin: Point, emit: (point: Point) => void): void {
    const visit = (item: Value): void => {
      const point = pointAt(origin, (side) => placeOfItem(side, b.op(side === 0 ? "rem" : "div", item, items[0])));
      b.if(tiles.contains(point), () => emit(point));
    };
    b.for([0, items[0] * items[1]], visit, { maxTrips: items[0] * items[1] });
  }

  function runInTurn(origin: Point, body: Body): void {
    forItems(origin, (point) => tiles.runItem(point, body));
  }

  function runAlone(origin: Point): void {
    const last = pointAt(origin, (side) => placeOfItem(side, constant("u32", items[side] - 1)));
    const jammed = (): void => emitBlock(b.collect(() => tiles.runItem(pointAt(origin, ownPlace), ir.body)));
    b.if(tiles.contains(last), jammed, () => runInTurn(origin, ir.body));
  }

  function runTogether(origin: Point, { emit }: Cooperative): void {
    // Where an extent is a multiple of the run, a run is in range as a whole.
    const tested = (side: Side): Value => (aligned[side] ? b.input(runInput(side), "u32") : ownPlace(side));
    const emitItem = (): void => {
      const isInside = tiles.contains(pointAt(origin, tested));
      emit({ tiles, origin, thread, point: pointAt(origin, ownPlace), place: ownPlace, isInside });
    };
    emitBlock(b.collect(emitItem));
    // The next tile fills the same buffers.
    if (layout.reduces) b.barrier();
  }

  function anyItem(origin: Point, holds: (point: Point) => Value): Value {
    const found = b.variable("u32");
    b.set(found, constant("u32", 0));
    forItems(origin, (point) => b.set(found, b.select(holds(point), 1, b.get(found))));
    return b.op("ne", allReduce(b, "or", b.get(found), threads[0] * threads[1], team), 0);
  }

  tiles.forEach((origin) => {
    const guard = cooperative?.guard;
    const run = (): void => (cooperative ? runTogether(origin, cooperative) : runAlone(origin));
    const isNeeded = guard && anyItem(origin, (point) => guard.holds(tiles, point));
    if (isNeeded) b.if(isNeeded, run, () => runInTurn(origin, guard.bypass));
    else run();
  });
}
