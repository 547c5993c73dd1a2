/**
 * Finds the f32 sums that must be blocked. A counted loop that ends only at its bound is marked, and `blockSums` splits it
 * once its schedule is known; any other is rewritten here. How a sum is grouped shows in its last bits, so this reads wide
 * IR, which is the same whatever range analysis goes on to find.
 */
import { type Accumulation, LoopReductions } from "../analysis/loop-reductions.ts";
import { Uses } from "../analysis/uses.ts";
import { countMentions } from "../analysis/variables.ts";
import { Builder } from "../ir/builder.ts";
import { isConvergent, isPure, writes } from "../ir/effects.ts";
import { constant } from "../ir/fold.ts";
import type { Body, KernelIR, Statement, StatementOf, Value, Variable } from "../ir/types.ts";
import { bodiesOf, contains, escapesFrom, isCheck, isLoop, leaves, mapBodies, rewrite } from "../ir/walk.ts";
import { constantTrips } from "./counted-loops.ts";

type Loop = StatementOf<"loop" | "for">;

/** The most terms that are added one after another. */
const BLOCK = 4096;
/** A loop with no more terms than this adds them straight to the sum that it is given. */
export const FEW_TERMS = 64;

const NEGATIVE_ZERO = constant("f32", -0);

export function mostTrips(loop: Loop): number {
  return (loop.kind === "for" ? constantTrips(loop) : undefined) ?? Infinity;
}

/** A bound on the trips of the innermost loops in one trip of a list. Those of a longer loop are one term. */
function termsIn(body: Body): number {
  const ofStatement = (statement: Statement): number => {
    const inside = Math.max(1, ...bodiesOf(statement).map(termsIn));
    const terms = isLoop(statement) ? inside * mostTrips(statement) : inside;
    return terms <= FEW_TERMS ? terms : 1;
  };
  return body.reduce((most, statement) => Math.max(most, ofStatement(statement)), 1);
}

/** The last statement of a list that sets a variable, at any depth. */
function lastSetOf({ id }: Variable, list: Body): Statement | undefined {
  return list.findLast((statement) => contains([statement], (each) => each.kind === "set" && each.variable.id === id));
}

function startsFromZero(sum: Variable, before: Body): boolean {
  const set = lastSetOf(sum, before);
  return set?.kind === "set" && set.args[0].kind === "constant" && set.args[0].value === 0;
}

/** A loop that may end anywhere, or hands out its running values, counts its trips and sets its sums aside after each block. */
function emitFlushing(
  b: Builder,
  loop: Loop,
  sums: readonly Accumulation[],
  block: number,
  restarted: Variable[],
): void {
  const count = b.variable("u32");
  const totals = new Map(sums.map(({ variable }) => [variable, b.variable("f32")]));
  const plusTotal = (sum: Variable, value: Value = b.get(sum)): Value => b.op("add", b.get(totals.get(sum)!), value);
  const flush = (sum: Variable): void => {
    b.set(totals.get(sum)!, plusTotal(sum));
    b.set(sum, NEGATIVE_ZERO);
  };
  const finish = (): void => {
    for (const sum of totals.keys()) b.set(sum, plusTotal(sum));
  };
  const exits = escapesFrom([loop]);
  const copied = new Map(sums.flatMap(({ variable, escapes }) => escapes.map(({ id }) => [id, variable])));
  const body = rewrite(loop.body, (each) => {
    if (exits.has(each)) return [...b.collect(finish), each];
    if (each.kind !== "set" || !copied.has(each.variable.id)) return [each];
    return b.collect(() => b.set(each.variable, plusTotal(copied.get(each.variable.id)!, each.args[0])));
  });
  const latch = b.collect(() => {
    const trips = b.op("and", b.op("add", b.get(count), 1), block - 1);
    b.set(count, trips);
    b.if(b.op("eq", trips, 0), () => [...totals.keys()].forEach(flush));
  });
  b.set(count, constant("u32", 0));
  for (const total of totals.values()) b.set(total, NEGATIVE_ZERO);
  restarted.forEach(flush);
  b.emit({ ...loop, body: leaves(body) ? body : [...body, ...latch] });
  finish();
}

/**
 * Code sinking: takes from the end of a list the `set` that starts a sum, and what serves only that, so that no register
 * holds the start through the loop. It takes nothing from before a write, a variable's use or a branch that is no check.
 */
function takeStart(list: Statement[], sum: Variable, uses: Uses): Body {
  const mayPass = (each: Statement): boolean => isPure(each) || isCheck(each) || ["load", "set"].includes(each.kind);
  const tail = list.splice(list.findLastIndex((each) => !mayPass(each)) + 1);
  const taken = new Set([lastSetOf(sum, tail)]);
  for (const statement of tail.toReversed()) {
    const users = statement.results.length > 0 ? uses.usersOf(statement) : [];
    if (users.length > 0 && users.every((user) => taken.has(user))) taken.add(statement);
  }
  for (const statement of tail) if (!taken.has(statement)) list.push(statement);
  return tail.filter((each) => taken.has(each));
}

function emitMarked(b: Builder, loop: StatementOf<"for">, restarted: Variable[], uses: Uses): void {
  const isQuiet = !contains(loop.body, (each) => writes(each) || isConvergent(each));
  const sunk = restarted.map((sum) => (isQuiet ? takeStart(b.list, sum, uses) : []));
  const starts = restarted.map((sum, at) => sunk[at]!.at(-1)?.args[0] ?? b.get(sum));
  for (const sum of restarted) b.set(sum, NEGATIVE_ZERO);
  b.emit(loop);
  for (const [at, sum] of restarted.entries()) {
    b.emitAll(sunk[at]!.slice(0, -1));
    b.set(sum, b.op("add", starts[at]!, b.get(sum)));
  }
}

export function markSums(ir: KernelIR): KernelIR {
  if (ir.arithmetic === "strict" || !contains(ir.body, isLoop)) return ir;
  const b = new Builder(ir.nextId);
  const [mentions, uses] = [countMentions(ir.body), new Uses(ir.body)];

  function emitLoop(original: Loop): void {
    const [trips, terms] = [mostTrips(original), termsIn(original.body)];
    const accumulations = trips * terms > FEW_TERMS ? new LoopReductions(original, mentions).accumulations : [];
    const sums = accumulations.filter(({ variable, op }) => variable.type === "f32" && op === "add");
    const variables = sums.map(({ variable }) => variable);
    // A sum that starts from a large value would stall in its first block, so its start is added last.
    const restarted = variables.filter((each) => !startsFromZero(each, b.list));
    const block = BLOCK / 2 ** Math.ceil(Math.log2(terms));
    const loop = { ...original, body: visit(original.body) };
    b.at = loop.at;
    if (sums.length === 0 || (trips <= block && restarted.length === 0)) b.emit(loop);
    else if (loop.kind === "for" && escapesFrom(loop.body).size === 0 && sums.every(({ escapes }) => !escapes.length))
      emitMarked(b, { ...loop, sums: { variables, block } }, restarted, uses);
    else emitFlushing(b, loop, sums, block, restarted);
  }

  function visit(list: Body): Body {
    return b.collect(() => {
      for (const statement of list) {
        if (isLoop(statement)) emitLoop(statement);
        else b.emit(mapBodies(statement, visit));
      }
    });
  }

  return { ...ir, body: visit(ir.body), nextId: b.nextId };
}
