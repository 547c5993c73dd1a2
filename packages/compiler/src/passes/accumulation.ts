/** Privatises an element that a loop only accumulates into: its trips share a variable, and one atomic follows the loop. */
import { identityOf, isAccumulating } from "../analysis/reductions.ts";
import { Builder } from "../ir/builder.ts";
import { isConvergent, isPure } from "../ir/effects.ts";
import { constant, sameValue } from "../ir/fold.ts";
import { isReal } from "../ir/scalar-types.ts";
import type { Body, KernelIR, LoopReduction, Statement, StatementOf, Value } from "../ir/types.ts";
import { contains, isLoop, mayOverlap, rewrite, usedTemps, walk } from "../ir/walk.ts";
import { simplify } from "./simplify.ts";
import { isSpread } from "./spreading.ts";

type Access = Extract<Statement, { array: unknown }>;

/** A loop with more atomics than this is left alone. */
const MAX_ATOMICS = 64;

function accumulateIn(b: Builder, loop: StatementOf<"loop" | "for">, isUsed: Set<number>, strict: boolean): Body {
  const accesses: Access[] = [];
  const [labels, varying] = [new Set<number>(), new Set<number>()];
  const varies = (value: Value): boolean => value.kind === "temp" && varying.has(value.id);
  walk([loop], (statement) => {
    if ("array" in statement) accesses.push(statement);
    if ("body" in statement) labels.add(statement.label);
    const isSteady = statement.kind === "load" && statement.array.space === "global" && statement.array.readOnly;
    if (!(isPure(statement) || isSteady) || statement.args.some(varies))
      for (const { id } of statement.results) varying.add(id);
  });
  const atomics = accesses.filter((each) => each.kind === "atomic");
  // A loop that reads atomically may be waiting for an answer to what it has added.
  const mayWait = atomics.some(({ results }) => isUsed.has(results[0].id)) || contains(loop.body, isConvergent);
  if (mayWait || atomics.length > MAX_ATOMICS) return [loop];

  const totals = atomics.flatMap((atomic) => {
    const { op, array, args, results } = atomic;
    const { type } = results[0];
    if (!isAccumulating(op, array.element) || (strict && isReal(type))) return [];
    const commutes = (each: Access): boolean =>
      !mayOverlap(each.array, array) || (each.kind === "atomic" && each.op === op && each.array.id === array.id);
    const members = atomics.filter((each) => each.array.id === array.id && sameValue(each.args[0], args[0]));
    if (members[0] !== atomic || varies(args[0]) || !accesses.every(commutes)) return [];
    return {
      ...atomic,
      op,
      members,
      index: b.variable(args[0].type),
      total: b.variable(type),
      isTouched: b.variable("i32"),
    };
  });
  if (totals.length === 0) return [loop];

  // Only an index that was used is known to be in range.
  const flush = (): void => {
    for (const { op, array, index, total, isTouched, at } of totals) {
      b.at = at;
      b.if(b.op("ne", b.get(isTouched), 0), () => b.atomic(op, array, b.get(index), b.get(total)));
    }
  };
  const redirect = (statement: Statement): void => {
    const found = statement.kind === "atomic" && totals.find(({ members }) => members.includes(statement));
    if (statement.kind === "exit" && !labels.has(statement.label)) flush();
    if (!found) {
      b.emit(statement);
      return;
    }
    b.set(found.total, b.op(found.op, b.get(found.total), statement.args[1]!));
    b.set(found.index, statement.args[0]!);
    b.set(found.isTouched, constant("i32", 1));
  };
  // Threads that share a marked loop must combine the new variables too. No index that was used is below 0.
  const added = totals.flatMap(({ op, index, total, isTouched }): LoopReduction[] => [
    { variable: total, op },
    { variable: index, op: "max" },
    { variable: isTouched, op: "or" },
  ]);
  const marks = isSpread(loop) && { reductions: [...loop.reductions, ...added] };
  return b.collect(() => {
    for (const { op, array, index, total, isTouched } of totals) {
      b.set(index, constant(index.type, 0));
      b.set(total, constant(total.type, identityOf(op, array.element)));
      b.set(isTouched, constant("i32", 0));
    }
    b.emit({ ...loop, ...marks, body: rewrite(loop.body, (statement) => b.collect(() => redirect(statement))) });
    flush();
  });
}

/** Gives the same IR if nothing moved. */
export function accumulateInLoops(ir: KernelIR): KernelIR {
  if (!contains(ir.body, ({ kind }) => kind === "atomic")) return ir;
  const b = new Builder(ir.nextId);
  const isUsed = usedTemps(ir.body);
  const strict = ir.arithmetic === "strict";
  const body = rewrite(ir.body, (each) => (isLoop(each) ? accumulateIn(b, each, isUsed, strict) : [each]));
  return b.nextId === ir.nextId ? ir : simplify({ ...ir, body, nextId: b.nextId });
}
