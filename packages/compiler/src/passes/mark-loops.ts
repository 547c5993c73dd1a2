/**
 * Marks the outermost loops whose trips are independent but for their reductions, so that threads may share them. That
 * shows in the last bits of a sum, so this reads wide IR, which is the same whatever range analysis goes on to find.
 */
import { Affine, atomsOf, constantOf } from "../analysis/affine.ts";
import { type Accumulation, LoopReductions } from "../analysis/loop-reductions.ts";
import { countMentions } from "../analysis/variables.ts";
import { isConvergent } from "../ir/effects.ts";
import { isReal } from "../ir/scalar-types.ts";
import type { ArrayRef, Body, KernelIR, LoopReduction, Statement, StatementOf, Type, Value } from "../ir/types.ts";
import { bodiesOf, contains, definitionsIn, escapesFrom, isLoop, isThrow, mapBodies, walk } from "../ir/walk.ts";
import { mostTrips } from "./mark-sums.ts";

type For = StatementOf<"for">;
type Access = Statement & { array: ArrayRef };

/** Every thread of an item runs its other loops whole, so those may have no more trips than this. */
const MAX_REPEATED_TRIPS = 64;
/** A count that starts and steps by no more than this would take days to reach 2^53. */
const MAX_COUNTED = 16;

/**
 * Dependence test: each array that the loop writes is only accumulated into, or has another element in each trip. If the
 * launch works `inPlace`, arrays that overlap have the same elements at the same indices.
 */
function touchesDistinctElements(loop: For, affine: Affine, inPlace: boolean): boolean {
  const groups = new Map<string, Access[]>();
  const used = new Set<number>();
  walk(loop.body, (statement) => {
    for (const arg of statement.args) if (arg.kind === "temp") used.add(arg.id);
    if (!("array" in statement)) return;
    const { array } = statement;
    const name = array.space === "global" ? `group ${array.group}` : `${array.id}`;
    if (!groups.get(name)?.push(statement)) groups.set(name, [statement]);
  });
  const inside = definitionsIn(loop.body);
  const changes = (atom: number): boolean => inside.has(atom) && inside.get(atom)!.kind !== "input";
  return [...groups.values()].every((accesses) => {
    const first = accesses[0]!;
    if (accesses.every(({ kind }) => kind === "load")) return true;
    const isAlike = ({ array }: Access): boolean =>
      array.id === first.array.id || (inPlace && array.element === first.array.element);
    if (first.array.space !== "global" || !accesses.every(isAlike)) return false;
    if (first.kind === "atomic") {
      const accumulates = (each: Access): boolean =>
        each.kind === "atomic" && each.op === first.op && !used.has(each.results[0].id);
      return first.op !== "exchange" && first.op !== "compareExchange" && accesses.every(accumulates);
    }
    const form = affine.of(first.args[0]!);
    const { coefficient, rest } = affine.along(form, loop.results[0].id) ?? {};
    const isSame = (each: Access): boolean =>
      each.kind !== "atomic" && constantOf(affine.add(affine.of(each.args[0]!), form, -1)) === 0;
    return Boolean(constantOf(coefficient)) && !atomsOf(rest!).some(changes) && accesses.every(isSame);
  });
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
  const [mentions, affine] = [countMentions(ir.body), new Affine(ir, "exact")];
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
    return left.size === 0 && touchesDistinctElements(loop, affine, inPlace) ? reductions : undefined;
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
