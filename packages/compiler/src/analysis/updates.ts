/**
 * Update recognition: finds the read-modify-writes whose old value has no other use, however they are spelt, by slicing
 * forward from each load. Those that one associative operator sums up are reductions.
 */

import { isPure, writes } from "../ir/effects.ts";
import { isComparison } from "../ir/operators.ts";
import { isReal, typeOfElement } from "../ir/scalar-types.ts";
import { type Body, positionKey, type Statement, type StatementOf, type Value } from "../ir/types.ts";
import { bodiesOf, walk } from "../ir/walk.ts";
import { MultiMap } from "../multimap.ts";
import type { Accumulating } from "./reductions.ts";
import { type Access, conjunctsOf, type Node, type ValueGraph } from "./value-graph.ts";

export interface Update {
  /** The same in every reading of the kernel. */
  readonly name: string;
  /** They all read one value. */
  readonly loads: readonly StatementOf<"load">[];
  /** At most one of them runs. */
  readonly stores: readonly StatementOf<"store">[];
  /** All that depends on the old value. */
  readonly slice: ReadonlySet<Statement>;
  /** Defined if it stores this operator of the old value and of what it would store over the operator's identity. */
  readonly op: Accumulating | undefined;
  /** It scales the old value, so its result depends on the order of work items. */
  readonly isOrdered: boolean;
}

/** Def-use chains, and the place of each statement. */
export class Uses {
  readonly #users = new MultiMap<number, Statement>();
  readonly #definitions = new MultiMap<number, Statement>();
  readonly #places = new Map<Statement, { position: number; writesBefore: number }>();
  readonly #parents = new Map<Statement, Statement>();

