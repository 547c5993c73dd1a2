/**
 * Induction variable recognition: raises to a `for` each loop that steps a variable by a constant, and that ends at the
 * latest when the variable reaches a loop-invariant bound. It is the only place that looks for such loops, and it runs on
 * wide IR, where no step wraps. Targets that want a plain loop get one from `lowerCountedLoops`.
 */
import { Affine, constantOf } from "../analysis/affine.ts";
import { countMentions, type Mentions } from "../analysis/variables.ts";
import { Builder } from "../ir/builder.ts";
import { Cloner } from "../ir/cloner.ts";
import { isConvergent, terminates } from "../ir/effects.ts";
import { constant, sameValue } from "../ir/fold.ts";
import type { Body, KernelIR, Statement, StatementOf, Temp, Type, Value, Variable } from "../ir/types.ts";
import { contains, definitionsIn, exitsTo, isLoop, leaves, mayOverlap, rewrite, sizeOf, walk } from "../ir/walk.ts";
import { MAX_WHOLE } from "../limits.ts";
import { eliminateCommonSubexpressions } from "./common-subexpressions.ts";
import { removeDeadWideCode } from "./dead-code.ts";

type Loop = StatementOf<"loop">;
type For = StatementOf<"for">;
type Compute = StatementOf<"compute">;

/** The most statements up to a loop's test. They are copied once, for the trip in which the test fails. */
const MAX_HEADER_STATEMENTS = 200;

interface Induction {
  readonly variable: Variable;
  /** The variable's value in each trip. */
  readonly current: Temp;
  readonly start: Value;
  readonly step: number;
  /** Each step is followed by `| 0`. */
  readonly wraps: boolean;
}

/** While the induction variable has not reached `limit + offset`, the comparison gives `holds`. */
interface Bound {
  readonly comparison: Compute;
  readonly holds: boolean;
  readonly limit: Value;
  readonly offset: number;
}

/**
 * Copy coalescing. The front end hands a loop's values to the code after it through copies, made at the top of each trip.
 * Since a carried variable is set only at the bottom, it can stand for its copy.
 */
function coalesceCopies(body: Body): Body {
  const mentions = countMentions(body);
  const originals = new Map<number, Variable>();
  walk(body, (loop) => {
    if (loop.kind !== "loop") return;
    const bottom = loop.body.slice(loop.body.findLastIndex((each) => contains([each], terminates)) + 1);
    const setAtBottom = new Set(bottom.flatMap((each) => (each.kind === "set" ? each.variable.id : [])));
    const carried = new Map<number, Variable>();
    for (const statement of loop.body) {
      if (statement.kind === "get") {
        const { variable, results } = statement;
        if (setAtBottom.has(variable.id) && mentions(variable).set === 2) carried.set(results[0].id, variable);
      } else if (statement.kind === "set" && statement.args[0].kind === "temp") {
        const original = carried.get(statement.args[0].id);
        if (original && mentions(statement.variable).set === 1) originals.set(statement.variable.id, original);
      }
    }
  });
  return rewrite(body, (statement) => {
    const variable = "variable" in statement && originals.get(statement.variable.id);
    if (!variable) return [statement];
    return statement.kind === "get" ? [{ ...statement, variable }] : [];
  });
}

class Raiser {
  readonly b: Builder;
  readonly #affine: Affine;
  readonly #mentions: Mentions;

  constructor(ir: KernelIR) {
    this.b = new Builder(ir.nextId);
    this.#affine = new Affine(ir, "exact");
    this.#mentions = countMentions(ir.body);
  }

  list(body: Body): Body {
    const { b } = this;
    const starts = new Map<number, Value>();
    return b.collect(() => {
      for (const statement of body) {
        if (statement.kind === "set") starts.set(statement.variable.id, statement.args[0]);
        if (statement.kind === "if")
          b.emit({ ...statement, yes: this.list(statement.yes), no: this.list(statement.no) });
        else if (statement.kind === "loop") this.#loop({ ...statement, body: this.list(statement.body) }, starts);
        else b.emit("body" in statement ? { ...statement, body: this.list(statement.body) } : statement);
      }
    });
  }

  #loop(loop: Loop, starts: ReadonlyMap<number, Value>): void {
    let size = 0;
    const pastHeader = loop.body.findIndex((statement) => {
      size += sizeOf([statement]);
      return size > MAX_HEADER_STATEMENTS || contains([statement], (each) => isLoop(each) || isConvergent(each));
    });
    const header = pastHeader < 0 ? loop.body : loop.body.slice(0, pastHeader);
    for (const induction of this.#inductions(loop, header, starts)) {
      for (const bound of this.#bounds(header, induction)) if (this.#raise(loop, header, induction, bound)) return;
    }
    this.b.emit(loop);
  }

