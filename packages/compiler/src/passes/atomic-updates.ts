/**
 * Makes atomic the updates that work items may share. A reduction becomes one atomic operation, which targets can
 * privatise. Any other update whose old value has no other use is replayed until a compare-and-swap succeeds. The rest
 * are transactions.
 */
import { identityOf } from "../analysis/reductions.ts";
import { findUpdates, type Update } from "../analysis/updates.ts";
import { Uses } from "../analysis/uses.ts";
import { ValueGraph } from "../analysis/value-graph.ts";
import { variablesSetIn } from "../analysis/variables.ts";
import { Builder } from "../ir/builder.ts";
import { Cloner } from "../ir/cloner.ts";
import { isConvergent, terminates, writes } from "../ir/effects.ts";
import { constant } from "../ir/fold.ts";
import { ELEMENTS, isReal, keepsValues, wideTypeOfElement } from "../ir/scalar-types.ts";
import type { Body, KernelIR, Statement, StatementOf } from "../ir/types.ts";
import { bodiesOf, contains, mapBodies, mayOverlap, rewrite, walk } from "../ir/walk.ts";
import { rangeOfType } from "../ranges/interval.ts";
import type { Site } from "../sites.ts";
import { eliminateCommonSubexpressions } from "./common-subexpressions.ts";
import { keepNeeded, removeDeadWideCode } from "./dead-code.ts";
import { haveSameBits, Reservation } from "./reservation.ts";
import { exposeUpdates } from "./tail-duplication.ts";
import { makeTransactions } from "./transactions.ts";

/** What takes the place of each statement that changes. */
type Edits = Map<Statement, Body>;

function edit(body: Body, editOf: (statement: Statement) => Body | undefined): Body {
  return body.flatMap((each) => editOf(each) ?? mapBodies(each, (inner) => edit(inner, editOf)));
}

/** The code runs on the operator's identity in place of the old value, which leaves the operand. */
function reduceAtomically(b: Builder, { loads, stores, op }: Update, uses: Uses, edits: Edits): void {
  const { element } = stores[0]!.array;
  const identity = constant(wideTypeOfElement(element), identityOf(op!, element));
  for (const load of loads)
    edits.set(
      load,
      b.collect(() => b.define(load.results[0]!, identity)),
    );
  for (const store of stores) {
    const [array, index, value] = [store.array, store.args[0], store.args[1]!];
    const atomic = () => b.atomic(op!, array, index, value);
    b.at = store.at;
    const wrapping = (): void => {
      // A whole number beyond the element's range wins over every old value, and then wraps.
      const [last] = uses.definitionsOf(value);
      const whole = b.convert(last?.kind === "compute" && last.op === "convert" ? last.args[0]! : value, "i64");
      const { lo, hi } = rangeOfType(ELEMENTS[element]);
      const isBeyond = op === "min" ? b.op("lt", whole, lo) : b.op("lt", hi, whole);
      b.if(isBeyond, () => b.atomic("exchange", array, index, value), atomic);
    };
    edits.set(store, b.collect((op === "min" || op === "max") && !isReal(value.type) ? wrapping : atomic));
  }
}

/** The statements to run again, in order, so that `anchor` has a fresh old value. Undefined if that is not harmless. */
function replayOf(anchor: Statement, { loads, slice }: Update, uses: Uses): Body | undefined {
  const path = uses.pathTo(anchor);
  const around = path.slice(0, -1);
  const otherArms = new Set(
    around.flatMap((each, depth) => bodiesOf(each).flatMap((arm) => (arm.includes(path[depth + 1]!) ? [] : arm))),
  );
  const unitOf = (statement: Statement): Statement | undefined =>
    uses.pathTo(statement).find((each) => !around.includes(each));
  const units = new Set<Statement>();
  const add = (statement: Statement): void => {
    const unit = unitOf(statement);
    if (unit && !otherArms.has(unit) && uses.positionOf(unit) <= uses.positionOf(anchor)) units.add(unit);
  };
  // Other stores of the update lie on paths that do not come here.
  for (const statement of slice) if (statement.kind !== "store") add(statement);
  for (const unit of units)
    walk([unit], (each) => each.kind === "set" && uses.definitionsOf(each.variable).forEach(add));
  const whole = [...units.add(anchor)].sort((x, y) => uses.positionOf(x) - uses.positionOf(y));
  // The units stay where they are as well, so their other effects are made there, once.
  const replay = keepNeeded(whole, (each) => slice.has(each) || terminates(each));
  const isStale = (load: StatementOf<"load">): boolean =>
    !loads.includes(load) &&
    uses.writesBetween(unitOf(load)!, anchor).some((each) => "array" in each && mayOverlap(each.array, load.array));
  const isHarmful = (each: Statement): boolean =>
    each.kind === "load" ? isStale(each) : writes(each) && !slice.has(each);
  return contains(whole, isConvergent) || contains(replay, isHarmful) ? undefined : replay;
}

