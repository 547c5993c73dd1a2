/** The plain schedule: a thread to each work item, or to a few along the fastest axis. */
import type { Builder } from "../ir/builder.ts";
import { constant } from "../ir/fold.ts";
import type { Body, KernelIR, Statement, Value } from "../ir/types.ts";
import { rewrite } from "../ir/walk.ts";
import { combine, emitJammed } from "../passes/jam.ts";
import type { Coarsening } from "./coarsening.ts";
import type { TileLayout } from "./plan.ts";
import { MISSPECULATION } from "./speculation.ts";
import { type Point, Tiles } from "./tiles.ts";

export function emitItems(b: Builder, ir: KernelIR, layout: TileLayout, coarsening: Coarsening | undefined): void {
  b.nextId = Math.max(b.nextId, coarsening?.ir.nextId ?? 0);
  const tiles = new Tiles(b, ir, layout);
  const { itemShift, extentX } = tiles.scalars;
  const place = tiles.placeOf(b.input({ what: "thread", axis: 0 }, "u32"));
  const lane = place.at(-1)!;

  /** A thread's items: jammed where all are in range and go the same way, else one after another. */
  function runItems(plan: Coarsening, slower: Point, origin: Value): void {
    // Each run of `step` threads takes `step` neighbouring items at a time. A constant step makes constant offsets.
    const step = plan.adjacent ? 1 : layout.subgroupWidth;
    const inRun = b.op("and", lane, step - 1);
    const first = b.op("add", b.op("add", origin, b.op("shl", b.op("sub", lane, inRun), itemShift)), inRun);
    const itemAt = (item: Value): Value => b.op("add", first, b.op("mul", item, step));
    const last = itemAt(constant("u32", plan.items - 1));
    b.block((done) => {
      b.block((giveUp) => {
        b.if(b.op("or", b.op("eq", itemShift, 0), b.op("le", extentX, last)), () => b.exit(giveUp));
        // The mask changes nothing, but shows later passes where the items start.
        const start = plan.adjacent ? b.op("and", first, 2 ** 32 - plan.items) : first;
        const inputs = Array.from({ length: plan.items }, (_, item) =>
          tiles.inputsAt([...slower, b.op("add", start, item * step)]),
        );
        const speculate = ([mine, ...others]: readonly Value[]): Value => {
          const differences = others.map((other) => b.op("xor", mine!, other));
          b.if(combine(b, "or", differences), () => b.exit(giveUp));
          return mine!;
        };
        const jammed = b.collect(() => emitJammed(b, plan.ir, { ...plan, speculate }, inputs));
        const retry = (each: Statement): Body =>
          each.kind === "fault" && each.site === MISSPECULATION ? b.collect(() => b.exit(giveUp)) : [each];
        b.block(() => b.emitAll(rewrite(jammed, retry)));
        b.exit(done);
      });
      const runInTurn = (item: Value): void => {
        const x = itemAt(item);
        b.if(b.op("le", extentX, x), () => b.exit(done));
        tiles.runItem([...slower, x], ir.body);
      };
      b.for([0, b.op("shl", constant("u32", 1), itemShift)], runInTurn, { maxTrips: plan.items });
    });
  }

  tiles.forEach((origin) => {
    const point = origin.map((first, axis) => b.op("add", first, place[axis]!));
    const slower = point.slice(0, -1);
    if (coarsening) b.if(tiles.contains(slower), () => runItems(coarsening, slower, origin.at(-1)!));
    else b.if(tiles.contains(point), () => tiles.runItem(point, ir.body));
  });
}
