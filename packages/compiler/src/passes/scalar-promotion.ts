/**
 * Scalar promotion: keeps an element in a variable while a loop runs, so that `x[i]` is read once, and `c[i] += …` is
 * stored once. Unlike arithmetic, an access may not be safe where the loop makes no trip, so it waits behind a copy of the
 * loop's first test.
 */
import { Builder } from "../ir/builder.ts";
import { Cloner } from "../ir/cloner.ts";
import { isConvergent, terminates } from "../ir/effects.ts";
import { constant, sameValue, TRUE } from "../ir/fold.ts";
import { keepsValues } from "../ir/scalar-types.ts";
import type { ArrayRef, Body, KernelIR, Statement, StatementOf, Value, Variable } from "../ir/types.ts";
import { contains, isCheck, isLoop, leaves, mayOverlap, rewrite, walk } from "../ir/walk.ts";
import { isWithin } from "./counted-loops.ts";
import { simplify } from "./simplify.ts";

type Loop = StatementOf<"loop" | "for">;
type Load = StatementOf<"load">;
type Access = Statement & { array: ArrayRef };

/** What the pass needs to know of one loop. */
class Survey {
  private readonly defined = new Set<number>();
  private readonly accesses: Access[] = [];
  private readonly hasBarrier: boolean;
  /** It can be left for somewhere other than its own end, where no final store would run. */
  private readonly escapes: boolean;

  constructor(loop: Loop) {
    const labels = new Set<number>();
    walk([loop], (statement) => {
      for (const { id } of statement.results) this.defined.add(id);
      if ("array" in statement) this.accesses.push(statement);
      if ("body" in statement) labels.add(statement.label);
    });
    this.hasBarrier = contains(loop.body, isConvergent);
    this.escapes = contains(loop.body, (each) => each.kind === "exit" && !labels.has(each.label));
  }

  isFixed(value: Value): boolean {
    return value.kind === "constant" || !this.defined.has(value.id);
  }

  /** A check that comes out the same in every round. */
  isFixedCheck(statement: Statement): boolean {
    if (statement.kind !== "if" || !isCheck(statement)) return false;
    const own = new Set(statement.yes.flatMap(({ results }) => results.map(({ id }) => id)));
    const isOwn = (value: Value): boolean => value.kind === "temp" && own.has(value.id);
    const isPlain = ({ kind, args }: Statement): boolean =>
      (kind === "compute" || kind === "fault") && args.every((arg) => this.isFixed(arg) || isOwn(arg));
    return this.isFixed(statement.args[0]) && statement.yes.every(isPlain);
  }

  /** The load gives the same value in every round. */
  isSteady({ array, args }: Load): boolean {
    const isWritten = this.accesses.some((each) => each.kind !== "load" && mayOverlap(each.array, array));
    return this.isFixed(args[0]) && !isWritten && (!this.hasBarrier || (array.space === "global" && array.readOnly));
  }

  /** Nothing in the loop reaches the array but at this element. A narrow element is left alone, since stores wrap it. */
  isAlone(load: Load): boolean {
    if (!this.isFixed(load.args[0]) || this.hasBarrier || this.escapes || !keepsValues(load.array.element))
      return false;
    return this.accesses.every(
      (each) => !mayOverlap(each.array, load.array) || (each.kind !== "atomic" && sameElement(each, load)),
    );
  }
}

function sameElement(statement: Statement, load: Load): boolean {
  return "array" in statement && statement.array.id === load.array.id && sameValue(statement.args[0], load.args[0]);
}

/** A plain loop's first way out, if only simple statements come before it; else all of the loop is `rest`. */
function splitAtTest({ kind, body }: Loop): { head: Body; test?: StatementOf<"if">; rest: Body } {
  const at = body.findIndex(({ kind }) => !["get", "set", "compute", "input", "load"].includes(kind));
  const test = body[at];
  const isWayOut =
    kind === "loop" &&
    test?.kind === "if" &&
    leaves(test.yes) !== leaves(test.no) &&
    test.yes.length * test.no.length === 0;
  return isWayOut ? { head: body.slice(0, at), test, rest: body.slice(at + 1) } : { head: [], rest: body };
}

