/**
 * Makes atomic the updates that work items may share. A reduction becomes one atomic operation, which targets can
 * privatise. Any other update is retried with compare-and-swap.
 */
import { identityOf } from "../analysis/reductions.ts";
import { findUpdates, type Update, Uses } from "../analysis/updates.ts";
import { ValueGraph } from "../analysis/value-graph.ts";
import { Builder } from "../ir/builder.ts";
import { Cloner } from "../ir/cloner.ts";
import { isConvergent, writes } from "../ir/effects.ts";
import { constant, FALSE, TRUE } from "../ir/fold.ts";
import { ELEMENTS, isReal, keepsValues, TYPES, typeOfElement } from "../ir/scalar-types.ts";
import type { Body, KernelIR, Statement, StatementOf, Value } from "../ir/types.ts";
import { bodiesOf, contains, mapBodies, rewrite, walk } from "../ir/walk.ts";
import { rangeOfType } from "../ranges/interval.ts";
import { eliminateCommonSubexpressions } from "./common-subexpressions.ts";
import { removeDeadWideCode } from "./dead-code.ts";
import { exposeUpdates } from "./tail-duplication.ts";

/** What takes the place of each statement that changes. */
type Edits = Map<Statement, Body>;

function edit(body: Body, editOf: (statement: Statement) => Body | undefined): Body {
  return body.flatMap((each) => editOf(each) ?? mapBodies(each, (inner) => edit(inner, editOf)));
}

/** As compare-and-swap compares: NaN is itself, and -0 is not 0. */
export function haveSameBits(b: Builder, x: Value, y: Value): Value {
  const bits = (value: Value): Value =>
    isReal(value.type) ? b.bitcast(value, TYPES[value.type].bits === 32 ? "i32" : "i64") : value;
  return b.op("eq", bits(x), bits(y));
}

/** The code runs on the operator's identity in place of the old value, which leaves the operand. */
function reduceAtomically(b: Builder, { loads, stores, op }: Update, uses: Uses, edits: Edits): void {
  const { element } = stores[0]!.array;
  const identity = constant(typeOfElement(element), identityOf(op!, element));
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
function replayOf(anchor: Statement, { slice }: Update, uses: Uses): Body | undefined {
  const [path, end] = [uses.pathTo(anchor), uses.placeOf(anchor)];
  const around = path.slice(0, -1);
  const otherArms = new Set(
    around.flatMap((each, depth) => bodiesOf(each).flatMap((arm) => (arm.includes(path[depth + 1]!) ? [] : arm))),
  );
  const units = new Set<Statement>();
  const add = (statement: Statement): void => {
    const unit = uses.pathTo(statement).find((each) => !around.includes(each));
    if (unit && !otherArms.has(unit) && uses.placeOf(unit).position <= end.position) units.add(unit);
  };
  // Other stores of the update lie on paths that do not come here.
  for (const statement of slice) if (statement.kind !== "store") add(statement);
  for (const unit of units)
    walk([unit], (each) => each.kind === "set" && uses.definitionsOf(each.variable).forEach(add));
  const replay = [...units.add(anchor)].sort((x, y) => uses.placeOf(x).position - uses.placeOf(y).position);
  const isHarmful = (unit: Statement): boolean =>
    contains([unit], (each) => {
      const isStale = each.kind === "load" && uses.placeOf(unit).writesBefore !== end.writesBefore;
      return isConvergent(each) || ((writes(each) || isStale) && !slice.has(each));
    });
  return replay.some(isHarmful) ? undefined : replay;
}

/**
 * Load-linked and store-conditional, by compare-and-swap: the first load reads atomically, and a store that finds another
 * value than that starts the replay again.
 */
function retry(
  b: Builder,
  replay: Body,
  { loads, stores }: Update,
  others: (statement: Statement) => Body | undefined,
) {
  const type = loads[0]!.results[0]!.type;
  const [seen, isLinked, zero] = [b.variable(type), b.variable("bool"), constant(type, 0)];
  const link = ({ array, args, results, at }: StatementOf<"load">): void => {
    b.at = at;
    b.if(b.op("not", b.get(isLinked)), () => b.set(seen, b.atomic("compareExchange", array, args[0], zero, zero)));
    b.set(isLinked, TRUE);
    b.define(results[0]!, b.get(seen));
  };
  const swap = ({ array, args: [index, value], at }: StatementOf<"store">, again: number): void => {
    b.at = at;
    const expected = b.get(seen);
    b.if(b.op("not", haveSameBits(b, value!, expected)), () => {
      const found = b.atomic("compareExchange", array, index, value!, expected);
      b.set(seen, found);
      b.if(b.op("not", haveSameBits(b, found, expected)), () => b.exit(again));
    });
  };
  b.set(seen, zero);
  b.set(isLinked, FALSE);
  b.loop((done) =>
    b.block((again) => {
      const own = new Set<number>();
      walk(replay, (each) => each.kind === "set" && own.add(each.variable.id));
      const linked = edit(replay, (each) => {
        if (each.kind === "load" && loads.includes(each)) return b.collect(() => link(each));
        return each.kind === "store" && stores.includes(each) ? b.collect(() => swap(each, again)) : others(each);
      });
      new Cloner(b, { renames: ({ id }) => own.has(id) }).body(linked);
      b.exit(done);
    }),
  );
}

/** It takes wide IR whose arrays are placed, and the names of the updates that may collide. */
export function makeUpdatesAtomic(given: KernelIR, collisions: readonly string[]): KernelIR {
  if (collisions.length === 0) return given;
  const ir = exposeUpdates(given);
  const [b, uses, names] = [new Builder(ir.nextId), new Uses(ir.body), new Set(collisions)];
  const edits: Edits = new Map();
  const retried: [Update, Statement, Body][] = [];
  for (const update of findUpdates(new ValueGraph(ir.body), uses).filter(({ name }) => names.has(name))) {
    const { op, stores, slice } = update;
    const regroups = ir.arithmetic === "strict" && op === "add" && isReal(stores[0]!.args[1]!.type);
    if (op && !regroups) {
      reduceAtomically(b, update, uses, edits);
      continue;
    }
    const anchors = new Set(stores.map((store) => uses.pathTo(store).find((each) => slice.has(each))!));
    const replays = [...anchors].map((anchor) => [anchor, replayOf(anchor, update, uses)] as const);
    if (replays.some(([, replay]) => !replay)) continue;
    for (const statement of slice) edits.set(statement, []);
    for (const [anchor, replay] of replays) retried.push([update, anchor, replay!]);
  }
  const loops = retried.map(([update, anchor, replay]) => {
    const others = (each: Statement): Body | undefined => (update.slice.has(each) ? undefined : edits.get(each));
    return [anchor, b.collect(() => retry(b, replay, update, others))] as const;
  });
  for (const [anchor, loop] of loops) edits.set(anchor, loop);
  const folded = eliminateCommonSubexpressions({
    ...ir,
    body: edit(ir.body, (each) => edits.get(each)),
    nextId: b.nextId,
  });
  return { ...folded, body: removeDeadWideCode(folded.body, true) };
}

/** GPUs have atomics on 32-bit integers, and add reals. For the rest they need only compare and swap. */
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