  constructor(body: Body) {
    let writesBefore = 0;
    walk(body, (statement) => {
      this.#places.set(statement, { position: this.#places.size, writesBefore });
      if (writes(statement)) writesBefore++;
      for (const arg of statement.args) if (arg.kind === "temp") this.#users.add(arg.id, statement);
      for (const { id } of statement.results) this.#definitions.add(id, statement);
      if ("variable" in statement)
        (statement.kind === "get" ? this.#users : this.#definitions).add(statement.variable.id, statement);
      for (const inner of bodiesOf(statement).flat()) this.#parents.set(inner, statement);
    });
  }

  usersOf(statement: Statement): readonly Statement[] {
    return this.#users.get(statement.kind === "set" ? statement.variable.id : (statement.results[0]?.id ?? -1)) ?? [];
  }

  /** The statement that gives a temp, or those that set a variable. */
  definitionsOf(value: Value | { readonly id: number }): readonly Statement[] {
    return ("id" in value && this.#definitions.get(value.id)) || [];
  }

  placeOf(statement: Statement): { position: number; writesBefore: number } {
    return this.#places.get(statement)!;
  }

  /** The statements around one, from the outermost, and then itself. */
  pathTo(statement: Statement): Statement[] {
    const parent = this.#parents.get(statement);
    return parent ? [...this.pathTo(parent), statement] : [statement];
  }
}

/** The forward slice of a load. Undefined if anything but the stores can show its value. */
function sliceOf(load: Statement, stores: Body, uses: Uses, followsControl: boolean): Set<Statement> | undefined {
  const end = uses.placeOf(stores.at(-1)!).position;
  const slice = new Set([load]);
  for (const statement of slice) {
    const isHarmless = isPure(statement) || ["load", "get", "if", "fault"].includes(statement.kind);
    // A later `set` could only carry the value into another trip.
    if (statement.kind === "set" ? uses.placeOf(statement).position > end : !isHarmless && !stores.includes(statement))
      return undefined;
    for (const user of uses.usersOf(statement)) slice.add(user);
    if (followsControl) for (const inner of bodiesOf(statement).flat()) slice.add(inner);
  }
  return slice;
}

/** `if (v < a[p]) a[p] = v`, and its like with `?:`. On reals they differ from `min` and `max` in NaN and -0. */
function chosenExtreme({ statement, guard, old }: Access, slice: Body, graph: ValueGraph, uses: Uses) {
  const tests = slice.filter((each) => each.kind === "compute" && isComparison(each.op));
  if (tests.length !== 1 || isReal(old.type) || slice.some(({ kind }) => kind === "fault")) return undefined;
  const test = graph.of(tests[0]!.results[0]!);
  const isHeld = (value: Value): boolean => slice.includes(uses.definitionsOf(value)[0]!);
  if ((test.op !== "lt" && test.op !== "le") || tests[0]!.args.every(isHeld)) return undefined;

  const widened = (node: Node): Node => (node.op === "convert" && node.type === "i64" ? node.args[0]! : node);
  const stored = graph.of(statement.args[1]!);
  const value = widened(stored.op === "convert" ? stored.args[0]! : stored);
  const conjuncts = conjunctsOf(guard);
  let arms: Node[] = [];
  if (conjuncts.includes(test)) arms = [value, old];
  else if (conjuncts.some(({ op, args }) => op === "not" && args[0] === test)) arms = [old, value];
  else if (value.args[0] === test && !uses.pathTo(statement).some((each) => each.kind === "if" && slice.includes(each)))
    arms = value.args.slice(1).map(widened);
  const [less, greater] = test.args.map(widened);
  if (!arms.includes(old) || !arms.includes(less!) || !arms.includes(greater!)) return undefined;
  return arms[0] === less ? "min" : "max";
}

/** The one operator that every path from the old value to a store applies, once for each other operand. */
function soleOperator({ loads, stores, slice }: Pick<Update, "loads" | "stores" | "slice">, uses: Uses) {
  const type = typeOfElement(stores[0]!.array.element);
  const isHeld = (value: Value | { id: number }): boolean =>
    uses.definitionsOf(value).length > 0 && uses.definitionsOf(value).every((each) => slice.has(each));
  const computes = [...slice].filter((each) => each.kind === "compute");
  const operators = new Set(computes.map(({ op }) => (op === "sub" ? "add" : op)));
  const [op = "add", ...others] = [...operators].filter((each) => each !== "convert" && each !== "select");
  if (others.length > 0 || !["add", "and", "or", "xor", "min", "max"].includes(op)) return undefined;
  const isExtreme = op === "min" || op === "max";

  /** Adding in f64 and rounding to f32 is adding in f32, if the term is an f32. */
  const fitsElement = (value: Value): boolean =>
    value.kind === "constant"
      ? Math.fround(value.value) === value.value
      : uses.definitionsOf(value).some((each) => "op" in each && each.op === "convert" && each.args[0]!.type === type);
  const isLinear = (statement: Statement): boolean => {
    if (statement.kind === "get") return isHeld(statement.variable);
    if (statement.kind !== "compute")
      return ["set", "store"].includes(statement.kind) || statement.args.every((arg) => !isHeld(arg));
    const [{ type: result }, held] = [statement.results[0], statement.args.map(isHeld)];
    if (statement.op === "select") return !held[0] && held[1]! && held[2]!;
    if (statement.op === "convert") {
      const wrapsEarly = isExtreme && result !== "i64" && !isReal(result);
      return (
        isReal(result) === isReal(type) &&
        (!wrapsEarly || uses.usersOf(statement).every(({ kind }) => kind === "store"))
      );
    }
    const isExact = !isReal(type) || isExtreme || result === type || statement.args.some(fitsElement);
    return isExact && held[0] !== held[1] && (statement.op !== "sub" || held[0]!);
  };
  return loads.length > 0 && [...slice].every(isLinear) ? (op as Accumulating) : undefined;
}

/** Whether a load stays only for its check: arithmetic on its value leads nowhere. */
export function isUnused(load: Statement, uses: Uses): boolean {
  const reached = new Set(uses.usersOf(load));
  for (const user of reached) {
    if (user.kind !== "compute") return false;
    for (const next of uses.usersOf(user)) reached.add(next);
  }
  return true;
}

/** What folding leaves of an update by an absorbing operand, as `a[p] &= 0`: an unused load, and a constant's store. */
function absorbedUpdate(statements: readonly Access["statement"][], uses: Uses): Update[] {
  const [load, store] = statements;
  if (statements.length !== 2 || load?.kind !== "load" || store?.kind !== "store") return [];
  if (store.args[1]!.kind !== "constant" || !isUnused(load, uses)) return [];
  const slice = sliceOf(load, [store], uses, false)!.add(store);
  return [{ name: nameOf(store), loads: [load], stores: [store], slice, op: undefined, isOrdered: false }];
}

function nameOf({ array, at }: StatementOf<"store">): string {
  return `${array.name} ${positionKey(at)}`;
}

/** Slices that share no statement are separate updates, as on paths of which one returns early. */
function joinOverlapping(slices: readonly Set<Statement>[]): Set<Statement>[] {
  let joined: Set<Statement>[] = [];
  for (const slice of slices) {
    const met = joined.filter((other) => [...slice].some((each) => other.has(each)));
    joined = [...joined.filter((other) => !met.includes(other)), new Set([...met, slice].flatMap((each) => [...each]))];
  }
  return joined;
}

const SCALING = ["mul", "div", "neg", "shl", "shr"];

export function findUpdates(graph: ValueGraph, uses: Uses): Update[] {
  const byOldValue = new MultiMap<Node, Access>();
  for (const access of graph.accesses) {
    const { space } = access.statement.array;
    if (space === "global" || space === "team") byOldValue.add(access.old, access);
  }
  return [...byOldValue.values()].flatMap((accesses): Update[] => {
    const statements = accesses.map(({ statement }) => statement);
    const candidates = statements.filter((each) => each.kind === "store");
    const slices = statements
      .filter((each) => each.kind === "load" && candidates.length > 0)
      .flatMap((load) => sliceOf(load, candidates, uses, true) ?? [])
      .filter((each) => candidates.some((store) => each.has(store)));
    if (slices.length === 0) return absorbedUpdate(statements, uses);
    return joinOverlapping(slices).map((slice) => {
      const loads = statements.filter((each) => each.kind === "load").filter((each) => slice.has(each));
      const stores = candidates.filter((each) => slice.has(each));
      const store = accesses.find(({ statement }) => statement === stores[0])!;
      const op =
        soleOperator({ loads, stores, slice }, uses) ??
        (stores.length === 1 ? chosenExtreme(store, [...slice], graph, uses) : undefined);
      const isOrdered = loads
        .flatMap((load) => [...sliceOf(load, stores, uses, false)!])
        .some((each) => each.kind === "math" || (each.kind === "compute" && SCALING.includes(each.op)));
      return { name: nameOf(stores[0]!), loads, stores, slice, op, isOrdered };
    });
  });
}
