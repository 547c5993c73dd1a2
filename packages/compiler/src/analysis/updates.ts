/**
 * Update recognition: finds the read-modify-writes, however they are spelt, by slicing forward from each load.
 * Those that one associative operator sums up are reductions.
 */

import { isPure } from "../ir/effects.ts";
import { isComparison } from "../ir/operators.ts";
import { isReal, typeOfElement } from "../ir/scalar-types.ts";
import { type Body, positionKey, type Statement, type StatementOf, type Value } from "../ir/types.ts";
import { bodiesOf, mayOverlap } from "../ir/walk.ts";
import { MultiMap } from "../multimap.ts";
import type { Accumulating } from "./reductions.ts";
import type { Uses } from "./uses.ts";
import { type Access, conjunctsOf, type Node, type ValueGraph } from "./value-graph.ts";

export interface Update {
  /** The same in every reading of the kernel. */
  readonly name: string;
  /** They all read one value. */
  readonly loads: readonly StatementOf<"load">[];
  /** At most one of them runs. */
  readonly stores: readonly StatementOf<"store">[];
  /** Later loads of what it stored. */
  readonly rereads: readonly StatementOf<"load">[];
  /** All that depends on the old value; or, if it is observed, what carries that value to the stores. */
  readonly slice: ReadonlySet<Statement>;
  /** Defined if it stores this operator of the old value and of what it would store over the operator's identity. */
  readonly op: Accumulating | undefined;
  /** It scales the old value, so its result depends on the order of work items. */
  readonly isOrdered: boolean;
  /** The work item has another use for the old value, or for the new. */
  readonly isObserved: boolean;
}

const SCALING = ["mul", "div", "neg", "shl", "shr"];
/** How many statements a value is followed through, on its way to another element. */
const MAX_CARRIERS = 256;

interface Slice {
  readonly load: StatementOf<"load">;
  readonly statements: Set<Statement>;
  /** Nothing but the stores can show the load's value. Otherwise the slice stops at the last of them. */
  readonly isClosed: boolean;
}

/** The forward slice of a load. */
function sliceOf(load: Slice["load"], stores: Body, uses: Uses, followsControl: boolean): Slice {
  const end = uses.positionOf(stores.at(-1)!);
  const statements = new Set<Statement>([load]);
  let isClosed = true;
  for (const statement of statements) {
    const position = uses.positionOf(statement);
    const isHarmless = isPure(statement) || ["load", "get", "if", "fault"].includes(statement.kind);
    // A later `set` could only carry the value into another trip.
    isClosed &&= statement.kind === "set" ? position <= end : isHarmless || stores.includes(statement);
    if (!isClosed && position > end) continue;
    for (const user of uses.usersOf(statement)) statements.add(user);
    if (!followsControl) continue;
    for (const inner of bodiesOf(statement).flat()) statements.add(inner);
    if (statement.kind === "exit")
      for (const store of stores) if (uses.positionOf(store) > position) statements.add(store);
  }
  return { load, statements, isClosed };
}

/** The part of a forward slice whose values flow into what the stores write, and the stores. */
function chopOf(stores: Body, slice: ReadonlySet<Statement>, uses: Uses): Set<Statement> {
  const chop = new Set(stores);
  for (const statement of chop) {
    const operands =
      statement.kind === "get" ? [statement.variable] : statement.args.slice("array" in statement ? 1 : 0);
    for (const source of operands.flatMap((each) => uses.definitionsOf(each))) if (slice.has(source)) chop.add(source);
  }
  return chop;
}

