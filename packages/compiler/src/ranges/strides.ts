/** Finds the counters that move in constant steps: one that goes from 0 by 16 while below 2048 stops at 2032. */
import type { Body, Statement, Value } from "../ir/types.ts";
import { walk } from "../ir/walk.ts";
import { type Interval, interval } from "./interval.ts";

/** Every value is `start` plus a multiple of `step`. */
export interface Stride {
  readonly start: number;
  readonly step: number;
}

/** Keeps the arithmetic on bounds exact. */
const LARGEST = 2 ** 50;

/** By the id of each temp that reads such a counter. */
export function findStrides(body: Body): Map<number, Stride> {
  const definitions = new Map<number, Statement>();
  const assigned = new Map<number, Value[]>();
  walk(body, (statement) => {
    for (const { id } of statement.results) definitions.set(id, statement);
    if (statement.kind !== "set" || statement.variable.type !== "i64") return;
    if (!assigned.has(statement.variable.id)) assigned.set(statement.variable.id, []);
    assigned.get(statement.variable.id)!.push(statement.args[0]);
  });
  const definitionOf = (value: Value | undefined): Statement | undefined =>
    value?.kind === "temp" ? definitions.get(value.id) : undefined;

  const strides = new Map<number, Stride>();
  for (const [id, read] of definitions) {
    const [start, next, other] = (read.kind === "get" && assigned.get(read.variable.id)) || [];
    const sum = definitionOf(next);
    if (start?.kind !== "constant" || other !== undefined || sum?.kind !== "compute") continue;
    const [counter, step] = sum.args;
    if ((sum.op !== "add" && sum.op !== "sub") || definitionOf(counter) !== read || step?.kind !== "constant") continue;
    const size = Math.abs(step.value);
    if (size > 1 && size + Math.abs(start.value) < LARGEST) strides.set(id, { start: start.value, step: size });
  }
  return strides;
}

/** The part of a range between the first and the last value that the counter can have in it. */
export function onStride(range: Interval | undefined, stride: Stride | undefined): Interval | undefined {
  if (range === undefined || stride === undefined) return range;
  const { start, step } = stride;
  const snap = (bound: number, round: (steps: number) => number): number =>
    Math.abs(bound) < LARGEST ? start + step * round((bound - start) / step) : bound;
  const [lo, hi] = [snap(range.lo, Math.ceil), snap(range.hi, Math.floor)];
  return lo <= hi ? interval(lo, hi) : undefined;
}
