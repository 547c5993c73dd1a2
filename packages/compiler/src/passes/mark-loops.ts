/**
 * Marks the loops whose trips are independent but for their reductions, and the f32 sums that must be blocked. How a
 * sum is grouped shows in its last bits, so this reads wide IR, which is the same whatever range analysis goes on to find.
 */
import { Affine, atomsOf, constantOf } from "../analysis/affine.ts";
import { type Accumulation, LoopReductions } from "../analysis/loop-reductions.ts";
import { countMentions } from "../analysis/variables.ts";
import { Builder } from "../ir/builder.ts";
import { isConvergent } from "../ir/effects.ts";
import { constant } from "../ir/fold.ts";
import { isReal } from "../ir/scalar-types.ts";
import type { ArrayRef, Body, KernelIR, LoopReduction, Statement, StatementOf, Value } from "../ir/types.ts";
import {
  bodiesOf,
  contains,
  definitionsIn,
  escapesFrom,
  isLoop,
  leaves,
  mapBodies,
  rewrite,
  walk,
} from "../ir/walk.ts";
import { constantTrips } from "./counted-loops.ts";

type Loop = StatementOf<"loop" | "for">;
type Access = Statement & { array: ArrayRef };

/** The most terms that are added one after another. */
export const SUM_BLOCK = 4096;
/** An inner loop with no more terms than this adds them straight to the sum of the loop around it. */
const FEW_TERMS = 64;

const NEGATIVE_ZERO = constant("f32", -0);

/** A bound on the trips of the innermost loops in one trip of a list. Those of a longer loop are one term. */
function termsIn(body: Body): number {
  const ofStatement = (statement: Statement): number => {
    const inside = Math.max(1, ...bodiesOf(statement).map(termsIn));
    if (!isLoop(statement)) return inside;
    const terms = inside * ((statement.kind === "for" ? constantTrips(statement) : undefined) ?? Infinity);
    return terms <= FEW_TERMS ? terms : 1;
  };
  return body.reduce((most, statement) => Math.max(most, ofStatement(statement)), 1);
}

