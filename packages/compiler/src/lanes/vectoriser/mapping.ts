/** How a kernel's work items map to lanes: what loop kernels and team kernels each do in their own way. */
import { isBigIntType } from "@offload-ts/core/internal";
import type { Param } from "@offload-ts/core/plugin";
import type { ArrayRef, Input, Type } from "../../ir/types.ts";
import { type LaneBuilder, literal } from "../ir/builder.ts";
import type { Geometry, LaneValue } from "../ir/types.ts";
import { SLOTS } from "../plan.ts";
import { divide } from "./division.ts";
import type { Context } from "./predication.ts";
import type { VectorLoop } from "./vector-loop.ts";

/** From the first up to, but not including, the second. Both are `i64`. */
export type Bounds = readonly [LaneValue, LaneValue];

export interface Mapping {
  readonly geometry: Geometry;
  readonly jam: number;
  /** One for each of the schedule's regions. */
  readonly loops: readonly VectorLoop[];
  /** How many work items' elements a private array holds. */
  readonly privateCopies: number;
  /** The arrays that outlast a phase. */
  readonly results?: readonly ArrayRef[] | undefined;
  /** Emits the work of some columns of the first of these rows, or of the first few, and gives how many that was. */
  rows(context: Context, rows: Bounds, columns: Bounds): LaneValue;
}

function isBigInt({ array, type }: Param): boolean {
  return !array && isBigIntType(type);
}

/** An input that is the same for the whole launch; undefined for the others. */
export function launchInput(b: LaneBuilder, input: Input, type: Type): LaneValue | undefined {
  if ("param" in input) {
    const own = b.slot(SLOTS.args + input.param, type);
    if (!isBigInt(b.params[input.param]!)) return own;
    const high = SLOTS.args + b.params.length + b.params.slice(0, input.param).filter(isBigInt).length;
    return b.op("or", own, b.op("shl", b.slot(high, type), 32));
  }
  return input.what === "extent" ? b.slot(SLOTS.range + input.axis, type) : undefined;
}

/** Delinearises a position into its coordinates, by axis. `axes` come slowest first. */
export function coordinatesOf(
  b: LaneBuilder,
  position: LaneValue,
  axes: readonly number[],
  extentOf = (axis: number): LaneValue => b.slot(SLOTS.range + axis, position.type),
): LaneValue[] {
  const coordinates: LaneValue[] = [0, 1, 2].map(() => literal(position.type, 0));
  let rest = position;
  for (const axis of axes.toReversed()) {
    coordinates[axis] = axis === axes[0] ? rest : divide(b, "rem", rest, extentOf(axis));
    rest = divide(b, "div", rest, extentOf(axis));
  }
  return coordinates;
}
