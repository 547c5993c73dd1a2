/** The box domain over launches: an interval for each extent and each parameter. */
import { type LaunchFacts, MAX_EXTENT } from "@offload-ts/core/internal";
import type { Param } from "@offload-ts/core/plugin";
import { EVERYTHING, hull, type Interval, interval, meet, RANGE_OF, WHOLE, within } from "./interval.ts";

export interface Box {
  readonly range: readonly Interval[];
  /** For each parameter, a scalar's value or an array's length. */
  readonly values: readonly Interval[];
}

/** Up to here an index, its neighbours and its double all fit 32 bits. */
export const USUAL_SIZE = 2 ** 30;

/** Up to these, a product of three sizes, of two and of one is within that. */
export const THRESHOLDS = [2 ** 10, 2 ** 15, USUAL_SIZE];

/** Whether range analysis looks at the parameter's value. */
export function isSize({ array, type }: Param): boolean {
  return array || type === "i32" || type === "u32";
}

export function limitsOf({ array, type }: Param): Interval {
  return array ? interval(0, WHOLE.hi) : type === "i64" || type === "u64" ? EVERYTHING : RANGE_OF[type];
}

export function boxOfLaunch(params: readonly Param[], { range, values }: LaunchFacts): Box {
  return {
    range: range.map((extent) => interval(extent)),
    values: params.map((param, at) => (isSize(param) ? interval(values[at]!) : limitsOf(param))),
  };
}

export function sidesOf({ range, values }: Box): Interval[] {
  return [...range, ...values];
}

function allWithin(values: readonly number[], ranges: readonly Interval[]): boolean {
  for (let at = 0; at < values.length; at++) {
    // Written so that a real scalar's NaN passes.
    if (values[at]! < ranges[at]!.lo || values[at]! > ranges[at]!.hi) return false;
  }
  return true;
}

export function covers(box: Box, { range, values }: LaunchFacts): boolean {
  return allWithin(range, box.range) && allWithin(values, box.values);
}

/** Widening with thresholds: a box around all of these, in which each side that they disagree on has room to spare. */
export function widenBoxes(params: readonly Param[], boxes: readonly Box[], thresholds: readonly number[]): Box {
  const above = (bound: number): number => Math.min(...thresholds.filter((each) => each >= bound));
  const limits = [...boxes[0]!.range.map(() => interval(0, MAX_EXTENT)), ...params.map(limitsOf)];
  const rows = boxes.map(sidesOf);
  const sides = limits.map((limit, at) => {
    const all = rows.map((row) => row[at]!).reduce(hull);
    if (rows.every((row) => within(all, row[at]!))) return all;
    return meet(interval(all.lo < 0 ? -above(-all.lo) : Math.min(all.lo, 1), above(all.hi)), limit)!;
  });
  return { range: sides.slice(0, 3), values: sides.slice(3) };
}

/** Every launch of that rank whose extents and lengths are at most `size`. */
export function generalBox(params: readonly Param[], rank: number, size: number): Box {
  return {
    range: [0, 1, 2].map((axis) => (axis < rank ? interval(0, Math.min(size, MAX_EXTENT)) : interval(1))),
    values: params.map((param) => (param.array ? interval(0, size) : limitsOf(param))),
  };
}