/** A store that finds another value than the one that was loaded starts the replay again. */
function retry(b: Builder, replay: Body, update: Update, others: (statement: Statement) => Body | undefined): void {
  const reservation = new Reservation(b, update.loads[0]!.array);
  b.loop((done) =>
    b.block((again) => {
      const own = variablesSetIn(replay);
      const linked = edit(replay, (each) => {
        if (each.kind === "load" && update.loads.includes(each)) return b.collect(() => reservation.load(each));
        if (each.kind !== "store" || !update.stores.includes(each)) return others(each);
        return b.collect(() => reservation.store(each, () => b.exit(again)));
      });
      new Cloner(b, { renames: ({ id }) => own.has(id) }).body(linked);
      b.exit(done);
    }),
  );
}

/** It takes wide IR whose arrays are placed, and the names of the updates that may collide. It adds to `sites`. */
export function makeUpdatesAtomic(given: KernelIR, collisions: readonly string[], sites: Site[]): KernelIR {
  if (collisions.length === 0) return given;
  const ir = exposeUpdates(given);
  const [b, uses, names] = [new Builder(ir.nextId), new Uses(ir.body), new Set(collisions)];
  const edits: Edits = new Map();
  const retried: [Update, Statement, Body][] = [];
  const transactions: Update[] = [];
  for (const found of findUpdates(new ValueGraph(ir.body), uses).filter(({ name }) => names.has(name))) {
    const { type } = found.stores[0]!.args[1]!;
    const regroups = ir.arithmetic === "strict" && found.op === "add" && isReal(type);
    const isLacking = type === "b64" && (found.op === "min" || found.op === "max");
    const update = regroups || isLacking ? { ...found, op: undefined } : found;
    const { op, stores, slice, isObserved } = update;
    if (isObserved) {
      transactions.push(update);
      continue;
    }
    if (op) {
      reduceAtomically(b, update, uses, edits);
      continue;
    }
    const anchors = new Set(stores.map((store) => uses.pathTo(store).find((each) => slice.has(each))!));
    const replays = [...anchors].map((anchor) => [anchor, replayOf(anchor, update, uses)] as const);
    if (replays.some(([, replay]) => !replay)) {
      transactions.push(update);
      continue;
    }
    for (const statement of slice) edits.set(statement, []);
    for (const [anchor, replay] of replays) retried.push([update, anchor, replay!]);
  }
  const loops = retried.map(([update, anchor, replay]) => {
    const others = (each: Statement): Body | undefined => (update.slice.has(each) ? undefined : edits.get(each));
    return [anchor, b.collect(() => retry(b, replay, update, others))] as const;
  });
  for (const [anchor, loop] of loops) edits.set(anchor, loop);
  const edited = { ...ir, body: edit(ir.body, (each) => edits.get(each)), nextId: b.nextId };
  const folded = eliminateCommonSubexpressions(makeTransactions(edited, transactions, sites));
  return { ...folded, body: removeDeadWideCode(folded.body, true) };
}

/** GPUs have atomics on integers of 32 and 64 bits, and add reals. For the rest they need only compare and swap. */
export function expandAtomics<IR extends KernelIR>(ir: IR): IR {
  const b = new Builder(ir.nextId);
  const body = rewrite(ir.body, (statement) => {
    if (statement.kind !== "atomic" || statement.op === "compareExchange") return [statement];
    const { op, array, args, results } = statement;
    const [[index, value], { type }] = [args, results[0]];
    if (keepsValues(array.element) && (op === "add" || !isReal(type))) return [statement];
    return b.collect(() => {
      b.at = statement.at;
      const seen = b.variable(type);
      b.set(seen, b.atomic("compareExchange", array, index, constant(type, 0), constant(type, 0)));
      b.loop((done) => {
        const old = b.get(seen);
        const next = op === "exchange" ? value : b.op(op, old, value);
        b.if(haveSameBits(b, next, old), () => b.exit(done));
        const found = b.atomic("compareExchange", array, index, next, old);
        b.if(haveSameBits(b, found, old), () => b.exit(done));
        b.set(seen, found);
      });
      b.define(results[0], b.get(seen));
    });
  });
  return { ...ir, body, nextId: b.nextId };
}
