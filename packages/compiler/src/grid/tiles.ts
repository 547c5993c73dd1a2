/** The frame of every loop kernel on a GPU: the range is cut into tiles, and a team works through one at a time. */
import type { Builder } from "../ir/builder.ts";
import { Cloner } from "../ir/cloner.ts";
import { constant, TRUE } from "../ir/fold.ts";
import type { Body, Input, KernelIR, Value } from "../ir/types.ts";
import { GRID_SCALARS, type GridScalar, type TileLayout } from "./plan.ts";

const ZERO = constant("u32", 0);
const ONE = constant("u32", 1);

/** A `u32` for each axis of the range, in the order of `i`, `j` and `k`. */
export type Point = readonly Value[];

/** A tile's sides are powers of two, and it starts at a multiple of them, so no index in it passes 2^32. */
export class Tiles {
  readonly extents: Point;
  readonly scalars: Readonly<Record<GridScalar, Value>>;
  readonly #b: Builder;
  readonly #layout: TileLayout;
  /** The logarithms of a team's shape, from the fastest axis on. */
  readonly #shifts: readonly Value[];

  constructor(b: Builder, { params }: KernelIR, layout: TileLayout) {
    const { rank, threads, shifts } = layout;
    const read = (at: number): Value => b.input({ what: "scalar", param: params.length + at }, "u32");
    const scalars = Object.fromEntries(GRID_SCALARS.map((name, at) => [name, read(at)])) as Record<GridScalar, Value>;
    const free = (shifts?.map((shift) => constant("u32", shift)) ?? [scalars.shiftX, scalars.shiftY]).slice(
      0,
      rank - 1,
    );
    const left = free.reduce<Value>((bits, shift) => b.op("sub", bits, shift), constant("u32", Math.log2(threads)));
    [this.#b, this.#layout, this.scalars, this.#shifts] = [b, layout, scalars, [...free, left]];
    this.extents = [scalars.extentX, scalars.extentY, scalars.extentZ].slice(0, rank).reverse();
  }

  /** Where a thread of that number lies in its team's shape. */
  placeOf(thread: Value): Point {
    const b = this.#b;
    let rest = thread;
    const lows = this.#shifts.slice(0, -1).map((shift) => {
      const [whole, high] = [rest, b.op("shr", rest, shift)];
      rest = high;
      return b.op("sub", whole, b.op("shl", high, shift));
    });
    return [...lows, rest].reverse();
  }

  /** Emits the work of each of this team's tiles, given its first point. */
  forEach(run: (origin: Point) => void): void {
    const b = this.#b;
    const { tiles, tilesX, magicX, magicShiftX, tilesY, magicY, magicShiftY, itemShift } = this.scalars;
    const { rank, items, reduces, maxTeams } = this.#layout;
    const runTile = (number: Value): void => {
      const [tileYZ, tileX] = rank === 1 ? [ZERO, number] : divide(b, number, tilesX, magicX, magicShiftX);
      const [tileZ, tileY] = rank === 3 ? divide(b, tileYZ, tilesY, magicY, magicShiftY) : [ZERO, tileYZ];
      const shifts = this.#shifts.with(0, b.op("add", this.#shifts[0]!, items > 1 ? itemShift : 0));
      run(shifts.map((shift, axis) => b.op("shl", [tileX, tileY, tileZ][axis]!, shift)).reverse());
    };
    const team = (axis: 0 | 1 | 2): Value => b.input({ what: "team", axis }, "u32");
    const teams = (axis: 0 | 1): Value => b.input({ what: "extent", axis }, "u32");
    if (reduces) {
      b.for([team(0), tiles, teams(0)], runTile);
    } else if (maxTeams[0] >= 2 ** 31 - 1) {
      runTile(team(0));
    } else {
      const row = b.op("add", b.op("mul", team(2), teams(1)), team(1));
      const number = b.op("add", b.op("mul", row, teams(0)), team(0));
      b.if(b.op("lt", number, tiles), () => runTile(number));
    }
  }

  /** Whether a point, or its first few coordinates, lie in the range. */
  contains(point: Point): Value {
    const b = this.#b;
    return point.reduce<Value>((all, index, axis) => b.op("and", all, b.op("lt", index, this.extents[axis]!)), TRUE);
  }

  /** The inputs of the work item at a point. */
  inputsAt(point: Point): (input: Input) => Value | undefined {
    return (input) => {
      if (input.what === "index") return point[input.axis] ?? ZERO;
      return input.what === "extent" ? (this.extents[input.axis] ?? ONE) : undefined;
    };
  }

  /** A copy of a work item's body, for the one at a point. */
  bodyAt(point: Point, body: Body): Body {
    const b = this.#b;
    return b.collect(() => new Cloner(b, { input: this.inputsAt(point), renames: () => true }).body(body));
  }

  runItem(point: Point, body: Body): void {
    // The body may end in a statement that must stay last in its list.
    this.#b.block(() => this.#b.emitAll(this.bodyAt(point, body)));
  }
}

function divide(b: Builder, value: Value, by: Value, magic: Value, shift: Value): [whole: Value, rest: Value] {
  const whole = b.op("shr", b.op("add", b.op("mulHigh", value, magic), value), shift);
  return [whole, b.op("sub", value, b.op("mul", whole, by))];
}