/** Emits the loop's first test again, ahead of it, and gives whether a trip is made. */
function entryTest(b: Builder, loop: Loop, head: Body, test: StatementOf<"if"> | undefined): Value {
  if (loop.kind === "for") return isWithin(b, loop, loop.args[0]);
  if (!test) return TRUE;
  const cloner = new Cloner(b);
  cloner.body(head.filter(({ kind }) => kind !== "set"));
  return leaves(test.yes) ? b.op("not", cloner.value(test.args[0])) : cloner.value(test.args[0]);
}

function promoteIn(b: Builder, loop: Loop): Body {
  const survey = new Survey(loop);
  const { head, test, rest } = splitAtTest(loop);

  // From the test up to the next way out, every round runs every statement.
  const canLeave = (each: Statement): boolean => !survey.isFixedCheck(each) && contains([each], terminates);
  const end = rest.findIndex(canLeave);
  const certain = end < 0 ? rest : rest.slice(0, end);
  const always = head.filter((each) => each.kind === "load" && survey.isSteady(each));
  const kept: { load: Load; variable: Variable; stored: boolean }[] = [];
  for (const load of certain) {
    if (load.kind !== "load" || kept.some((other) => sameElement(load, other.load))) continue;
    // The test's own arm runs even where no round is made, and the variable has no value there.
    if (test && contains([test], (each) => sameElement(each, load))) continue;
    const stored =
      certain.some((each) => each.kind === "store" && sameElement(each, load)) &&
      !head.some((each) => sameElement(each, load));
    if (stored ? survey.isAlone(load) : survey.isSteady(load))
      kept.push({ load, variable: b.variable(load.results[0]!.type), stored });
  }
  const checks = certain.filter((each) => survey.isFixedCheck(each));
  if (always.length + kept.length + checks.length === 0) return [loop];

  const moved = new Set([...always, ...checks]);
  const steadyValues: Statement[] = [];
  const body = rewrite(
    loop.body.filter((each) => !moved.has(each)),
    (statement): Body => {
      const { variable, stored } = kept.find(({ load }) => sameElement(statement, load)) ?? {};
      if (!variable) return [statement];
      if (statement.kind === "store")
        return [{ kind: "set", variable, args: [statement.args[1]!], results: [], at: statement.at }];
      const get: Statement = { kind: "get", variable, args: [], results: [statement.results[0]!], at: statement.at };
      if (!stored) steadyValues.push(get);
      return stored ? [get] : [];
    },
  );

  return b.collect(() => {
    b.at = loop.at;
    for (const load of always) b.emit(load);
    const entered = entryTest(
      b,
      loop,
      head.filter((each) => !moved.has(each)),
      test,
    );
    const read = (): void => {
      for (const check of checks) b.emit(check);
      for (const { load, variable } of kept) b.set(variable, b.load(load.array, load.args[0]));
    };
    b.if(entered, read, () => {
      for (const { variable } of kept) b.set(variable, constant(variable.type, 0));
    });
    for (const get of steadyValues) b.emit(get);
    b.emit({ ...loop, body });
    b.if(entered, () => {
      for (const { load, variable, stored } of kept) if (stored) b.store(load.array, load.args[0], b.get(variable));
    });
  });
}

/** It expects arithmetic to have been hoisted. Gives the same IR if nothing moved. */
export function promoteScalars(ir: KernelIR): KernelIR {
  const b = new Builder(ir.nextId);
  let changed = false;
  const body = rewrite(ir.body, (statement) => {
    const result = isLoop(statement) ? promoteIn(b, statement) : [statement];
    changed ||= result[0] !== statement;
    return result;
  });
  return changed ? simplify({ ...ir, body, nextId: b.nextId }) : ir;
}
