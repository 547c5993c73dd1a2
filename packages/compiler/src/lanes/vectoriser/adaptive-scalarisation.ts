/**
 * Adaptive scalarisation. Where only the data can say how long loops run, a few long work items can leave most lanes
 * idle. So a thread samples how full its vectors are, and keeps a debt: the cycles that they have lost against scalars.
 * While it has one, it runs work items one at a time, which pays the debt off slowly. A wrong choice either way costs a
 * bounded share of the time.
 */
import { CPU } from "../../costs.ts";
import { isReal } from "../../ir/scalar-types.ts";
import type { Body, Reduction, Statement } from "../../ir/types.ts";
import { contains, rewrite, sizeOf, walk } from "../../ir/walk.ts";
import { costOf } from "../analysis/cost-model.ts";
import type { Region } from "../analysis/region.ts";
import { isAll, type LaneBuilder } from "../ir/builder.ts";
import type { LaneValue, LaneVariable, Target } from "../ir/types.ts";

const { periods, sampleCycles, bias, patience, maxCredit, maxShortTrips, maxStatements } = CPU.adaptive;
/** The debt counts parts of a cycle. */
const UNITS = 64;

export interface Occupancy {
  readonly debt: LaneVariable;
  readonly untilSample: LaneVariable;
}

/** Accounts for running a list that many times for these lanes, without the loops inside it. */
export type Sampler = (list: Body, mask: LaneValue, times?: number) => void;

function tripCost(region: Region, list: Body, lanes: number, target: Target): number {
  return costOf({ ...region, body: rewrite(list, (each) => (each.kind === "loop" ? [] : [each])) }, lanes, target);
}

/** Whether some loop may run long for a few of its lanes. */
export function isWorthSampling(region: Region, target: Target): boolean {
  const mayRunLong = (loop: Statement): boolean => {
    if (loop.kind !== "loop" || !region.uniformity.isUneven(loop)) return false;
    const { trips, fixedTrips } = region.loops.get(loop) ?? {};
    if (fixedTrips !== undefined) return fixedTrips > maxShortTrips;
    return (
      trips === undefined || tripCost(region, loop.body, target.vectorBytes / 4, target) >= CPU.adaptive.minTripCycles
    );
  };
  return sizeOf(region.body) <= maxStatements && contains(region.body, mayRunLong);
}

/** Emits the start of a chunk. The debt outlives it, unless which thread ran what would then show in a reduction's bits. */
export function startOccupancy(b: LaneBuilder, reductions: readonly Reduction[]): Occupancy {
  const [debt, untilSample] = [b.variable("i64"), b.variable("i32")];
  if (reductions.some(({ op, type }) => isReal(type) && (op === "add" || op === "mul"))) {
    b.set(debt, 0);
    // The first trip of the first step is sampled. Its full lanes give credit, so that one unlucky sample cannot decide.
    b.set(untilSample, 2);
  }
  return { debt, untilSample };
}

/** Emits both ways to run the work items of a step. */
export function chooseByDebt(b: LaneBuilder, { debt }: Occupancy, inScalars: () => void, inVectors: () => void): void {
  const repay = (): void => {
    inScalars();
    b.set(debt, b.op("max", b.get(debt), 0));
  };
  b.if(b.op("lt", 0, b.get(debt)), repay, inVectors);
}

export function samplerFor(b: LaneBuilder, { debt, untilSample }: Occupancy, vector: Region, scalar: Region): Sampler {
  const owe = (cycles: number): void => b.set(debt, b.op("add", b.get(debt), Math.round(cycles * UNITS)));
  const width = b.target.vectorBytes / 4;
  let quickest = Number.POSITIVE_INFINITY;
  walk(vector.body, (loop) => {
    if (loop.kind === "loop") quickest = Math.min(quickest, tripCost(vector, loop.body, width, b.target));
  });
  const period = periods.find((trips) => trips * quickest >= sampleCycles) ?? periods.at(-1)!;
  return (list, mask, times = 1) => {
    const ofItem = times * tripCost(scalar, list, 1, b.target);
    if (mask.lanes === 1) return owe(-ofItem / patience);
    const left = b.op("sub", b.get(untilSample), 1);
    b.set(untilSample, left);
    b.rarely(b.op("le", left, 0), () => {
      b.set(untilSample, period);
      owe((period * times * tripCost(vector, list, width, b.target) * mask.lanes) / width);
      // A lone vector is held up by latency as much as scalars are.
      const saved = period * (mask.lanes > width ? bias : 1) * ofItem;
      if (isAll(mask)) owe(-saved * mask.lanes);
      else b.each(mask, [], () => void owe(-saved));
      b.set(debt, b.op("max", b.get(debt), -maxCredit * UNITS));
    });
  };
}
