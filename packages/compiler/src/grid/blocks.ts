/**
 * Register blocking: a thread runs a block of work items along two axes, jammed, so that what a row or a column of them
 * shares is loaded once. The body is first written for one item of the tile, whose place in it is the input `thread`, and
 * is then jammed over that input.
 */
import { differingIn, Uniformity } from "../analysis/uniformity.ts";
import type { Builder } from "../ir/builder.ts";
import { constant } from "../ir/fold.ts";
import type { Body, Input, KernelIR, Value } from "../ir/types.ts";
import { emitJammed, partition } from "../passes/jam.ts";
import type { Blocks } from "../schedule/types.ts";
import type { TileLayout } from "./plan.ts";
import type { Item } from "./staging.ts";
import { type Point, Tiles } from "./tiles.ts";

type Side = 0 | 1;

/** A thread's items lie in runs of this many neighbours, which one wide access reaches. */
const RUN = 4;
const SIDES = [0, 1] as const;

/** The place in the tile of an item, and that of the first item of its run. */
const placeInput = (side: Side): Input => ({ what: "thread", axis: side });
const runInput = (side: Side): Input => ({ what: "team", axis: side });

/** Whether the body can be jammed along both axes. */
export function canBlock({ body }: KernelIR, { axes }: Blocks): boolean {
  const along = (axis: number): Uniformity =>
    new Uniformity(
      body,
      differingIn((input) => input.what === "index" && input.axis === axis),
    );
  return axes.every((axis) => partition(body, along(axis)) !== undefined);
}

/** The logarithms of a tile's sides, from the fastest axis on. */
export function shiftsOf(rank: number, { axes, threads, items }: Blocks): number[] {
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

/** A rewrite of the body that has barriers, and so must itself keep items outside the range from having any effect. */
export interface Cooperative {
  /** The most neighbouring items that a thread should have. */
  readonly run: number;
  emit(item: Item): void;
}

export function emitBlocks(
  b: Builder,
  ir: KernelIR,
  layout: TileLayout,
  schedule: Blocks,
  cooperative: Cooperative | undefined,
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

  tiles.forEach((origin) => {
    const pointAt = (placeOn: (side: Side) => Value): Point =>
      origin.map((first, axis) =>
        axes.includes(axis as 0) ? b.op("add", first, placeOn(axes.indexOf(axis as 0) as Side)) : first,
      );
    const ownPoint = (): Point => pointAt((side) => b.input(placeInput(side), "u32"));
    if (cooperative) {
      const ofOneItem = b.collect(() => {
        // Where an extent is a multiple of the run, a run is in range as a whole.
        const isInside = tiles.contains(
          pointAt((side) => b.input(aligned[side] ? runInput(side) : placeInput(side), "u32")),
        );
        cooperative.emit({
          tiles,
          origin,
          thread,
          point: ownPoint(),
          place: (side) => b.input(placeInput(side), "u32"),
          isInside,
        });
      });
      emitBlock(ofOneItem);
      if (layout.reduces) b.barrier();
      return;
    }
    const inTurn = (): void =>
      b.for(
        [0, items[0] * items[1]],
        (item) => {
          const point = pointAt((side) => placeOfItem(side, b.op(side === 0 ? "rem" : "div", item, items[0])));
          b.if(tiles.contains(point), () => tiles.runItem(point, ir.body));
        },
        { maxTrips: items[0] * items[1] },
      );
    const last = pointAt((side) => placeOfItem(side, constant("u32", items[side] - 1)));
    b.if(tiles.contains(last), () => emitBlock(b.collect(() => tiles.runItem(ownPoint(), ir.body))), inTurn);
  });
}