  #inductions({ body }: Loop, header: Body, starts: ReadonlyMap<number, Value>): Induction[] {
    const affine = this.#affine;
    const nexts = new Map(body.flatMap((each) => (each.kind === "set" ? [[each.variable.id, each.args[0]]] : [])));
    return header.flatMap((read) => {
      if (read.kind !== "get" || read.variable.type !== "i64" || this.#mentions(read.variable).set !== 2) return [];
      const { variable, results } = read;
      const [start, next] = [starts.get(variable.id), nexts.get(variable.id)];
      if (!start || !next) return [];
      const wrapped = this.#convertedFrom(this.#convertedFrom(next, "i32"), "i64");
      const step = constantOf(affine.add(affine.of(wrapped ?? next), affine.of(results[0]), -1));
      return step ? [{ variable, current: results[0], start, step, wraps: wrapped !== undefined }] : [];
    });
  }

  #convertedFrom(value: Value | undefined, type: Type): Value | undefined {
    const definition = value && this.#affine.definitionOf(value);
    const isConversion = definition?.kind === "compute" && definition.op === "convert";
    return isConversion && definition.args[0]!.type === type ? definition.args[0] : undefined;
  }

  #isInt32(value: Value): boolean {
    return value.kind === "constant"
      ? value.value === (value.value | 0)
      : this.#convertedFrom(value, "i32") !== undefined;
  }

  /** The comparisons of the induction variable, plus a constant, with something else. */
  #bounds(header: Body, { current, step }: Induction): Bound[] {
    const affine = this.#affine;
    const bounds: Bound[] = [];
    walk(header, (comparison) => {
      if (comparison.kind !== "compute" || (comparison.op !== "lt" && comparison.op !== "le")) return;
      for (const [side, own] of comparison.args.entries()) {
        const lead = constantOf(affine.add(affine.of(own), affine.of(current), -1));
        if (lead === undefined || own.type !== "i64") continue;
        const holds = step > 0 === (side === 0);
        const isInclusive = holds === (comparison.op === "le");
        const offset = (isInclusive ? Math.sign(step) : 0) - lead;
        bounds.push({ comparison, holds, limit: comparison.args[1 - side]!, offset });
      }
    });
    return bounds;
  }

  /** The statements of a loop that a loop-invariant value is made by, in order; undefined if it is not invariant. */
  #sliceOf(value: Value, { body }: Loop, header: Body): Body | undefined {
    const inside = definitionsIn(header);
    const firstWayOut = header.findIndex((each) => contains([each], terminates));
    const certain = new Set(header.slice(0, firstWayOut));
    const slice = new Set<Statement>();
    const isInvariant = (operand: Value): boolean => {
      const definition = operand.kind === "temp" ? inside.get(operand.id) : undefined;
      if (!definition || slice.has(definition)) return true;
      if (!definition.args.every(isInvariant)) return false;
      slice.add(definition);
      if (definition.kind === "input" || (definition.kind === "compute" && definition.op === "convert")) return true;
      // Wide arithmetic and loads can fail, so they move only if the first trip is certain to run them.
      if (definition.kind !== "load") return definition.kind === "compute" && certain.has(definition);
      const mayChange = (each: Statement): boolean =>
        isConvergent(each) || (each.kind !== "load" && "array" in each && mayOverlap(each.array, definition.array));
      const isReadOnly = definition.array.space === "global" && definition.array.readOnly;
      const isChecked = !definition.inBounds || checksBefore(definition).every((check) => slice.has(check));
      return certain.has(definition) && isChecked && (isReadOnly || !contains(body, mayChange));
    };
    // Invariant checks leave the loop too, ahead of the loads that rely on them, as in `k < a[i].length`.
    const checksBefore = (end: Statement | undefined): Body =>
      header.slice(0, end ? header.indexOf(end) : firstWayOut).filter(({ kind }) => kind === "bounds");
    for (const check of checksBefore(undefined)) {
      const before = new Set(slice);
      if (check.args.every(isInvariant)) slice.add(check);
      else for (const statement of slice) if (!before.has(statement)) slice.delete(statement);
    }
    return isInvariant(value) ? [...slice] : undefined;
  }

  /** Emits the `for`, and then the trip in which the comparison fails; or nothing, if that trip might go round again. */
  #raise(loop: Loop, header: Body, { variable, current, start, step, wraps }: Induction, bound: Bound): boolean {
    const { b } = this;
    const { comparison, holds, limit, offset } = bound;
    if (wraps && !(Math.abs(step) === 1 && offset === 0 && this.#isInt32(start) && this.#isInt32(limit))) return false;
    const slice = this.#sliceOf(limit, loop, header);
    if (!slice || (limit.kind === "constant" && Math.abs(limit.value + offset) >= MAX_WHOLE)) return false;
    const inHeader = countMentions(header);
    const isLocal = (each: Variable): boolean =>
      inHeader(each).set === this.#mentions(each).set && inHeader(each).get === this.#mentions(each).get;
    const lastTrip = b.collect(() => {
      const cloner = new Cloner(b, { renames: isLocal });
      for (const result of slice.flatMap(({ results }) => [...results])) cloner.assume(result, result);
      cloner.assume(comparison.results[0], constant("bool", Number(!holds))).body(header);
    });
    if (!leaves(lastTrip)) return false;

    b.at = loop.at;
    b.emitAll(slice);
    const end = b.op("add", limit, offset);
    const body = rewrite(loop.body, (statement): Body => {
      const [result] = statement.results;
      if (result && sameValue(result, comparison.results[0]))
        return [{ ...comparison, op: "or", args: [constant("bool", Number(holds)), constant("bool", Number(holds))] }];
      const isRead = statement.kind === "get" && statement.variable.id === variable.id && result === current;
      return isRead || slice.includes(statement) ? [] : [statement];
    });
    const counted: For = {
      ...loop,
      kind: "for",
      label: b.id(),
      args: [start, end, constant("i64", step)],
      results: [current],
      body,
    };
    b.emit({ ...loop, kind: "block", body: [counted, ...lastTrip] });
    return true;
  }
}

