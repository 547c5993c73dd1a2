/**
 * The vector loop over a row of work items. Its steps are wide and unmasked in the interior of the row; narrow, masked
 * ones stand for the peeled and remainder loops, and take whatever lies between.
 */
import { ALONE, type Seeds } from "../../analysis/uniformity.ts";
import { CPU } from "../../costs.ts";
import type { Body, KernelIR, Statement } from "../../ir/types.ts";
import { contains, sizeOf, walk } from "../../ir/walk.ts";
import { costOf, interleaveCount } from "../analysis/cost-model.ts";
import { hasLoop, itemsBetweenPolls } from "../analysis/counted-loops.ts";
import { analyse, codeOf, type Region } from "../analysis/region.ts";
import { TURNS } from "../atomics.ts";
import { type LaneBuilder, literal, TRUE } from "../ir/builder.ts";
import type { LaneValue, Target } from "../ir/types.ts";
import type { Vectorisation } from "../schedule.ts";
import { chooseByDebt, isWorthSampling, samplerFor } from "./adaptive-scalarisation.ts";
import { assumedShape, interiorLength } from "./index-set-splitting.ts";
import { type Context, emitStep, type Items } from "./predication.ts";
import { itemsToAlign, type Streaming } from "./streaming.ts";
import { type Inputs, Values } from "./values.ts";

export interface VectorLoop {
  /** As the wide steps see it, with their assumptions. */
  readonly interior: Region;
  readonly edge: Region;
  /** If the work items of a wide step may run one at a time instead. */
  readonly scalar?: Region | undefined;
  readonly wide: number;
  readonly narrow: number;
  readonly streaming?: Streaming | undefined;
}

/** No team is larger, so a team's loop, whose count is a constant, needs no strips. */
const MIN_STRIP = 1024;

/** A work item may be waiting for a lock that the next lane holds, and would wait for ever. */
function mayWaitForAnother(body: Body): boolean {
  const swaps = (each: Statement): boolean =>
    each.kind === "atomic" && (each.op === "exchange" || each.op === "compareExchange");
  return contains(body, (loop) => loop.kind === "loop" && contains(loop.body, swaps));
}

/** Makes the choices that `wanted` leaves open, for code of which at most `most` work items lie side by side. */
export function planVectorLoop(
  ir: Pick<KernelIR, "body" | "nextId">,
  seeds: Seeds | typeof ALONE,
  target: Target,
  wanted: Partial<Vectorisation>,
  most = Number.POSITIVE_INFINITY,
): VectorLoop {
  const code = codeOf(ir);
  const { body } = code;
  const scalar = analyse(code, ALONE, target);
  const alone = { interior: scalar, edge: scalar, wide: 1, narrow: 1 };
  const narrow = wanted.width ?? (sizeOf(body) > CPU.vectorising.maxStatements ? 1 : target.vectorBytes / 4);
  if (!seeds || narrow === 1 || mayWaitForAnother(body)) return alone;
  const edge = analyse(code, seeds, target);
  // Where a row is only a step or two, too few steps are in its interior.
  const interior = most > 2 * narrow ? analyse(code, { ...seeds, assume: assumedShape }, target) : edge;
  const scalarCost = costOf(scalar, 1, target) * Math.min(narrow, most);
  if (!wanted.width && costOf(interior, narrow, target) > scalarCost * CPU.vectorising.bias) return alone;
  let wide = narrow * (wanted.interleave ?? interleaveCount(interior, target));
  while (wide > narrow && wide > most) wide /= 2;
  const adaptive = wanted.adaptive ?? isWorthSampling(interior, target);
  return { interior, edge, wide, narrow, scalar: adaptive ? scalar : undefined };
}

/** The work items of a step, given the first of them and the lanes. */
type ItemsAt = (first: LaneValue, lanes: number) => Pick<Items, "privates" | "inputs">;

