/**
 * Marks the outermost loops whose trips are independent but for their reductions, so that threads may share them. That
 * shows in the last bits of a sum, so this reads wide IR, which is the same whatever range analysis goes on to find.
 */
import { type Footprint, mayMeet } from "../analysis/dependence-test.ts";
import { type Accumulation, LoopReductions } from "../analysis/loop-reductions.ts";
import { type Access, ValueGraph } from "../analysis/value-graph.ts";
import { countMentions } from "../analysis/variables.ts";
import { isConvergent, writes } from "../ir/effects.ts";
import { isReal } from "../ir/scalar-types.ts";
import type { Body, KernelIR, LoopReduction, Statement, StatementOf, Type, Value } from "../ir/types.ts";
import {
  bodiesOf,
  contains,
  escapesFrom,
  isLoop,
  isThrow,
  mapBodies,
  mayOverlap,
  memoryOf,
  usedTemps,
  walk,
} from "../ir/walk.ts";
import { mostTrips } from "./mark-sums.ts";

type For = StatementOf<"for">;

/** Every thread of an item runs its other loops whole, so those may have no more trips than this. */
const MAX_REPEATED_TRIPS = 64;
/** A count that starts and steps by no more than this would take days to reach 2^53. */
const MAX_COUNTED = 16;
/** Each pair of a loop's accesses to what it writes is tested. */
const MAX_TESTED_ACCESSES = 24;
const ANY_LAUNCH = { rank: 3, threads: undefined };

/**
 * Whether no two trips of an outermost loop reach an element that either writes, but to accumulate into it. If the launch
 * works `inPlace`, arrays that overlap start at the same byte.
 */
function carriesNoDependence(loop: For, graph: () => ValueGraph, inPlace: boolean): boolean {
  const [written, used] = [new Set<string>(), usedTemps(loop.body)];
  const statements = new Set<Statement>();
  walk(loop.body, (each) => "array" in each && writes(each) && written.add(memoryOf(each.array)));
  walk(loop.body, (each) => "array" in each && written.has(memoryOf(each.array)) && statements.add(each));
  if (statements.size === 0) return true;
  if (statements.size > MAX_TESTED_ACCESSES) return false;

  const areIndependent = (first: Access, second: Access): boolean => {
    const [x, y] = [first.statement, second.statement];
    if (!mayOverlap(x.array, y.array) || (x.kind === "load" && y.kind === "load")) return true;
    const isPlaced = x.array.id === y.array.id || (inPlace && x.array.element === y.array.element);
    if (x.array.space !== "global" || !isPlaced) return false;
    if (x.kind === "atomic" && y.kind === "atomic")
      return x.op === y.op && x.op !== "exchange" && x.op !== "compareExchange" && !used.has(x.results[0].id);
    if (x.kind === "atomic" || y.kind === "atomic") return false;
    const footprintOf = ({ index, guard }: Access): Footprint => ({
      index,
      guard,
      spread: 0,
      element: x.array.element,
      start: 0,
    });
    const trip = first.trips[0]!;
    return !mayMeet(footprintOf(first), footprintOf(second), { distinct: [trip.id], common: [], trip }, ANY_LAUNCH);
  };
  const accesses = graph().accesses.filter(({ statement }) => statements.has(statement));
  return accesses.every((first, at) => accesses.slice(at).every((second) => areIndependent(first, second)));
}

/**
 * Whether several threads can share a work item. All of them run what lies outside its marked loops, so that must be
 * short; and until the last such loop, what it writes must be something that nothing reads.
 */
function canShare(body: Body): boolean {
  const [marked, outside]: [For[], Statement[]] = [[], []];
  let early = 0;
  const visit = (list: Body): void => {
    for (const statement of list) {
      if (statement.kind === "for" && statement.reductions) {
        marked.push(statement);
        early = outside.length;
      } else {
        outside.push(statement);
        bodiesOf(statement).forEach(visit);
      }
    }
  };
  visit(body);
  const busy = new Set<number>();
  const groupOf = (each: Statement): number =>
    "array" in each && each.array.space === "global" ? each.array.group : -1;
  walk(body, (each) => each.kind === "load" && busy.add(groupOf(each)));
  walk(marked, (each) => busy.add(groupOf(each)));
  const isHarmless = (each: Statement): boolean =>
    each.kind === "store"
      ? groupOf(each) < 0 || !busy.has(groupOf(each))
      : each.kind !== "atomic" && each.kind !== "log";
  const isShort = (each: Statement): boolean => !isLoop(each) || mostTrips(each) <= MAX_REPEATED_TRIPS;

  // A whole sum that keeps its check is not shared. That depends on earlier launches, which no real's bits may.
  const reductions = marked.flatMap((loop) => loop.reductions!);
  const rounds = reductions.some(({ op, variable }) => op === "add" && isReal(variable.type));
  if (rounds && reductions.some(({ mayOverflow }) => mayOverflow)) return false;
  return outside.every(isShort) && outside.slice(0, early).every(isHarmless);
}

export function markLoops(ir: KernelIR, inPlace = false): KernelIR {
  if (ir.threads || !contains(ir.body, isLoop)) return ir;
  const mentions = countMentions(ir.body);
  let values: ValueGraph | undefined;
  const graph = (): ValueGraph => (values ??= new ValueGraph(ir.body));
  const starts = new Map<number, Value>();
  const mayRegroup = (type: Type): boolean =>
    type === "f64" ? ir.arithmetic === "relaxed" : type !== "f32" || ir.arithmetic !== "strict";

  /** JavaScript never makes the trips after a `throw`, so their checks must not fail first. */
  function isOrdered(each: Statement): boolean {
    if (each.kind === "atomic") return each.op === "add" && !mayRegroup(each.results[0].type);
    return each.kind === "log" || isConvergent(each) || isThrow(each);
  }

  function reductionOf({ variable, op, terms }: Accumulation): LoopReduction | undefined {
    const { type, id } = variable;
    if (op !== "add") return { variable, op };
    if (isReal(type)) return mayRegroup(type) ? { variable, op } : undefined;
    const isSmall = (value: Value): boolean => value.kind === "constant" && Math.abs(value.value) <= MAX_COUNTED;
    return [starts.get(id)!, ...terms].every(isSmall) ? { variable, op } : { variable, op, mayOverflow: true };
  }

  /** The reductions of a loop that carries nothing else. */
  function reductionsOf(loop: For): LoopReduction[] | undefined {
    if (escapesFrom(loop.body).size > 0 || contains(loop.body, isOrdered)) return undefined;
    const found = new LoopReductions(loop, mentions);
    const reductions = found.accumulations.flatMap((each) => reductionOf(each) ?? []);
    const left = new Set(found.carried.map(({ id }) => id));
    for (const { variable } of reductions) left.delete(variable.id);
    for (const variable of found.carried) {
      const selection = left.has(variable.id) ? found.selection(variable) : undefined;
      if (!selection) continue;
      reductions.push(selection);
      for (const { id } of [variable, ...selection.companions!]) left.delete(id);
    }
    return left.size === 0 && carriesNoDependence(loop, graph, inPlace) ? reductions : undefined;
  }

  function mark(list: Body): Body {
    return list.map((statement) => {
      if (statement.kind === "set") starts.set(statement.variable.id, statement.args[0]);
      if (!isLoop(statement)) return mapBodies(statement, mark);
      const reductions = statement.kind === "for" ? reductionsOf(statement) : undefined;
      return reductions ? { ...statement, reductions } : statement;
    });
  }

  const body = mark(ir.body);
  return canShare(body) ? { ...ir, body } : ir;
}
