/** The orders of magnitude of a launch's sizes, which are all that its number types may depend on. */
import type { LaunchFacts } from "@offload-ts/core/internal";
import type { Param } from "@offload-ts/core/plugin";
import type { RealType } from "../ir/types.ts";
import { needsF64 } from "../limits.ts";
import { type Box, isSize, limitsOf } from "../ranges/box.ts";
import { EVERYTHING, type Interval, interval, meet, negate } from "../ranges/interval.ts";

/** The kind of a value that can matter. */
export type Group = "extent" | "length" | "integer" | "double";

/** For each extent and then each parameter. */
export type Groups = readonly (Group | undefined)[];

export interface Magnitudes {
  /** Each stands for all sizes up to its own, not for one power of two. A negative one stands for both signs. */
  readonly coarse: boolean;
  /** For each extent and then each parameter. */
  readonly orders: readonly number[];
}

/** The order of NaN, an infinity, and a constant that needs f64. */
const BEYOND = 2001;
/** Coarse orders go up by this many bits at a time. */
const COARSE_BITS = 4;
const LEAST_COARSE = COARSE_BITS + 1;

export function groupsOf(params: readonly Param[], real: RealType): Groups {
  const groupOf = (param: Param): Group | undefined => {
    if (isSize(param)) return param.array ? "length" : "integer";
    return param.type === "f64" && real === "f32" ? "double" : undefined;
  };
  return ["extent", "extent", "extent", ...params.map(groupOf)];
}

/** 0 for 0, 1 for a size up to 1, and n + 1 for one up to 2^n, with the value's sign. */
function orderOf(value: number): number {
  if (!Number.isFinite(value) || needsF64(value)) return BEYOND;
  const size = Math.abs(value);
  return (
    Math.sign(value) *
    (size <= 2 ** 32 ? 33 - Math.clz32(Math.max(Math.ceil(size) - 1, 0)) : Math.ceil(Math.log2(size)) + 2)
  );
}

/** Each value has its own order. */
export function fineMagnitudes(groups: Groups, { range, values }: LaunchFacts): Magnitudes {
  return { coarse: false, orders: groups.map((group, at) => (group ? orderOf(range[at] ?? values[at - 3]!) : BEYOND)) };
}

/** Each value has the order of the largest in its group, rounded up. So there are few, however many values vary. */
export function coarseMagnitudes(groups: Groups, { orders }: Magnitudes, rank: number): Magnitudes {
  const shared = { extent: LEAST_COARSE, length: LEAST_COARSE, integer: LEAST_COARSE, double: LEAST_COARSE };
  groups.forEach((group, at) => {
    if (!group) return;
    const own = 1 + COARSE_BITS * Math.ceil((Math.abs(orders[at]!) - 1) / COARSE_BITS);
    shared[group] = Math.max(Math.abs(shared[group]), own) * (shared[group] < 0 || orders[at]! < 0 ? -1 : 1);
  });
  const isUnusedAxis = (at: number): boolean => at >= rank && at < 3;
  return {
    coarse: true,
    orders: groups.map((group, at) => (group && !isUnusedAxis(at) ? shared[group] : orders[at]!)),
  };
}

/** Those of a launch that is small in every way. */
export function leastMagnitudes(groups: Groups): Magnitudes {
  return { coarse: false, orders: groups.map((group) => (group ? LEAST_COARSE : BEYOND)) };
}

export function keyOfMagnitudes({ coarse, orders }: Magnitudes): string {
  return String.fromCharCode(Number(coarse), ...orders);
}

function rangeOfOrder(order: number, coarse: boolean): Interval {
  if (Math.abs(order) === BEYOND) return EVERYTHING;
  const most = 2 ** (Math.abs(order) - 1);
  if (coarse) return interval(order < 0 ? -most : 0, most);
  if (order < 0) return negate(rangeOfOrder(-order, false));
  return order <= 1 ? interval(0, order) : interval(2 ** (Math.min(order, 33) - 2), most);
}

export function boxOfMagnitudes(params: readonly Param[], { coarse, orders }: Magnitudes): Box {
  const ranges = orders.map((order) => rangeOfOrder(order, coarse));
  return { range: ranges.slice(0, 3), values: params.map((param, at) => meet(ranges[at + 3]!, limitsOf(param))!) };
}
