/**
 * Rough costs, in cycles of a recent processor. They choose between vectors and scalars, how many vectors are in
 * flight, which branches are worth skipping, and how a launch is cut up. No result depends on them.
 */

import { isDoomed } from "../analysis/uniformity.ts";
import { isReal } from "../ir/scalar-types.ts";
import type { Body, Operator, Statement, Type, Value, Variable } from "../ir/types.ts";
import { bodiesOf, contains, sizeOf, walk } from "../ir/walk.ts";
import { kindOfAccess } from "./access.ts";
import type { Analysis } from "./analysis.ts";
import { placesOf } from "./division.ts";
import { type Formula, product, sum } from "./formula.ts";
import type { Loops } from "./loops.ts";
import type { Run } from "./records.ts";
import type { Region } from "./step.ts";
import { waitingIn } from "./stragglers.ts";
import type { Target } from "./types.ts";

const SCALAR_OP = 0.35;
const SCALAR_ACCESS = 0.5;
/** For each register of the result. Scalar reals take the same units, and cost as much. */
const VECTOR_OP = 0.6;
const VECTOR_ACCESS = 1;
/** For each lane. */
const GATHER = 1.6;
const SPREAD_FIELD = 0.2;
const LANE_BY_LANE = 1.5;
const ATOMIC = 2;
/** A division or a square root, in ordinary operators. */
const SLOW_OP = 10;
/** For 32 bits. Its latency is seldom hidden. */
const SCALAR_DIVISION = 6;
/** A scalar branch's share of being mispredicted. */
const BRANCH = 2;
const GUESSED_TRIPS = 32;

/** Only the widest instruction sets have these, or convert between reals and 64-bit integers. */
const EMULATED_ON_I64 = new Set<Operator>(["mul", "abs", "min", "max", "shr"]);

/** Divergent code that costs less than this runs even for no lane, which is quicker than testing. */
const WORTH_SKIPPING = 10;
/** The most statements that one work item may run between two tests of whether the launch has stopped. */
const UNPOLLED_STATEMENTS = 20_000;
/** The same, summed over the work items of a strip. It takes milliseconds even if every access misses the caches. */
const STRIP_STATEMENTS = 2 ** 19;
/** The most statements in all the copies of a body, which bounds the time to compile it. */
const UNROLLED_STATEMENTS = 800;

/** A step that loads this many values for all its lanes is better wide. */
const WORTH_SHARING = 8;
const MAX_STREAMS = 8;

function registersOf(type: Type): number {
  return type === "i64" || type === "f64" ? 2 : 1;
}

function isSlowDivision(statement: Statement): boolean {
  if (statement.kind !== "compute" || (statement.op !== "div" && statement.op !== "rem")) return false;
  return !isReal(statement.results[0].type) && statement.args[1]!.kind !== "constant";
}

/** What one statement costs for all lanes, without those inside it. */
function ownCost(statement: Statement, analysis: Analysis, lanes: number, target: Target): number {
  const types = [...statement.args, ...statement.results].map(({ type }) => type);
  const registers = Math.max(1, ...types.map(registersOf));
  switch (statement.kind) {
    case "compute": {
      const [result] = statement.results;
      const divides = statement.op === "div" || statement.op === "rem";
      if (divides && placesOf(statement.args[1]!) !== undefined)
        return 3 * (lanes > 1 ? VECTOR_OP * registers : SCALAR_OP);
      const slow = divides || statement.op === "sqrt";
      const scalar = (types.some(isReal) ? VECTOR_OP : SCALAR_OP) * (slow ? SLOW_OP : 1);
      if (divides && lanes === 1 && !isReal(result.type)) return SCALAR_DIVISION * registers;
      if (analysis.shape(result).exact) return scalar;
      // Integers are divided as doubles.
      if (divides && !isReal(result.type)) return VECTOR_OP * 2 * (SLOW_OP + (result.type === "i64" ? 12 : 3));
      if (types.includes("i64") && target.vectorBytes < 64) {
        if (statement.op === "convert" && types.some(isReal)) return lanes * LANE_BY_LANE;
        if (EMULATED_ON_I64.has(statement.op)) return VECTOR_OP * registers * 6;
      }
      return VECTOR_OP * registers * (slow ? SLOW_OP : 1);
    }
    case "load":
    case "store": {
      const kind = lanes === 1 ? "scalar" : kindOfAccess(statement, analysis, target);
      if (kind === "scalar") return SCALAR_ACCESS;
      if (kind === "reversed") return (VECTOR_ACCESS + VECTOR_OP) * registers;
      if (kind === "scattered" || (kind === "strided" && statement.kind === "store")) return GATHER * lanes;
      return VECTOR_ACCESS * registers + (kind === "neighbours" ? 0 : 4 * VECTOR_OP);
    }
    case "atomic":
    case "log":
      return lanes * (ATOMIC + (lanes > 1 ? 2 * LANE_BY_LANE : 0));
    case "contribute":
      return lanes > 1 ? VECTOR_OP * registers : 3;
    case "set":
      return analysis.blends.has(statement) ? VECTOR_OP * registers : 0;
    case "if":
      if (!analysis.isUniform(statement.args[0])) return 2 * VECTOR_OP;
      return lanes > 1 || statement.yes.length + statement.no.length === 1 ? SCALAR_OP : BRANCH;
    default:
      return 0;
  }
}

/** The cycles for a step, with a guess for each loop whose length is not a constant. */
export function costOf(region: Region, lanes: number, target: Target): number {
  return costFormula(region, lanes, target, true) as number;
}

