/**
 * Makes atomic, where it stands, an update whose old value the work item goes on to use. Code motion first closes the gap
 * between its load and its store. What is left is a fetch-and-add, or a transaction that starts again if its
 * compare-and-swap fails. After an effect that cannot be taken back, a failure is a `RACE`.
 */
import { isHalf } from "@offload-ts/core/internal";
import { identityOf } from "../analysis/reductions.ts";
import type { Update } from "../analysis/updates.ts";
import { Uses } from "../analysis/uses.ts";
import { countMentions, localTo, type Mentions, variablesSetIn } from "../analysis/variables.ts";
import { Builder } from "../ir/builder.ts";
import { Cloner } from "../ir/cloner.ts";
import { isConvergent, isPure, writes } from "../ir/effects.ts";
import { constant } from "../ir/fold.ts";
import { roundedToHalf } from "../ir/halves.ts";
import { ELEMENTS, keepsValues, wideTypeOfElement } from "../ir/scalar-types.ts";
import type { Body, KernelIR, Statement, StatementOf, Value, Variable } from "../ir/types.ts";
import {
  bodiesOf,
  contains,
  escapesFrom,
  isThrow,
  leaves,
  mapBodies,
  mayOverlap,
  memoryOf,
  rewrite,
  walk,
} from "../ir/walk.ts";
import { MultiMap } from "../multimap.ts";
import { collisionSite, type Site, wordsOf } from "../sites.ts";
import { Reservation } from "./reservation.ts";
import { repairScopes } from "./scopes.ts";

type Store = StatementOf<"store">;

/** A temp or a variable by its id, or something else that statements share by its name. */
type Resource = number | string;

function isAmong(members: Body): (statement: Statement) => boolean {
  return (statement) => contains([statement], (each) => members.includes(each));
}

/** What a statement reads and writes. No other store between the update's load and its store reaches its element. */
function footprintOf(unit: Statement, { loads, stores }: Update): [read: Resource[], written: Resource[]] {
  const [read, written]: [Resource[], Resource[]] = [["control"], []];
  const own: Body = [...loads, ...stores];
  walk([unit], (each) => {
    const changed = each.kind === "set" || writes(each) ? written : read;
    for (const arg of each.args) if (arg.kind === "temp") read.push(arg.id);
    for (const { id } of each.results) written.push(id);
    if ("variable" in each) changed.push(each.variable.id);
    else if ("array" in each) changed.push(own.includes(each) ? "element" : memoryOf(each.array));
    else if (writes(each)) written.push(each.kind);
    if (each.kind === "load" && mayOverlap(each.array, loads[0]!.array)) read.push("element");
    if (each.kind === "fault" || each.kind === "bounds") written.push("checks");
    if ("array" in each && (each.inBounds || (each.kind === "store" && stores.includes(each)))) read.push("checks");
    if (isThrow(each) || isConvergent(each)) written.push("control");
  });
  if (escapesFrom([unit]).size > 0) written.push("control");
  return [read, written];
}

/** The seeds, and the statements that must keep their order with an earlier one of these, transitively. */
function chainedTo(list: Body, isSeed: (statement: Statement) => boolean, update: Update): Set<Statement> {
  const [chain, read, written] = [new Set<Statement>(), new Set<Resource>(), new Set<Resource>()];
  for (const statement of list) {
    const [reads, changes] = footprintOf(statement, update);
    const conflicts =
      [...reads, ...changes].some((each) => written.has(each)) || changes.some((each) => read.has(each));
    if (!conflicts && !isSeed(statement)) continue;
    chain.add(statement);
    for (const each of reads) read.add(each);
    for (const each of changes) written.add(each);
  }
  return chain;
}

/** Splits a list after its last store, and sinks below the split whatever the stores do not need, in branches too. */
function hoistStores(list: Body, update: Update): [upToStore: Body, rest: Body] {
  const hasStore = isAmong(update.stores);
  const hoisted = list.map((each) =>
    hasStore(each) ? mapBodies(each, (inner) => hoistStores(inner, update).flat()) : each,
  );
  const head = hoisted.slice(0, hoisted.findLastIndex(hasStore) + 1);
  const needed = chainedTo(head.toReversed(), hasStore, update);
  return [head.filter((each) => needed.has(each)), hoisted.filter((each) => !needed.has(each))];
}

/** What a load of the element would give after the store. */
function storedValue(b: Builder, { array, args }: Store): Value {
  const { kind, bits } = ELEMENTS[array.element];
  if (keepsValues(array.element)) return args[1]!;
  if (isHalf(array.element)) return roundedToHalf(b, array.element, args[1]!);
  if (kind === "unsigned") return b.op("and", args[1]!, 2 ** bits - 1);
  return b.op("shr", b.op("shl", args[1]!, 32 - bits), 32 - bits);
}

class Transactions {
  readonly b: Builder;
  /** Those that may be saved before the kernel has set them. */
  readonly saved = new Map<number, Variable>();
  /** For each later load of what an update stored, the variable that holds that. */
  readonly forwarded = new Map<Statement, Variable>();
  readonly #mentions: Mentions;
  readonly #sites: Site[];