/** `block L { for M { … exit L … }; exit L }` is `for L { … exit L … }`. */
function mergeLabels(statement: Statement): Body {
  if (statement.kind !== "block") return [statement];
  const [loop, last, ...others] = statement.body;
  if (loop?.kind !== "for" || last?.kind !== "exit" || others.length > 0) return [statement];
  const isSame = last.label === statement.label && !exitsTo(loop.body, loop.label);
  return isSame ? [{ ...loop, label: statement.label }] : [statement];
}

export function raiseCountedLoops(ir: KernelIR, checked: boolean): KernelIR {
  if (!contains(ir.body, isLoop)) return ir;
  const coalesced = { ...ir, body: coalesceCopies(ir.body) };
  const raiser = new Raiser(coalesced);
  const raised = raiser.list(coalesced.body);
  const folded = eliminateCommonSubexpressions({ ...ir, body: raised, nextId: raiser.b.nextId });
  return { ...folded, body: rewrite(removeDeadWideCode(folded.body, checked), mergeLabels) };
}

/** A `for` as a plain loop over a variable. */
export interface LoweredLoop {
  readonly original: For;
  readonly counter: Variable;
  /** The branch that ends it. */
  readonly test: Statement;
}

/** Whether a counted loop makes a trip with the induction variable at that value. */
export function isWithin(b: Builder, { args: [, end, step] }: For, value: Value): Value {
  return step.kind === "constant" && step.value < 0 ? b.op("lt", end, value) : b.op("lt", value, end);
}

/** The number of trips, if it is a constant. */
export function constantTrips({ args: [start, end, step] }: For): number | undefined {
  if (start.kind !== "constant" || end.kind !== "constant" || step.kind !== "constant") return undefined;
  return Math.max(0, Math.ceil((end.value - start.value) / step.value));
}

export function emitAsPlainLoop(b: Builder, loop: For): LoweredLoop {
  const { label, args, results, at } = loop;
  const counter = b.variable(results[0].type);
  b.at = at;
  b.set(counter, args[0]);
  const header = b.collect(() => {
    b.emit({ kind: "get", variable: counter, args: [], results, at });
    b.if(
      isWithin(b, loop, results[0]),
      () => {},
      () => b.exit(label),
    );
  });
  const latch = leaves(loop.body) ? [] : b.collect(() => b.set(counter, b.op("add", results[0], args[2])));
  b.emit({ kind: "loop", label, body: [...header, ...loop.body, ...latch], args: [], results: [], at });
  return { original: loop, counter, test: header.at(-1)! };
}

/** Spells out each chosen `for` as a plain loop. `lowered` gets them by label. */
export function lowerCountedLoops<Code extends Pick<KernelIR, "body" | "nextId">>(
  code: Code,
  chosen: (loop: For) => boolean = () => true,
  lowered = new Map<number, LoweredLoop>(),
): Code {
  const b = new Builder(code.nextId);
  const body = rewrite(code.body, (loop) =>
    loop.kind === "for" && chosen(loop) ? b.collect(() => lowered.set(loop.label, emitAsPlainLoop(b, loop))) : [loop],
  );
  return { ...code, body, nextId: b.nextId };
}