/** Dependence test: each array that the loop writes is only accumulated into, or has another element in each trip. */
function touchesDistinctElements(loop: StatementOf<"for">, affine: Affine): boolean {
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
    if (first.array.space !== "global" || accesses.some(({ array }) => array.id !== first.array.id)) return false;
    if (first.kind === "atomic") {
      const commutes = first.op !== "exchange" && first.op !== "compareExchange";
      return (
        commutes &&
        accesses.every((each) => each.kind === "atomic" && each.op === first.op && !used.has(each.results[0].id))
      );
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
  const [marked, others, outside]: [StatementOf<"for">[], Loop[], Statement[]] = [[], [], []];
  let early = 0;
  const visit = (list: Body): void => {
    for (const statement of list) {
      if (statement.kind === "for" && statement.reductions) {
        marked.push(statement);
        early = outside.length;
      } else if (isLoop(statement)) {
        others.push(statement);
        walk(statement.body, (each) => outside.push(each));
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
  // Whether a whole sum keeps its check depends on earlier launches, which the bits of a real one must not.
  const reductions = marked.flatMap((loop) => loop.reductions!);
  const isMixed =
    reductions.some((each) => each.mayOverflow) &&
    reductions.some(({ op, variable }) => op === "add" && isReal(variable.type));
  const isShort = (loop: Loop): boolean => loop.kind === "for" && (constantTrips(loop) ?? Infinity) <= FEW_TERMS;
  return !isMixed && others.every(isShort) && outside.slice(0, early).every(isHarmless);
}

export function markLoops(ir: KernelIR): KernelIR {
  if (!contains(ir.body, isLoop)) return ir;
  const b = new Builder(ir.nextId);
  const mentions = countMentions(ir.body);
  const affine = new Affine(ir, "exact");
  /** The variables that hold the running value of a sum in an outer or earlier loop. */
  const summing = new Set<number>();

  function mayRegroup({ variable: { type }, op }: Accumulation): boolean {
    if (!isReal(type) || op !== "add") return true;
    return type === "f32" ? ir.arithmetic !== "strict" : ir.arithmetic === "relaxed";
  }

  /** The reductions of a loop that carries nothing else. */
  function reductionsOf(
    loop: StatementOf<"for">,
    found: LoopReductions,
    accumulations: readonly Accumulation[],
  ): LoopReduction[] | undefined {
    const reductions: LoopReduction[] = accumulations.map(({ variable, op, counts }) =>
      variable.type === "i64" && op === "add" && !counts ? { variable, op, mayOverflow: true } : { variable, op },
    );
    const left = new Set(found.carried.map(({ id }) => id));
    for (const { variable } of reductions) left.delete(variable.id);
    for (const variable of found.carried) {
      const selection = left.has(variable.id) ? found.selection(variable) : undefined;
      if (!selection) continue;
      reductions.push(selection);
      for (const { id } of [variable, ...selection.companions!]) left.delete(id);
    }
    const isOrdered = contains(loop.body, (each) => each.kind === "log" || isConvergent(each));
    return left.size === 0 && !isOrdered && touchesDistinctElements(loop, affine) ? reductions : undefined;
  }

  /** A loop that may end anywhere keeps count of its trips, and sets its sums aside after each block of them. */
  function emitFlushing(
    loop: Loop,
    sums: readonly Accumulation[],
    restarts: (sum: Accumulation) => boolean,
    block: number,
  ): void {
    const count = b.variable("u32");
    const totals = sums.map(() => b.variable("f32"));
    const addTotal = (at: number, value: Value): Value => b.op("add", b.get(totals[at]!), value);
    const flush = ({ variable }: Accumulation, at: number): void => {
      b.set(totals[at]!, addTotal(at, b.get(variable)));
      b.set(variable, NEGATIVE_ZERO);
    };
    const finish = (): void => {
      for (const [at, { variable }] of sums.entries()) b.set(variable, addTotal(at, b.get(variable)));
    };
    b.set(count, constant("u32", 0));
    for (const [at, sum] of sums.entries()) {
      b.set(totals[at]!, NEGATIVE_ZERO);
      if (restarts(sum)) flush(sum, at);
    }
    const escaping = escapesFrom([loop]);
    const body = rewrite(loop.body, (statement) => {
      if (escaping.has(statement)) return [...b.collect(finish), statement];
      const at =
        statement.kind === "set"
          ? sums.findIndex(({ escapes }) => escapes.some(({ id }) => id === statement.variable.id))
          : -1;
      return at < 0 || statement.kind !== "set"
        ? [statement]
        : b.collect(() => b.set(statement.variable, addTotal(at, statement.args[0])));
    });
    const latch = b.collect(() => {
      const trips = b.op("and", b.op("add", b.get(count), 1), block - 1);
      b.set(count, trips);
      b.if(b.op("eq", trips, 0), () => sums.forEach(flush));
    });
    b.emit({ ...loop, body: leaves(body) ? body : [...body, ...latch] });
    finish();
  }

  function emitLoop(original: Loop, starts: ReadonlyMap<number, Value>, isOutermost: boolean): void {
    const found = new LoopReductions(original, mentions);
    const accumulations = found.carried.flatMap((variable) => found.accumulation(variable) ?? []).filter(mayRegroup);
    const isRegular = original.kind === "for" && escapesFrom(original.body).size === 0;
    const terms = termsIn(original.body);
    const trips = (original.kind === "for" ? constantTrips(original) : undefined) ?? Infinity;
    const sums =
      trips * terms <= FEW_TERMS
        ? []
        : accumulations.filter(({ variable, op }) => variable.type === "f32" && op === "add");
    // A sum that goes on from another would stall in its first block, so it starts again from zero.
    const continued = new Set(
      sums.filter(({ variable }) => {
        const start = starts.get(variable.id);
        const source = start && affine.definitionOf(start);
        return summing.has(variable.id) || (source?.kind === "get" && summing.has(source.variable.id));
      }),
    );
    for (const { variable, holders } of sums) for (const { id } of [variable, ...holders]) summing.add(id);
    const block = SUM_BLOCK / 2 ** Math.ceil(Math.log2(terms));
    const loop = { ...original, body: visit(original.body, false) };
    b.at = loop.at;
    if (loop.kind !== "for" || !isRegular) {
      if (sums.length > 0 && (trips > block || continued.size > 0))
        emitFlushing(loop, sums, (sum) => continued.has(sum), block);
      else b.emit(loop);
      return;
    }
    const earlier = [...continued].map(({ variable }) => ({ variable, value: b.get(variable) }));
    for (const { variable } of earlier) b.set(variable, NEGATIVE_ZERO);
    const reductions = isOutermost ? reductionsOf(original as typeof loop, found, accumulations) : undefined;
    const blocked = sums.length > 0 && { sums: { variables: sums.map(({ variable }) => variable), block } };
    b.emit({ ...loop, ...blocked, ...(reductions && { reductions }) });
    for (const { variable, value } of earlier) b.set(variable, b.op("add", value, b.get(variable)));
  }

  function visit(list: Body, isOutermost: boolean): Body {
    const starts = new Map<number, Value>();
    return b.collect(() => {
      for (const statement of list) {
        if (statement.kind === "set") starts.set(statement.variable.id, statement.args[0]);
        if (isLoop(statement)) emitLoop(statement, starts, isOutermost);
        else b.emit(mapBodies(statement, (inner) => visit(inner, isOutermost)));
      }
    });
  }

  const marked = visit(ir.body, true);
  const unmarked = (each: Statement): Body => {
    if (each.kind !== "for") return [each];
    const { reductions: _, ...loop } = each;
    return [loop];
  };
  return { ...ir, body: !ir.threads && canShare(marked) ? marked : rewrite(marked, unmarked), nextId: b.nextId };
}
