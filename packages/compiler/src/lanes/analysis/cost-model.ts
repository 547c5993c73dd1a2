/** The cost model: rough cycles for a step, from the constants in `costs.ts`. No result depends on it. */

import { alwaysFaults, type Uniformity } from "../../analysis/uniformity.ts";
import { CPU } from "../../costs.ts";
import { OPERATORS } from "../../ir/operators.ts";
import { isReal, TYPES } from "../../ir/scalar-types.ts";
import type { Body, Operator, Statement, StatementOf, Type, Value, Variable } from "../../ir/types.ts";
import { bodiesOf, contains, leaves, sizeOf, walk } from "../../ir/walk.ts";
import { placesOf } from "../../passes/constant-division.ts";
import { type Formula, product, sum } from "../formula.ts";
import type { Target } from "../ir/types.ts";
import { kindOfAccess } from "../vectoriser/accesses.ts";
import type { GroupedLoop } from "./access-groups.ts";
import { hasLoop } from "./counted-loops.ts";
import type { Region } from "./region.ts";

const { cycles, operators } = CPU;

/** Only the widest instruction sets have these, or convert between reals and 64-bit integers. */
const EMULATED_ON_I64 = new Set<Operator>(["mul", "abs", "min", "max", "shr"]);

function registersOf(type: Type): number {
  return Math.ceil(TYPES[type].bits / 32);
}

function isSlowDivision(statement: Statement): boolean {
  if (statement.kind !== "compute" || (statement.op !== "div" && statement.op !== "rem")) return false;
  return !isReal(statement.results[0].type) && statement.args[1]!.kind !== "constant";
}

function widthOf({ args, results }: Statement): number {
  return Math.max(1, ...[...args, ...results].map(({ type }) => registersOf(type)));
}

/** A way out is taken at most once, and a single statement needs no jump. */
function isPredictable({ yes, no }: StatementOf<"if">): boolean {
  return leaves(yes) || leaves(no) || yes.length + no.length === 1;
}

function computeCost(statement: StatementOf<"compute">, uniformity: Uniformity, lanes: number, target: Target): number {
  const { op, args, results } = statement;
  const types = [...args, ...results].map(({ type }) => type);
  const vector = cycles.vectorOp * widthOf(statement);
  const divides = op === "div" || op === "rem";
  const dividesIntegers = divides && !isReal(results[0].type);
  const weight = OPERATORS[op].slow ? operators.slow : 1;
  if (divides && args[1]!.kind === "constant" && placesOf(args[1]!.value) !== undefined)
    return operators.shiftDivision * (lanes > 1 ? vector : cycles.scalarOp);
  if (dividesIntegers && lanes === 1) return cycles.scalarDivision * widthOf(statement);
  if (uniformity.shape(results[0]).exact) return (types.some(isReal) ? cycles.vectorOp : cycles.scalarOp) * weight;
  const isWide = types.includes("i64");
  // Integers are divided as doubles.
  if (dividesIntegers) {
    const converting = 2 * cycles.vectorOp * (isWide ? operators.wideDivision : operators.division);
    return converting + Math.max(2 * cycles.vectorOp * weight, lanes * cycles.dividedLane);
  }
  if (!isWide || target.vectorBytes >= 64) return vector * weight;
  if (op === "convert" && types.some(isReal)) return lanes * cycles.laneByLane;
  return EMULATED_ON_I64.has(op) ? vector * operators.emulated : vector;
}