/** The same, with a guess only where not even the launch tells. */
export function costFormula(
  { body, analysis, loops, records }: Region,
  lanes: number,
  target: Target,
  guesses = false,
): Formula {
  const ofList = (list: Body, run?: Run): Formula => {
    let fixed = 0;
    const repeated: Formula[] = [];
    const add = (statement: Statement): void => {
      const record = run?.records.get(statement) ?? records.members.get(statement)?.record;
      if (record) fixed += VECTOR_ACCESS + (record.packed ? 2 * VECTOR_OP : SPREAD_FIELD * lanes);
      else fixed += ownCost(statement, analysis, lanes, target);
      if (statement.kind !== "loop") {
        for (const inner of bodiesOf(statement)) if (!isDoomed(inner) || hasLoop(inner)) inner.forEach(add);
        return;
      }
      const { trips, fixedTrips = GUESSED_TRIPS } = loops.get(statement) ?? {};
      const waiting = waitingIn(statement, analysis, lanes);
      const trip = ofList(statement.body, records.runs.get(statement));
      repeated.push(product(sum(1, guesses ? fixedTrips : (trips ?? fixedTrips)), waiting, trip));
    };
    list.forEach(add);
    return sum(fixed, ...repeated);
  };
  return ofList(body);
}

export function hasLoop(body: Body): boolean {
  return contains(body, (statement) => statement.kind === "loop");
}

export function isBounded(body: Body, loops: Loops): boolean {
  return !contains(body, (statement) => statement.kind === "loop" && loops.get(statement)?.trips === undefined);
}

/** Whether the statements of a list from `start` on cost more than testing for an active lane. */
export function isWorthSkipping(body: Body, start: number, analysis: Analysis, target: Target): boolean {
  let cost = 0;
  const exceeds = (statement: Statement): boolean => {
    cost += ownCost(statement, analysis, 8, target);
    return cost > WORTH_SKIPPING;
  };
  return body.some((statement, at) => at >= start && contains([statement], exceeds));
}

/** The most statements that a list can run, as far as constants tell. */
function lengthOf(body: Body, loops: Loops): number {
  return body.reduce((sum, statement) => {
    const inside = bodiesOf(statement).reduce((all, inner) => all + lengthOf(inner, loops), 0);
    const trips = statement.kind === "loop" ? (loops.get(statement)?.fixedTrips ?? Number.POSITIVE_INFINITY) : 0;
    return sum + 1 + (1 + trips) * Math.max(inside, Number.MIN_VALUE);
  }, 0);
}

/** Whether each trip of a loop tests that the launch has not been stopped. */
export function needsPoll(loop: Statement, loops: Loops): boolean {
  return lengthOf([loop], loops) > UNPOLLED_STATEMENTS;
}

/** How many trips of a loop may run between two such tests. */
export function tripsBetweenPolls(trip: Body, loops: Loops): number {
  return Math.floor(UNPOLLED_STATEMENTS / lengthOf(trip, loops));
}

/** How many work items may run between two such tests: a power of two, or less than 1. */
export function itemsBetweenPolls(body: Body, loops: Loops): number {
  return 2 ** Math.floor(Math.log2(STRIP_STATEMENTS / (1 + lengthOf(body, loops))));
}

/** The vector registers that stay in use all through a loop, for one vector of work items. */
function heldThrough(loop: Body, analysis: Analysis): number {
  const defined = new Set<number>();
  const held = new Map<number, number>();
  const hold = (value: Value | Variable): void => {
    if (!("id" in value) || defined.has(value.id) || analysis.shape(value).exact) return;
    held.set(value.id, registersOf(value.type));
  };
  const visit = (list: Body): void => {
    for (const statement of list) {
      statement.args.forEach(hold);
      if (statement.kind === "get" && analysis.liveness.has(analysis.liveness.before(loop), statement.variable)) {
        hold(statement.variable);
      }
      for (const result of statement.results) defined.add(result.id);
      bodiesOf(statement).forEach(visit);
    }
  };
  visit(loop);
  return [...held.values()].reduce((sum, registers) => sum + registers, 0);
}

/**
 * How many vectors a step should have in flight. A processor overlaps short steps by itself, but not the trips of a
 * loop or the additions of a sum, each of which waits for the one before.
 */
export function vectorsInFlight({ body, analysis, records }: Region, target: Target): number {
  let held = 0;
  let waits = false;
  let isUnevenAndSlow = false;
  let doubles = 1;
  let sharedLoads = 0;
  walk(body, (statement) => {
    if (statement.kind === "loop" && analysis.partialLabels.has(statement.label)) {
      isUnevenAndSlow ||= contains(
        statement.body,
        (each) => isSlowDivision(each) && !analysis.isUniform(each.results[0]!),
      );
    }
    if (statement.kind === "loop") held = Math.max(held, heldThrough(statement.body, analysis));
    if (statement.results.some((result) => result.type === "f64" && !analysis.isUniform(result))) doubles = 2;
    if (statement.kind === "load" && analysis.isUniform(statement.results[0]!)) sharedLoads++;
    waits ||= statement.kind === "loop" || statement.kind === "contribute";
  });
  const size = sizeOf(body);
  const fits = (vectors: number): boolean =>
    vectors * (held + 2 * doubles) <= target.registers && vectors * size * doubles <= UNROLLED_STATEMENTS;
  // More lanes would only wait longer for the last of them, at a divider that is busy already.
  if (isUnevenAndSlow) return 1;
  // Each lane of a run is a stream of its own through memory, and a processor follows only so many.
  if (records.runs.size > 0) return Math.max(1, MAX_STREAMS / (target.vectorBytes / 4));
  return (waits || sharedLoads >= WORTH_SHARING ? [4, 2] : [2]).find(fits) ?? 1;
}