/** Whether the value goes on to another element of its memory, as in a swap or a butterfly, which no atomic can make safe. */
function isExchanged(load: Slice["load"], stores: Body, uses: Uses): boolean {
  const carriers = new Set<Statement>([load]);
  for (const carrier of carriers) {
    if (carriers.size > MAX_CARRIERS) break;
    for (const user of uses.usersOf(carrier)) {
      if (isPure(user) || "variable" in user) carriers.add(user);
      const isStored = user.kind === "store" && uses.definitionsOf(user.args[1]!).includes(carrier);
      if (isStored && !stores.includes(user) && mayOverlap(user.array, load.array)) return true;
    }
  }
  return false;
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
function absorbedUpdate({ accesses }: Group, uses: Uses): Update[] {
  const [load, store] = accesses.map(({ statement }) => statement);
  if (accesses.length !== 2 || load?.kind !== "load" || store?.kind !== "store") return [];
  if (store.args[1]!.kind !== "constant" || !isUnused(load, uses)) return [];
  const slice = sliceOf(load, [store], uses, false).statements.add(store);
  const name = nameOf(store);
  return [
    { name, loads: [load], stores: [store], rereads: [], slice, op: undefined, isOrdered: false, isObserved: false },
  ];
}

function nameOf({ array, at }: StatementOf<"store">): string {
  return `${array.name} ${positionKey(at)}`;
}

/** Slices that share no statement are separate updates, as on paths of which one returns early. */
function joinOverlapping(slices: readonly Slice[]): Set<Statement>[] {
  let joined: Set<Statement>[] = [];
  for (const { statements: slice } of slices) {
    const met = joined.filter((other) => [...slice].some((each) => other.has(each)));
    joined = [...joined.filter((other) => !met.includes(other)), new Set([...met, slice].flatMap((each) => [...each]))];
  }
  return joined;
}

function scales(statement: Statement): boolean {
  return statement.kind === "math" || (statement.kind === "compute" && SCALING.includes(statement.op));
}

/** The accesses that find one value in one element. */
interface Group extends Pick<Update, "loads" | "stores"> {
  readonly accesses: readonly Access[];
}

function within({ loads, stores }: Group, slice: ReadonlySet<Statement>): Pick<Update, "name" | "loads" | "stores"> {
  const own = stores.filter((each) => slice.has(each));
  return { name: nameOf(own[0]!), loads: loads.filter((each) => slice.has(each)), stores: own };
}

function closedUpdate(group: Group, slice: ReadonlySet<Statement>, graph: ValueGraph, uses: Uses): Update {
  const { name, loads, stores } = within(group, slice);
  const store = group.accesses.find(({ statement }) => statement === stores[0])!;
  const op =
    soleOperator({ loads, stores, slice }, uses) ??
    (stores.length === 1 ? chosenExtreme(store, [...slice], graph, uses) : undefined);
  const isOrdered = loads.some((load) => [...sliceOf(load, stores, uses, false).statements].some(scales));
  return { name, loads, stores, rereads: [], slice, op, isOrdered, isObserved: false };
}

/** Undefined for one that scales or exchanges. Work items that share such an element have no use for each other's results. */
function observedUpdate(
  group: Group,
  forward: ReadonlySet<Statement>,
  rereads: Update["rereads"],
  uses: Uses,
): Update | undefined {
  const { name, loads, stores } = within(group, forward);
  const slice = chopOf(stores, forward, uses);
  if ([...slice].some(scales) || loads.some((load) => isExchanged(load, stores, uses))) return undefined;
  const op = soleOperator({ loads: loads.filter((each) => slice.has(each)), stores, slice }, uses);
  return { name, loads, stores, rereads, slice, op, isOrdered: false, isObserved: true };
}

function updatesIn(group: Group, rereads: MultiMap<Statement, Slice["load"]>, graph: ValueGraph, uses: Uses): Update[] {
  const slices = group.loads.map((load) => sliceOf(load, group.stores, uses, true));
  const updating = group.stores.filter((store) => slices.some(({ statements }) => statements.has(store)));
  if (updating.length === 0) return absorbedUpdate(group, uses);
  // A load that only looks, as the first in `out[n[0]] = v; n[0]++`, must see what the update sees.
  for (const { load, statements, isClosed } of slices)
    for (const store of updating) if (!isClosed && uses.mayPrecede(load, store)) statements.add(store);

  const reaching = slices.filter(({ statements }) => updating.some((store) => statements.has(store)));
  return joinOverlapping(reaching).flatMap((joined) => {
    const members = reaching.filter(({ load }) => joined.has(load));
    const later = updating.flatMap((store) => (joined.has(store) ? rereads.all(store) : []));
    const isObserved = later.length > 0 || members.some(({ isClosed }) => !isClosed);
    const closed = joinOverlapping(members.filter(({ isClosed }) => isClosed));
    return (
      (isObserved && observedUpdate(group, joined, later, uses)) ||
      closed.map((slice) => closedUpdate(group, slice, graph, uses))
    );
  });
}

export function findUpdates(graph: ValueGraph, uses: Uses): Update[] {
  const byOldValue = new MultiMap<Node, Access>();
  for (const access of graph.accesses) {
    const { space } = access.statement.array;
    if (space === "global" || space === "team") byOldValue.add(access.old, access);
  }
  const groups = [...byOldValue.values()].map((accesses): Group => {
    const statements = accesses.map(({ statement }) => statement);
    const loads = statements.filter((each) => each.kind === "load");
    return { accesses, loads, stores: statements.filter((each) => each.kind === "store") };
  });
  const rereads = new MultiMap<Statement, Slice["load"]>();
  for (const { statement, storedBy } of groups.flatMap(({ accesses, stores }) => (stores.length > 0 ? [] : accesses)))
    if (storedBy && statement.kind === "load" && !isUnused(statement, uses)) rereads.add(storedBy, statement);
  return groups.flatMap((group) => (group.stores.length > 0 ? updatesIn(group, rereads, graph, uses) : []));
}