/** Emits the work items from `from` up to `to`, both `i64`. */
export function emitVectorLoop(
  context: Context,
  { interior, edge, wide, narrow, scalar, streaming }: VectorLoop,
  [from, to]: readonly [LaneValue, LaneValue],
  itemsAt: ItemsAt,
): void {
  const b = context.builder;
  const count = from.kind === "constant" && to.kind === "constant" ? to.value - from.value : undefined;
  const hasEdges = narrow > 1 && (count === undefined || count % wide !== 0 || interior.uniformity.assumed.size > 0);
  const hasInterior = (count ?? wide) >= wide && sizeOf(edge.body) <= CPU.splitting.maxStatements;
  // Strip mining: a short body polls once for many steps, since a poll in each would be felt.
  const between = itemsBetweenPolls(edge.body, edge.loops);
  const polls = between < MIN_STRIP;
  const inStrips = !polls && count === undefined && !b.target.needsNoPolls;
  const atMostAStrip = (items: LaneValue): LaneValue => (inStrips ? b.op("min", items, between) : items);
  const takesTurns =
    wide === 1 && context.atomics.hasCopies && !hasLoop(edge.body) && sizeOf(edge.body) <= CPU.unrolling.maxRotatedBody;

  const sample = scalar && samplerFor(b, context.occupancy, interior, scalar);
  const streamed = streaming?.arrays;

  const step = (region: Region, first: LaneValue, mask: LaneValue, rest: Partial<Items> = {}): void => {
    if (polls) b.poll();
    const inputsFrom = (lane: LaneValue): Inputs => itemsAt(b.op("add", first, lane), narrow).inputs;
    emitStep(context, region, { ...itemsAt(first, mask.lanes), mask, inputsFrom, ...rest });
  };
  const run = (first: LaneValue, items: LaneValue, start: Values): void => {
    const stepAt = (offset: LaneValue, turn = 0): void => {
      const at = b.op("add", first, offset);
      const inVectors = (): void =>
        step(interior, at, literal("bool", 1, wide), { progress: { start, offset }, turn, sample, streamed });
      const alone = (item: LaneValue): void => step(scalar!, item, TRUE, { sample });
      if (scalar) chooseByDebt(b, context.occupancy, () => b.count(at, b.op("add", at, wide), alone), inVectors);
      else inVectors();
    };
    const round = (offset: LaneValue): void => {
      for (let turn = 0; turn < TURNS; turn++) stepAt(b.op("add", offset, turn), turn);
    };
    const inRounds = takesTurns ? b.op("and", items, -TURNS) : literal("i64", 0);
    if (takesTurns) b.count(literal("i64", 0), inRounds, round, TURNS);
    b.count(inRounds, items, stepAt, wide);
  };
  const edgeStep = (first: LaneValue, items: LaneValue): void =>
    step(edge, first, b.op("lt", b.iota(narrow), b.convert(items, "i32")));
  const startAt = (first: LaneValue): Values => earlyValues(b, interior, itemsAt(first, wide).inputs, wide);

  if (!hasEdges && !inStrips) {
    run(from, b.op("sub", to, from), startAt(from));
  } else if (!hasEdges) {
    const strip = (first: LaneValue): void => {
      b.poll();
      run(first, atMostAStrip(b.op("sub", to, first)), startAt(first));
    };
    b.count(from, to, strip, between);
  } else if (!hasInterior) {
    b.count(from, to, (first) => edgeStep(first, b.op("min", b.op("sub", to, first), narrow)), narrow);
  } else {
    const next = b.variable("i64");
    b.set(next, from);
    b.loop((label) => {
      const first = b.get(next);
      b.exitUnless(b.op("lt", first, to), label);
      if (inStrips) b.poll();
      const [start, left] = [startAt(first), atMostAStrip(b.op("sub", to, first))];
      const unaligned = itemsToAlign(b, streaming, start);
      const whole = b.op("and", b.op("min", left, interiorLength(start)), -wide);
      const isAligned = b.op("eq", unaligned, 0);
      const isInside = b.op("and", isAligned, b.op("ne", whole, 0));
      const few = b.op("min", b.op("min", left, narrow), b.select(isAligned, literal("i64", narrow), unaligned));
      b.set(next, b.op("add", first, b.select(isInside, whole, few)));
      b.if(
        isInside,
        () => run(first, whole, start),
        () => edgeStep(first, few),
      );
    });
  }
}

/** Works out, ahead of a run of steps, what does not depend on memory or on the way through the body. */
function earlyValues(b: LaneBuilder, region: Region, inputs: Inputs, lanes: number): Values {
  const { body, uniformity } = region;
  const values = new Values(b, region, lanes);
  walk(body, (statement) => {
    if (statement.kind === "compute" && uniformity.isEarly(statement.results[0])) values.compute(statement);
    if (statement.kind === "input" && uniformity.isEarly(statement.results[0])) values.input(statement, inputs);
  });
  return values;
}
