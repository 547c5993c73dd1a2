/** The frame of every lane kernel: claiming chunks, and walking over their rows. */
import type { Input, KernelIR, Type } from "../../ir/types.ts";
import { AtomicUpdates } from "../atomics.ts";
import { type LaneBuilder, literal } from "../ir/builder.ts";
import type { Geometry, LaneValue } from "../ir/types.ts";
import { SLOTS } from "../plan.ts";
import { divide } from "./division.ts";
import type { Context } from "./predication.ts";
import { Reductions } from "./reductions.ts";
import type { Storage } from "./storage.ts";

/** From the first up to, but not including, the second. Both are `i64`. */
type Bounds = readonly [LaneValue, LaneValue];

/** What loop kernels and team kernels each do in their own way. */
export interface Mapping {
  readonly geometry: Geometry;
  /** The numbers of lanes that its steps have. */
  readonly widths: readonly number[];
  /** How many work items' elements a private array holds. */
  readonly privateCopies: number;
  /** Emits the work of some columns of the first of these rows, or of the first few, and gives how many that was. */
  rows(context: Context, rows: Bounds, columns: Bounds): LaneValue;
}

/** An input that is the same for the whole launch; undefined for the others. */
export function launchInput(b: LaneBuilder, input: Input, type: Type): LaneValue | undefined {
  if ("param" in input) return b.slot(SLOTS.args + input.param, type);
  return input.what === "extent" ? b.slot(SLOTS.range + input.axis, type) : undefined;
}

/** Splits a position into its coordinates, by axis. `axes` come slowest first. */
export function coordinatesOf(
  b: LaneBuilder,
  position: LaneValue,
  axes: readonly number[],
  extentOf: (axis: number) => LaneValue,
): LaneValue[] {
  const coordinates: LaneValue[] = [0, 1, 2].map(() => literal(position.type, 0));
  let rest = position;
  for (const axis of axes.toReversed()) {
    coordinates[axis] = axis === axes[0] ? rest : divide(b, "rem", rest, extentOf(axis));
    rest = divide(b, "div", rest, extentOf(axis));
  }
  return coordinates;
}

function walkRows(b: LaneBuilder, [from, to]: Bounds, emitRows: (rows: Bounds) => LaneValue): void {
  const next = b.variable("i64");
  b.set(next, from);
  b.loop((label) => {
    const row = b.get(next);
    b.exitUnless(b.op("lt", row, to), label);
    b.set(next, b.op("add", row, emitRows([row, to])));
  });
}

export function emitChunks(b: LaneBuilder, storage: Storage, ir: KernelIR, mapping: Mapping): void {
  const size = (slot: number): LaneValue => b.slot(slot, "i64");
  const teamSize = (ir.threads ?? []).reduce((product, threads) => product * threads, 1);
  const workItems = b.op("mul", b.op("mul", b.slot(SLOTS.columns, "f64"), b.slot(SLOTS.rows, "f64")), teamSize);
  const atomics = new AtomicUpdates(b, storage, ir.body, workItems);
  b.loop((done) => {
    const chunk = b.claim();
    b.exitUnless(b.op("le", 0, chunk), done);
    const span = (op: "div" | "rem", length: number, limit: number): Bounds => {
      const tile = b.convert(b.op(op, chunk, b.slot(SLOTS.across, "i32")), "i64");
      const from = b.op("mul", tile, size(length));
      return [from, b.op("min", b.op("add", from, size(length)), size(limit))];
    };
    const columns = span("rem", SLOTS.width, SLOTS.columns);
    const { axes, layout } = mapping.geometry;
    const reductions = new Reductions(b, ir.reductions, mapping.widths);
    const emitRows = (rows: Bounds): LaneValue =>
      mapping.rows({ builder: b, storage, atomics, reductions }, rows, columns);
    if (axes.length === 1 || layout === "flat") emitRows([literal("i64", 0), literal("i64", 1)]);
    else walkRows(b, span("div", SLOTS.height, SLOTS.rows), emitRows);
    reductions.finish(chunk);
  });
  atomics.merge();
}
