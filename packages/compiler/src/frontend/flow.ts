/**
 * SSA construction for branches, blocks and loops. Slots hold values, not IR variables; a variable is made, as a phi node
 * would be, only where paths that hold different values join. A value may be used wherever it dominates: `repairScopes`
 * mends the nesting afterwards.
 */
import { Problem } from "../diagnostics.ts";
import type { Statement, Value, Variable } from "../ir/types.ts";
import { LIMITS } from "../limits.ts";
import type { Context } from "./context.ts";
import {
  CURRENT,
  columnsOf,
  flatten,
  type JoinType,
  joinTypeOf,
  leastUpperBound,
  picks,
  rebuild,
  selecting,
  typesOf,
  withFractions,
} from "./join-types.ts";
import { ABSENT, type Slot, UNDEFINED, type Val } from "./values.ts";

/** A path that arrives at a join. */
interface Edge {
  /** The list that the path ends, where its share of the join is added. */
  readonly list: Statement[];
  /** The journal's length when it arrived. */
  readonly time: number;
  readonly clock: number;
  readonly result: Val;
}

/** Where paths join: the end of a branch, block or loop. */
export interface Target {
  /** The lengths of the trail and the journal where the paths parted. */
  readonly mark: number;
  readonly time: number;
  readonly edges: Edge[];
  readonly clock: number;
  /** It ends a branch or a loop, so what is inside may run other than once. */
  readonly forks: boolean;
  /** The key of a loop. */
  readonly loop?: string | undefined;
}

/** Unwinds the front end from a path that has ended. */
const ENDED = new Error("This path has ended");

export function endPath(): never {
  throw ENDED;
}

/** Runs `read` and tells whether its path goes on. */
export function completes(cx: Context, read: () => void): boolean {
  try {
    if (++cx.nesting > LIMITS.nesting) {
      cx.refuse(
        `Branches, loops and calls are nested deeper than the limit of ${LIMITS.nesting}. Use a switch or a loop.`,
      );
    }
    read();
    return true;
  } catch (thrown) {
    if (thrown instanceof Problem && !thrown.fatal) cx.problems.push(thrown);
    else if (thrown !== ENDED) throw thrown;
    return false;
  } finally {
    cx.nesting--;
  }
}

function newTarget(cx: Context, forks: boolean, loop?: string): Target {
  return { mark: cx.trail.length, time: cx.journal.length, edges: [], clock: ++cx.clock, forks, loop };
}

/** The statements that `read` emits on its way to the target. Its writes are undone. */
function pathTo(cx: Context, target: Target, read: () => void): Statement[] {
  cx.open.push(target);
  const list = cx.b.collect(() => completes(cx, read));
  cx.open.pop();
  cx.undo(target.mark);
  return list;
}

function arrive(cx: Context, target: Target, result: Val): void {
  target.edges.push({ list: cx.b.list, time: cx.journal.length, clock: cx.clock, result });
}

export function jump(cx: Context, target: Target, result: Val = UNDEFINED): never {
  arrive(cx, target, result);
  return endPath();
}

/** What each path wrote to slots that can still be named. One replay serves all, as a function may have many returns. */
function writesOnEdges(cx: Context, { time, edges }: Target): Map<Slot, Val>[] {
  const [values, counts] = [new Map<Slot, Val>(), new Map<Slot, number>()];
  return edges.map((edge, at) => {
    for (const { slot, value, undoes } of cx.journal.slice(edges[at - 1]?.time ?? time, edge.time)) {
      if (slot.closed) continue;
      counts.set(slot, (counts.get(slot) ?? 0) + (undoes ? -1 : 1));
      if (counts.get(slot) === 0) values.delete(slot);
      else values.set(slot, value);
    }
    cx.spendSteps(values.size);
    return new Map(values);
  });
}

function same(a: Val, b: Val): boolean {
  if (a === b || a === ABSENT || b === ABSENT) return a === b;
  return a.kind === "known" && b.kind === "known" && Object.is(a.value, b.value) && a.real === b.real;
}

function variablesFor(cx: Context, type: JoinType): Variable[] {
  return typesOf(cx, type).map((type) => cx.b.variable(type));
}

function setAll(cx: Context, variables: readonly Variable[], values: readonly Value[]): void {
  for (const [at, variable] of variables.entries()) cx.b.set(variable, values[at]!);
}

function getAll(cx: Context, variables: readonly Variable[], type: JoinType): Val {
  let at = 0;
  return rebuild(cx, type, () => cx.b.get(variables[at++]!));
}

/** Carries on from all the edges at once, and gives their result. The trail is undone to where they parted. */
function join(cx: Context, target: Target): Val {
  const { edges } = target;
  if (edges.length === 0) endPath();
  const writes = writesOnEdges(cx, target);
  const readers = writes.map((written) => (slot: Slot) => written.get(slot) ?? slot.value);
  const merge = (vals: readonly Val[]): Val => {
    if (vals.every((val) => same(val, vals[0]!))) return vals[0]!;
    const type = vals.map((val, at) => joinTypeOf(cx, val, readers[at]!)).reduce(leastUpperBound);
    const variables = variablesFor(cx, type);
    cx.spend(Math.floor((variables.length * edges.length) / 8));
    for (const [at, edge] of edges.entries()) {
      cx.b.into(edge.list, () => setAll(cx, variables, flatten(cx, vals[at]!, type, readers[at]!)));
    }
    return getAll(cx, variables, type);
  };
  const slots = new Set(writes.flatMap((written) => [...written.keys()]));
  const merged = [...slots].map((slot): [Slot, Val] => [slot, merge(readers.map((read) => read(slot)))]);
  const result = merge(edges.map((edge) => edge.result));
  for (const [slot, val] of merged) cx.write(slot, val);
  return result;
}

