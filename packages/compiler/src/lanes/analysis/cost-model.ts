/**
 * Rough costs, in cycles of a recent processor. They choose between vectors and scalars, how many vectors are in
 * flight, which branches are worth skipping, and how a launch is cut up. No result depends on them.
 */

import { alwaysFaults } from "../../analysis/uniformity.ts";
import { CPU } from "../../costs.ts";
import { isReal } from "../../ir/scalar-types.ts";
import type { Body, Operator, Statement, Type, Value, Variable } from "../../ir/types.ts";
import { bodiesOf, contains, sizeOf, walk } from "../../ir/walk.ts";
import { type Formula, product, sum } from "../formula.ts";
import type { Target } from "../ir/types.ts";
import { kindOfAccess } from "../vectoriser/accesses.ts";
import { placesOf } from "../vectoriser/division.ts";
import type { Region } from "../vectoriser/predication.ts";
import type { GroupedLoop } from "./access-groups.ts";
import type { Analysis } from "./analysis.ts";
import type { Loops } from "./counted-loops.ts";
import { waitingIn } from "./stragglers.ts";

const { cycles, operators } = CPU;

/** Only the widest instruction sets have these, or convert between reals and 64-bit integers. */
const EMULATED_ON_I64 = new Set<Operator>(["mul", "abs", "min", "max", "shr"]);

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
        return operators.shiftDivision * (lanes > 1 ? cycles.vectorOp * registers : cycles.scalarOp);
      const slow = divides || statement.op === "sqrt";
      const scalar = (types.some(isReal) ? cycles.vectorOp : cycles.scalarOp) * (slow ? operators.slow : 1);
      if (divides && lanes === 1 && !isReal(result.type)) return cycles.scalarDivision * registers;
      if (analysis.shape(result).exact) return scalar;
      // Integers are divided as doubles.
      if (divides && !isReal(result.type))
        return (
          cycles.vectorOp * 2 * (operators.slow + (result.type === "i64" ? operators.wideDivision : operators.division))
        );
      if (types.includes("i64") && target.vectorBytes < 64) {
        if (statement.op === "convert" && types.some(isReal)) return lanes * cycles.laneByLane;
        if (EMULATED_ON_I64.has(statement.op)) return cycles.vectorOp * registers * operators.emulated;
      }
      return cycles.vectorOp * registers * (slow ? operators.slow : 1);
    }
    case "load":
    case "store": {
      const kind = lanes === 1 ? "scalar" : kindOfAccess(statement, analysis, target);
      if (kind === "scalar") return cycles.scalarAccess;
      if (kind === "reversed") return (cycles.vectorAccess + cycles.vectorOp) * registers;
      if (kind === "scattered" || (kind === "strided" && statement.kind === "store")) return cycles.gather * lanes;
      return cycles.vectorAccess * registers + (kind === "neighbours" ? 0 : operators.strideTest * cycles.vectorOp);
    }
    case "atomic":
    case "log":
      return lanes * (cycles.atomic + (lanes > 1 ? 2 * cycles.laneByLane : 0));
    case "contribute":
      return lanes > 1 ? cycles.vectorOp * registers : cycles.scalarContribution;
    case "set":
      return analysis.blends.has(statement) ? cycles.vectorOp * registers : 0;
    case "if":
      if (!analysis.isUniform(statement.args[0])) return 2 * cycles.vectorOp;
      return lanes > 1 || statement.yes.length + statement.no.length === 1 ? cycles.scalarOp : cycles.branch;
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
  const ofList = (list: Body, run?: GroupedLoop): Formula => {
    let fixed = 0;
    const repeated: Formula[] = [];
    const add = (statement: Statement): void => {
      const record = run?.records.get(statement) ?? records.members.get(statement)?.record;
      if (record) fixed += cycles.vectorAccess + (record.packed ? 2 * cycles.vectorOp : cycles.gatheredField * lanes);
      else fixed += ownCost(statement, analysis, lanes, target);
      if (statement.kind !== "loop") {
        for (const inner of bodiesOf(statement)) if (!alwaysFaults(inner) || hasLoop(inner)) inner.forEach(add);
        return;
      }
      const { trips, fixedTrips = CPU.loops.guessedTrips } = loops.get(statement) ?? {};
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
    return cost > CPU.predication.worthSkipping;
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
  return lengthOf([loop], loops) > CPU.polling.perItem;
}

/** How many trips of a loop may run between two such tests. */
export function tripsBetweenPolls(trip: Body, loops: Loops): number {
  return Math.floor(CPU.polling.perItem / lengthOf(trip, loops));
}

/** How many work items may run between two such tests: a power of two, or less than 1. */
export function itemsBetweenPolls(body: Body, loops: Loops): number {
  return 2 ** Math.floor(Math.log2(CPU.polling.perStrip / (1 + lengthOf(body, loops))));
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
    vectors * (held + 2 * doubles) <= target.registers && vectors * size * doubles <= CPU.interleaving.maxStatements;
  // More lanes would only wait longer for the last of them, at a divider that is busy already.
  if (isUnevenAndSlow) return 1;
  // Each lane of a run is a stream of its own through memory, and a processor follows only so many.
  if (records.runs.size > 0) return Math.max(1, CPU.interleaving.maxStreams / (target.vectorBytes / 4));
  return (waits || sharedLoads >= CPU.interleaving.uniformLoads ? [4, 2] : [2]).find(fits) ?? 1;
}
