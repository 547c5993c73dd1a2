/**
 * Scalar promotion: keeps an element in a variable while a loop runs, so that `x[i]` is read once, and `c[i] += …` is
 * stored once. Unlike arithmetic, an access may not be safe where the loop makes no trip, so it waits behind a copy of the
 * loop's first test.
 */
import { Builder } from "../ir/builder.ts";
import { Cloner } from "../ir/cloner.ts";
import { isConvergent, terminates } from "../ir/effects.ts";
import { constant, keyOfValue, TRUE } from "../ir/fold.ts";
import { keepsValues } from "../ir/scalar-types.ts";
import type { Body, KernelIR, Statement, StatementOf, Value, Variable } from "../ir/types.ts";
import { contains, isCheck, isLoop, leaves, memoryOf, rewrite, walk } from "../ir/walk.ts";
import { isWithin } from "./counted-loops.ts";
import { simplify } from "./simplify.ts";
import { isSpread } from "./spreading.ts";

type Loop = StatementOf<"loop" | "for">;
type Load = StatementOf<"load">;

/** What the pass needs to know of one loop. */
class LoopSummary {
  private readonly defined = new Set<number>();
  private readonly written = new Set<string>();
  /** For each memory, the one element that the loop reaches; undefined if there are more, or it has an atomic. */
  private readonly onlyElements = new Map<string, string | undefined>();
  private readonly hasBarrier: boolean;
  /** It can be left for somewhere other than its own end, where no final store would run. */
  private readonly escapes: boolean;

  constructor(loop: Loop) {
    const labels = new Set<number>();
    walk([loop], (statement) => {
      for (const { id } of statement.results) this.defined.add(id);
      if ("body" in statement) labels.add(statement.label);
      if (!("array" in statement)) return;
      const [memory, element] = [memoryOf(statement.array), elementOf(statement)];
      const isOnly = !this.onlyElements.has(memory) || this.onlyElements.get(memory) === element;
      this.onlyElements.set(memory, isOnly && statement.kind !== "atomic" ? element : undefined);
      if (statement.kind !== "load") this.written.add(memory);
    });
    this.hasBarrier = contains(loop.body, isConvergent);
    this.escapes = contains(loop.body, (each) => each.kind === "exit" && !labels.has(each.label));
  }

  isInvariant(value: Value): boolean {
    return value.kind === "constant" || !this.defined.has(value.id);
  }

  /** A check that comes out the same in every trip. */
  isInvariantCheck(statement: Statement): boolean {
    if (statement.kind !== "if" || !isCheck(statement)) return false;
    const own = new Set(statement.yes.flatMap(({ results }) => results.map(({ id }) => id)));
    const isOwn = (value: Value): boolean => value.kind === "temp" && own.has(value.id);
    const isPlain = ({ kind, args }: Statement): boolean =>
      (kind === "compute" || kind === "fault") && args.every((arg) => this.isInvariant(arg) || isOwn(arg));
    return this.isInvariant(statement.args[0]) && statement.yes.every(isPlain);
  }

  /** The load gives the same value in every trip. */
  isInvariantLoad({ array, args }: Load): boolean {
    const isWritten = this.written.has(memoryOf(array));
    return (
      this.isInvariant(args[0]) && !isWritten && (!this.hasBarrier || (array.space === "global" && array.readOnly))
    );
  }

  /** Nothing in the loop reaches the array but at this element. A narrow element is left alone, since stores wrap it. */
  isAlone(load: Load): boolean {
    if (!this.isInvariant(load.args[0]) || this.hasBarrier || this.escapes || !keepsValues(load.array.element))
      return false;
    return this.onlyElements.get(memoryOf(load.array)) === elementOf(load);
  }
}

function elementOf(statement: Statement): string | undefined {
  return "array" in statement ? `${statement.array.id} ${keyOfValue(statement.args[0])}` : undefined;
}

function elementsIn(body: Body): Set<string | undefined> {
  const elements = new Set<string | undefined>();
  walk(body, (statement) => elements.add(elementOf(statement)));
  return elements;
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
  const summary = new LoopSummary(loop);
  const { head, test, rest } = splitAtTest(loop);

  // From the test up to the next way out, every trip runs every statement.
  const canLeave = (each: Statement): boolean => !summary.isInvariantCheck(each) && contains([each], terminates);
  const end = rest.findIndex(canLeave);
  const certain = end < 0 ? rest : rest.slice(0, end);
  const always = head.filter((each) => each.kind === "load" && summary.isInvariantLoad(each));
  const [inHead, inStores] = [elementsIn(head), elementsIn(certain.filter(({ kind }) => kind === "store"))];
  // The test's own arm runs even where no trip is made, and the variable has no value there.
  const inTest = elementsIn(test ? [test] : []);
  const kept = new Map<string | undefined, { load: Load; variable: Variable; stored: boolean }>();
  for (const load of certain) {
    const element = elementOf(load);
    if (load.kind !== "load" || kept.has(element) || inTest.has(element)) continue;
    const stored = inStores.has(element) && !inHead.has(element);
    // Threads that share a marked loop would each have a variable of their own.
    if (stored ? summary.isAlone(load) && !isSpread(loop) : summary.isInvariantLoad(load))
      kept.set(element, { load, variable: b.variable(load.results[0]!.type), stored });
  }
  const checks = certain.filter((each) => summary.isInvariantCheck(each));
  if (always.length + kept.size + checks.length === 0) return [loop];

  const moved = new Set([...always, ...checks]);
  const stays = (statement: Statement): boolean => !moved.has(statement);
  const invariantReads: Statement[] = [];
  const body = rewrite(loop.body.filter(stays), (statement): Body => {
    const { variable, stored } = kept.get(elementOf(statement)) ?? {};
    if (!variable) return [statement];
    if (statement.kind === "store")
      return [{ kind: "set", variable, args: [statement.args[1]!], results: [], at: statement.at }];
    const get: Statement = { kind: "get", variable, args: [], results: [statement.results[0]!], at: statement.at };
    if (!stored) invariantReads.push(get);
    return stored ? [get] : [];
  });

  return b.collect(() => {
    b.at = loop.at;
    b.emitAll(always);
    const entered = entryTest(b, loop, head.filter(stays), test);
    const read = (): void => {
      b.emitAll(checks);
      for (const { load, variable } of kept.values()) b.set(variable, b.load(load.array, load.args[0]));
    };
    b.if(entered, read, () => {
      for (const { variable } of kept.values()) b.set(variable, constant(variable.type, 0));
    });
    b.emitAll(invariantReads);
    b.emit({ ...loop, body });
    b.if(entered, () => {
      for (const { load, variable, stored } of kept.values())
        if (stored) b.store(load.array, load.args[0], b.get(variable));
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