export function branch(cx: Context, condition: Value, readYes: () => Val, readNo: () => Val = () => UNDEFINED): Val {
  if (condition.kind === "constant") return condition.value ? readYes() : readNo();
  const target = newTarget(cx, true);
  const side = (read: () => Val): Statement[] => pathTo(cx, target, () => arrive(cx, target, read()));
  const [yes, no] = [side(readYes), side(readNo)];
  cx.b.emit({ kind: "if", args: [condition], results: [], yes, no, at: cx.b.at });
  // Where only one side goes on, it continues in the outer list, so that what follows can see its values.
  if (target.edges.length === 1) cx.b.emitAll(target.edges[0]!.list.splice(0));
  return join(cx, target);
}

/** A loop if it is given a key, and else a block. */
function labelled(cx: Context, key: string | undefined, read: (target: Target) => void): Val {
  const [kind, target] = [key === undefined ? "block" : "loop", newTarget(cx, key !== undefined, key)] as const;
  const body = pathTo(cx, target, () => read(target));
  if (kind === "block" && target.edges.length === 1 && target.edges[0]!.list === body) {
    cx.b.emitAll(body);
    return join(cx, target);
  }
  const label = cx.b.id();
  cx.b.emit({ kind, label, body, args: [], results: [], at: cx.b.at });
  const result = join(cx, target);
  for (const edge of target.edges) cx.b.into(edge.list, () => cx.b.exit(label));
  return result;
}

/** Gives what `read` gives, or what a jump to the target brings. */
export function block(cx: Context, read: (target: Target) => Val): Val {
  return labelled(cx, undefined, (target) => jump(cx, target, read(target)));
}

/**
 * Repeats `readTrip` until it jumps to the target. What the loop changes is learnt by reading it: a reading that finds
 * more than was foreseen records it and marks itself stale.
 */
export function loop(cx: Context, key: string, readTrip: (target: Target) => void): void {
  const types = cx.state.carried.get(key) ?? new Map<string, JoinType>();
  cx.state.carried.set(key, types);
  const carried = new Map<Slot, { type: JoinType; variables: Variable[] }>();
  for (const [slotKey, foreseen] of types) {
    const slot = cx.slots.get(slotKey);
    if (!slot) continue;
    const type = leastUpperBound(foreseen, joinTypeOf(cx, slot.value, CURRENT));
    const variables = variablesFor(cx, type);
    types.set(slotKey, type);
    carried.set(slot, { type, variables });
    setAll(cx, variables, flatten(cx, slot.value, type, CURRENT));
  }

  const start = ++cx.clock;
  // An object from an earlier trip is not the one that the same expression makes in this trip.
  const rename = (origin: string): string => {
    const made = cx.identities.get(origin);
    return made?.kind === "struct" && made.born > start ? `earlier ${origin}` : origin;
  };
  labelled(cx, key, (target) => {
    for (const [slot, { type, variables }] of carried) cx.write(slot, getAll(cx, variables, type));
    readTrip(target);
    for (const slot of new Set(cx.trail.slice(target.mark).map((write) => write.slot))) {
      if (slot.born > start) continue;
      const val = slot.value;
      const [foreseen, found] = [carried.get(slot)?.type, joinTypeOf(cx, val, CURRENT, rename)];
      const type = leastUpperBound(types.get(slot.key) ?? found, found);
      types.set(slot.key, type);
      if (type !== foreseen) cx.stale = true;
      else setAll(cx, carried.get(slot)!.variables, flatten(cx, val, type, CURRENT));
    }
  });
}

/** A variable that a loop carries is whole, and so may overflow, only if all that is ever assigned to it is whole. */
export function widenCarried(cx: Context): void {
  for (const types of cx.state.carried.values()) {
    for (const [key, type] of types) {
      const slot = cx.slots.get(key);
      const wider = slot?.fractional ? withFractions(type) : type;
      if (wider !== type) cx.stale = true;
      types.set(key, wider);
    }
  }
}

/** Applies `use` to whichever option of a union is chosen; to any other value, directly. */
export function dispatch(cx: Context, val: Val, use: (option: Val, chosen: boolean) => Val): Val {
  if (val.kind !== "union") return use(val, false);
  const { selector, options } = val;
  // Halving keeps the branches of a large union shallow.
  const among = (from: number, to: number): Val => {
    if (to - from === 1) return use(options[from]!, true);
    const middle = (from + to) >> 1;
    const isBelow = middle === from + 1 ? picks(cx, selector, from) : cx.b.op("lt", selector, middle);
    return branch(
      cx,
      isBelow,
      () => among(from, middle),
      () => among(middle, to),
    );
  };
  return among(0, options.length);
}

/** One of several values, with no branch. `choose` gets each IR value of theirs in turn, and gives the chosen one's. */
export function pickBy(cx: Context, vals: readonly Val[], choose: (candidates: readonly Value[]) => Value): Val {
  if (vals.every((val) => same(val, vals[0]!))) return vals[0]!;
  const type = vals.map((val) => joinTypeOf(cx, val, CURRENT)).reduce(leastUpperBound);
  cx.spend(vals.length);
  const values = columnsOf(vals.map((val) => flatten(cx, val, type, CURRENT))).map(choose);
  let at = 0;
  return rebuild(cx, type, () => values[at++]!);
}

/** The value whose condition holds, else the first. At most one condition holds. */
export function pick(cx: Context, vals: readonly Val[], condition: (at: number) => Value): Val {
  return pickBy(cx, vals, selecting(cx, condition));
}

/** A union of like objects as one object, for what needs all its fields at once. */
export function settle(cx: Context, val: Val): Val {
  return val.kind === "union" ? pick(cx, val.options, (at) => picks(cx, val.selector, at)) : val;
}
