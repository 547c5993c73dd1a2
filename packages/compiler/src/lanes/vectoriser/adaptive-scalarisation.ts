/**
 * Where only the data can say how long loops run, a few long work items can leave most lanes idle. So a thread samples
 * how full its vectors are, and keeps a debt: the cycles that they have lost against scalars. While it has one, it runs
 * work items one at a time, which pays the debt off slowly. A wrong choice either way costs a bounded share of the time.
 */

import { ALONE } from "../../analysis/uniformity.ts";
import { CPU } from "../../costs.ts";
import { isReal } from "../../ir/scalar-types.ts";
import type { Body, KernelIR, Statement } from "../../ir/types.ts";
import { contains, rewrite, sizeOf } from "../../ir/walk.ts";
import { NO_GROUPS } from "../analysis/access-groups.ts";
import { Analysis } from "../analysis/analysis.ts";
import { costOf } from "../analysis/cost-model.ts";
import { isAll, type LaneBuilder } from "../ir/builder.ts";
import type { LaneValue, LaneVariable } from "../ir/types.ts";
import type { Region } from "./predication.ts";

/** The debt counts parts of a cycle. */
const UNITS = 64;

/** Whether a kernel's wide steps should be paced. */
export function needsPacing({ reductions }: KernelIR, { body, analysis, loops }: Region): boolean {
  // Which thread ran what would show in the last bits.
  if (reductions.some(({ op, type }) => isReal(type) && (op === "add" || op === "mul"))) return false;
  const mayStraggle = (loop: Statement): boolean => {
    if (loop.kind !== "loop" || !analysis.isUneven(loop)) return false;
    const { trips, fixedTrips = 0 } = loops.get(loop) ?? {};
    return trips === undefined || fixedTrips > CPU.adaptive.maxShortTrips;
  };
  return sizeOf(body) <= CPU.adaptive.maxStatements && contains(body, mayStraggle);
}

export class Pacing {
  /** The region, for one work item at a time. */
  readonly alone: Region;
  private readonly b: LaneBuilder;
  private readonly region: Region;
  private readonly debt: LaneVariable;
  private readonly sinceSample: LaneVariable;

  constructor(builder: LaneBuilder, region: Region) {
    this.b = builder;
    this.region = region;
    this.alone = {
      body: region.body,
      loops: region.loops,
      records: NO_GROUPS,
      analysis: new Analysis(region.body, ALONE),
    };
    this.debt = builder.variable("i64");
    this.sinceSample = builder.variable("i32");
  }

  /** Emits both ways to run the work items of a step. */
  choose(oneAtATime: () => void, inVectors: () => void): void {
    const { b, debt } = this;
    const repay = (): void => {
      oneAtATime();
      b.set(debt, b.op("max", b.get(debt), 0));
    };
    b.if(b.op("lt", 0, b.get(debt)), repay, inVectors);
  }

  /** Accounts for running a list that many times for these lanes, without the loops inside it. */
  note(list: Body, mask: LaneValue, times = 1): void {
    const { b, debt, sinceSample } = this;
    const body = rewrite(list, (statement) => (statement.kind === "loop" ? [] : [statement]));
    const cost = (region: Region, lanes: number): number => times * costOf({ ...region, body }, lanes, b.target);
    const owe = (cycles: number): void => b.set(debt, b.op("add", b.get(debt), Math.round(cycles * UNITS)));
    const scalar = cost(this.alone, 1);
    if (mask.lanes === 1) {
      owe(-scalar / CPU.adaptive.patience);
      return;
    }
    const narrow = b.target.vectorBytes / 4;
    const trips = b.op("add", b.get(sinceSample), 1);
    b.set(sinceSample, trips);
    b.rarely(b.op("eq", trips, CPU.adaptive.period), () => {
      b.set(sinceSample, 0);
      owe((CPU.adaptive.period * cost(this.region, narrow) * mask.lanes) / narrow);
      const saved = CPU.adaptive.period * CPU.adaptive.bias * scalar;
      if (isAll(mask)) owe(-saved * mask.lanes);
      else b.each(mask, [], () => void owe(-saved));
      b.set(debt, b.op("max", b.get(debt), -CPU.adaptive.maxCredit * UNITS));
    });
  }
}