/** What one statement costs for all lanes, without those inside it. */
function ownCost(statement: Statement, uniformity: Uniformity, lanes: number, target: Target): number {
  const registers = widthOf(statement);
  switch (statement.kind) {
    case "compute":
      return computeCost(statement, uniformity, lanes, target);
    case "load":
    case "store": {
      const kind = lanes === 1 ? "scalar" : kindOfAccess(statement, uniformity);
      if (kind === "scalar") return cycles.scalarAccess;
      if (kind === "reversed") return (cycles.vectorAccess + cycles.vectorOp) * registers;
      if (kind === "scattered") return cycles.gather * lanes;
      return cycles.vectorAccess * registers + (kind === "contiguous" ? 0 : operators.strideTest * cycles.vectorOp);
    }
    case "atomic":
    case "log": {
      const moved = 1 + statement.args.filter((arg) => !uniformity.isUniform(arg)).length;
      return lanes * (cycles.atomic + (lanes > 1 ? Math.max(2, moved) * cycles.laneByLane : 0));
    }
    case "combine":
      return 2 * Math.log2(lanes) * cycles.vectorOp * registers;
    case "contribute":
      return lanes > 1 ? cycles.vectorOp * registers : cycles.scalarContribution;
    case "set":
      return uniformity.blends.has(statement) ? cycles.vectorOp * registers : 0;
    case "if":
      if (!uniformity.isUniform(statement.args[0])) return 2 * cycles.vectorOp;
      return lanes > 1 || isPredictable(statement) ? cycles.scalarOp : cycles.branch;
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
  { body, uniformity, loops, groups }: Region,
  lanes: number,
  target: Target,
  guesses = false,
): Formula {
  const ofList = (list: Body, unrolled?: GroupedLoop): Formula => {
    let fixed = 0;
    const repeated: Formula[] = [];
    const add = (statement: Statement): void => {
      const group = unrolled?.groups.get(statement) ?? groups.members.get(statement)?.group;
      if (group) fixed += cycles.vectorAccess + (group.packed ? 2 * cycles.vectorOp : cycles.gatheredField * lanes);
      else fixed += ownCost(statement, uniformity, lanes, target);
      if (statement.kind !== "loop") {
        for (const inner of bodiesOf(statement)) if (!alwaysFaults(inner) || hasLoop(inner)) inner.forEach(add);
        return;
      }
      const { trips, fixedTrips = CPU.loops.guessedTrips, isMinor } = loops.get(statement) ?? {};
      const waiting = uniformity.diverges(statement) ? CPU.loops.divergence : 1;
      const trip = ofList(statement.body, groups.unrolled.get(statement));
      repeated.push(product(sum(1, isMinor ? 0 : guesses ? fixedTrips : (trips ?? fixedTrips)), waiting, trip));
    };
    list.forEach(add);
    return sum(fixed, ...repeated);
  };
  return ofList(body);
}

/** Whether the statements of a list from `start` on cost more than testing for an active lane. */
export function isWorthSkipping(body: Body, start: number, uniformity: Uniformity, target: Target): boolean {
  let cost = 0;
  const exceeds = (statement: Statement): boolean => {
    cost += ownCost(statement, uniformity, 8, target);
    return cost > CPU.predication.worthSkipping;
  };
  return body.some((statement, at) => at >= start && contains([statement], exceeds));
}

/** The vector registers that stay in use all through a loop, for one vector of work items. */
function heldThrough(loop: Body, uniformity: Uniformity): number {
  const defined = new Set<number>();
  const held = new Map<number, number>();
  const hold = (value: Value | Variable): void => {
    if (!("id" in value) || defined.has(value.id) || uniformity.shape(value).exact) return;
    held.set(value.id, registersOf(value.type));
  };
  const visit = (list: Body): void => {
    for (const statement of list) {
      statement.args.forEach(hold);
      if (statement.kind === "get" && uniformity.liveness.has(uniformity.liveness.before(loop), statement.variable)) {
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
 * The interleave count: how many vectors a step should have in flight.
 * A processor overlaps short steps by itself, but not the trips of a
 * loop or the additions of a sum, each of which waits for the one before.
 */
export function interleaveCount({ body, uniformity, loops, groups }: Region, target: Target): number {
  let held = 0;
  let waits = false;
  let diverges = false;
  let isUnevenAndSlow = false;
  let doubles = 1;
  let sharedLoads = 0;
  walk(body, (statement) => {
    if (statement.kind === "loop" && uniformity.diverges(statement)) {
      diverges = true;
      isUnevenAndSlow ||= contains(
        statement.body,
        (each) => isSlowDivision(each) && !uniformity.isUniform(each.results[0]!),
      );
    }
    if (statement.kind === "loop" && !loops.get(statement)?.isMinor)
      held = Math.max(held, heldThrough(statement.body, uniformity));
    if (statement.results.some((result) => result.type === "f64" && !uniformity.isUniform(result))) doubles = 2;
    if (statement.kind === "load" && uniformity.isUniform(statement.results[0]!)) sharedLoads++;
    waits ||= statement.kind === "loop" || statement.kind === "contribute";
  });
  const size = sizeOf(body);
  // Each trip of a divergent loop waits for its exit test, which hides the spilling of a few temporaries.
  // With the wider vectors of native code, more lanes lost as much to divergence.
  const needed = held + (diverges && target.jit ? 0 : CPU.interleaving.temporaries * doubles);
  const fits = (vectors: number): boolean =>
    vectors * needed <= target.registers && vectors * size * doubles <= CPU.interleaving.maxStatements;
  // More lanes would only wait longer for the last of them, at a divider that is busy already.
  if (isUnevenAndSlow) return 1;
  // Each lane of a loop with grouped accesses is a stream of its own through memory, and a processor follows only so many.
  if ([...groups.unrolled.keys()].some((loop) => !loops.get(loop)!.isMinor))
    return Math.max(1, CPU.interleaving.maxStreams / (target.vectorBytes / 4));
  return (waits || sharedLoads >= CPU.interleaving.uniformLoads ? [4, 2] : [2]).find(fits) ?? 1;
}