  constructor({ body, nextId }: KernelIR, sites: Site[]) {
    [this.b, this.#mentions, this.#sites] = [new Builder(nextId), countMentions(body), sites];
  }

  /** The list holds all of the update's loads and stores. */
  apply(list: Body, update: Update): Body {
    const { b } = this;
    const hasLoad = isAmong(update.loads);
    const [first, last] = [list.findIndex(hasLoad), list.findLastIndex(isAmong(update.stores))];
    const [head, sunk] = hoistStores(list.slice(first, last + 1), update);
    const dependents = chainedTo(head, hasLoad, update);
    const core = head.filter((each) => dependents.has(each));
    const holder = b.variable(wideTypeOfElement(update.loads[0]!.array.element));
    for (const load of update.rereads) this.forwarded.set(load, holder);
    const forward = (store: Store): void => b.set(holder, storedValue(b, store));
    const atomic = b.collect(() => {
      b.emitAll(head.filter((each) => !dependents.has(each)));
      if (!this.#emitFetch(core, update, forward)) this.#emitTransaction(core, update, forward);
    });
    return [...list.slice(0, first), ...atomic, ...sunk, ...list.slice(last + 1)];
  }

  /** Fetch-and-add or its like, if only arithmetic lies between. On the operator's identity, that gives the operand. */
  #emitFetch(core: Body, { op, loads, stores }: Update, forward: (store: Store) => void): boolean {
    const [{ b }, store, before] = [this, stores[0]!, core.slice(0, -1)];
    const arithmetic = before.filter(isPure);
    const isStraight = core.at(-1) === store && before.every((each) => isPure(each) || (loads as Body).includes(each));
    // An extreme may wrap after it has won.
    if (!op || op === "min" || op === "max" || !isStraight) return false;
    const { array, args, at } = store;
    const identity = constant(wideTypeOfElement(array.element), identityOf(op, array.element));
    const operand = new Cloner(b);
    for (const { results } of loads) operand.bind(results[0]!, identity);
    operand.body(arithmetic);
    b.at = at;
    const old = b.atomic(op, array, operand.value(args[0]), operand.value(args[1]!));
    for (const { results } of loads) b.define(results[0]!, old);
    b.emitAll(arithmetic);
    forward(store);
    return true;
  }

  #emitTransaction(core: Body, { loads, stores }: Update, forward: (store: Store) => void): void {
    const { b } = this;
    const reservation = new Reservation(b, loads[0]!.array);
    /** `again` is the label that starts the transaction again, as long as nothing has been done that would be repeated. */
    const link = (list: Body, label: number | undefined): void => {
      let again = label;
      for (const each of list) {
        if (each.kind === "load" && loads.includes(each)) {
          reservation.load(each);
        } else if (each.kind === "store" && stores.includes(each)) {
          reservation.store(each, () => (again === undefined ? this.#emitCollision(each) : b.exit(again)));
          forward(each);
        } else {
          b.emit(mapBodies(each, (inner) => b.collect(() => link(inner, again))));
        }
        if (contains([each], writes)) again = undefined;
      }
    };
    if (contains(core, isConvergent)) {
      link(core, undefined);
      return;
    }
    const isLocal = localTo(core, this.#mentions);
    const changed = [...variablesSetIn(core).values()].filter((each) => !isLocal(each));
    const before = changed.map((each) => b.get(each));
    for (const each of changed) this.saved.set(each.id, each);
    b.loop((done) => {
      b.block((again) => {
        link(core, again);
        if (!leaves(core)) b.exit(done);
      });
      for (const [at, each] of changed.entries()) b.set(each, before[at]!);
    });
  }

  #emitCollision({ array, args: [index], at }: Store): void {
    this.b.fault(this.#sites.push(collisionSite(array, index.type, at)) - 1, ...wordsOf(this.b, index));
  }
}

/** The innermost list that holds all of some statements. */
function listAround(statements: Body, body: Body, uses: Uses): Body {
  const paths = statements.map((each) => uses.pathTo(each));
  let list = body;
  for (const [depth, outer] of paths[0]!.entries()) {
    const inner = bodiesOf(outer).find((each) => paths.every((path) => each.includes(path[depth + 1]!)));
    if (!inner) break;
    list = inner;
  }
  return list;
}

/** It adds to `sites`. */
export function makeTransactions(ir: KernelIR, updates: readonly Update[], sites: Site[]): KernelIR {
  if (updates.length === 0) return ir;
  const [transactions, uses] = [new Transactions(ir, sites), new Uses(ir.body)];
  const { b, saved, forwarded } = transactions;
  const byList = new MultiMap<Body, Update>();
  for (const update of updates) byList.add(listAround([...update.loads, ...update.stores], ir.body, uses), update);
  const visit = (list: Body): Body =>
    byList.all(list).reduce<Body>(
      (done, update) => transactions.apply(done, update),
      list.map((each) => mapBodies(each, visit)),
    );
  const atomic = rewrite(visit(ir.body), (each) =>
    forwarded.has(each) ? b.collect(() => b.define(each.results[0]!, b.get(forwarded.get(each)!))) : [each],
  );
  for (const variable of saved.values()) b.set(variable, constant(variable.type, 0));
  return repairScopes({ ...ir, body: [...b.list, ...atomic], nextId: b.nextId });
}
