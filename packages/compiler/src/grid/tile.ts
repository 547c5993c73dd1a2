import type { Builder } from "../ir/builder.ts";
import { Cloner } from "../ir/cloner.ts";
import { constant } from "../ir/fold.ts";
import type { Input, KernelIR, Value } from "../ir/types.ts";
import { combine, emitJammed } from "../passes/jam.ts";
import type { Coarsening } from "./coarsening.ts";
import { GRID_SCALARS, type GridScalar, type TileLayout } from "./plan.ts";

const ZERO = constant("u32", 0);
const ONE = constant("u32", 1);

/**
 * Emits a loop kernel's body for the threads of a tile. A tile's sides are powers of two, and it starts at a multiple
 * of them, so no index in it passes 2^32.
 */
export function tile(builder: Builder, ir: KernelIR, layout: TileLayout, coarsening: Coarsening | undefined): void {
  const { rank } = layout;
  const bits = constant("u32", Math.log2(layout.threads));
  const scalars = Object.fromEntries(
    GRID_SCALARS.map((name, at) => [name, builder.input({ what: "scalar", param: ir.params.length + at }, "u32")]),
  ) as Record<GridScalar, Value>;
  const extents = [scalars.extentX, scalars.extentY, scalars.extentZ];
  const itemShift = coarsening === undefined ? ZERO : scalars.itemShift;
  const shiftX = rank === 1 ? bits : scalars.shiftX;
  const shiftY = rank === 3 ? scalars.shiftY : builder.op("sub", bits, shiftX);

  const thread = builder.input({ what: "thread", axis: 0 }, "u32");
  const [laneYZ, laneX] = rank === 1 ? [ZERO, thread] : splitBits(builder, thread, shiftX);
  const [laneZ, laneY] = rank === 3 ? splitBits(builder, laneYZ, shiftY) : [ZERO, laneYZ];

  /** The inputs of the item at a point, whose fastest coordinate comes first. */
  function inputsAt(point: readonly Value[]): (input: Input) => Value | undefined {
    return (input) => {
      if (input.what === "index") return point[rank - 1 - input.axis] ?? ZERO;
      return input.what === "extent" ? (extents[rank - 1 - input.axis] ?? ONE) : undefined;
    };
  }

  function runItem(x: Value, slower: readonly Value[]): void {
    // The body may end in a statement that must stay last in its list.
    builder.block(() => new Cloner(builder, { input: inputsAt([x, ...slower]), renames: () => true }).body(ir.body));
  }

  /** A thread's items: jammed where all are in range and go the same way, else one after another. */
  function runItems(plan: Coarsening, origin: Value, slower: readonly Value[]): void {
    // Each run of `step` threads takes `step` neighbouring items at a time. A constant step makes constant offsets.
    const step = plan.adjacent ? 1 : layout.subgroupWidth;
    const inRun = builder.op("and", laneX, step - 1);
    const runStart = builder.op("add", origin, builder.op("shl", builder.op("sub", laneX, inRun), itemShift));
    const first = builder.op("add", runStart, inRun);
    const itemAt = (item: Value): Value => builder.op("add", first, builder.op("mul", item, step));
    const last = itemAt(constant("u32", plan.items - 1));
    builder.block((done) => {
      builder.block((giveUp) => {
        const few = builder.op("or", builder.op("eq", itemShift, 0), builder.op("le", scalars.extentX, last));
        builder.if(few, () => builder.exit(giveUp));
        // The mask changes nothing, but shows later passes where the items start.
        const start = plan.adjacent ? builder.op("and", first, 2 ** 32 - plan.items) : first;
        const inputs = Array.from({ length: plan.items }, (_, item) =>
          inputsAt([builder.op("add", start, item * step), ...slower]),
        );
        const speculate = ([mine, ...others]: readonly Value[]): Value => {
          const differences = others.map((other) => builder.op("xor", mine!, other));
          builder.if(combine(builder, "or", differences), () => builder.exit(giveUp));
          return mine!;
        };
        builder.block(() => emitJammed(builder, ir, { ...plan, speculate }, inputs));
        builder.exit(done);
      });
      const runInTurn = (item: Value): void => {
        const x = itemAt(item);
        builder.if(builder.op("le", scalars.extentX, x), () => builder.exit(done));
        runItem(x, slower);
      };
      builder.for([0, builder.op("shl", ONE, itemShift)], runInTurn, { maxTrips: plan.items });
    });
  }

  function runTile(number: Value): void {
    const { tilesX, magicX, magicShiftX, tilesY, magicY, magicShiftY } = scalars;
    const [tileYZ, tileX] = rank === 1 ? [ZERO, number] : divide(builder, number, tilesX, magicX, magicShiftX);
    const [tileZ, tileY] = rank === 3 ? divide(builder, tileYZ, tilesY, magicY, magicShiftY) : [ZERO, tileYZ];
    const shiftZ = builder.op("sub", builder.op("sub", bits, shiftX), shiftY);
    const y = builder.op("add", builder.op("shl", tileY, shiftY), laneY);
    const z = builder.op("add", builder.op("shl", tileZ, shiftZ), laneZ);
    const slower = [y, z].slice(0, rank - 1);
    const origin = builder.op("shl", tileX, builder.op("add", shiftX, itemShift));
    const inside = slower.reduce(
      (all, index, axis) => builder.op("and", all, builder.op("lt", index, extents[axis + 1]!)),
      constant("bool", 1),
    );
    builder.if(inside, () => {
      const x = builder.op("add", origin, laneX);
      if (coarsening === undefined) builder.if(builder.op("lt", x, scalars.extentX), () => runItem(x, slower));
      else runItems(coarsening, origin, slower);
    });
  }

  const team = (axis: 0 | 1 | 2): Value => builder.input({ what: "team", axis }, "u32");
  const teams = (axis: 0 | 1): Value => builder.input({ what: "extent", axis }, "u32");
  if (layout.reduces) {
    builder.for([team(0), scalars.tiles, teams(0)], runTile);
  } else if (layout.maxTeams[0] >= 2 ** 31 - 1) {
    runTile(team(0));
  } else {
    const row = builder.op("add", builder.op("mul", team(2), teams(1)), team(1));
    const number = builder.op("add", builder.op("mul", row, teams(0)), team(0));
    builder.if(builder.op("lt", number, scalars.tiles), () => runTile(number));
  }
}

function splitBits(builder: Builder, value: Value, lowBits: Value): [high: Value, low: Value] {
  const high = builder.op("shr", value, lowBits);
  return [high, builder.op("sub", value, builder.op("shl", high, lowBits))];
}

function divide(builder: Builder, value: Value, by: Value, magic: Value, shift: Value): [whole: Value, rest: Value] {
  const whole = builder.op("shr", builder.op("add", builder.op("mulHigh", value, magic), value), shift);
  return [whole, builder.op("sub", value, builder.op("mul", whole, by))];
}
