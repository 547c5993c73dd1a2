/**
 * Branches, blocks and loops. Slots hold values, not IR variables; a variable is made only where paths that hold
 * different values join. A value may be used wherever it dominates: `repairScopes` mends the nesting afterwards.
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
  type Reader,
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
  readonly writes: ReadonlyMap<Slot, Val>;
  readonly result: Val;
}

/** The end of a block or loop. */
export interface Target {
  readonly mark: number;
  readonly edges: Edge[];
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

function writesSince(cx: Context, mark: number): Map<Slot, Val> {
  const writes = new Map<Slot, Val>();
  for (let at = mark; at < cx.trail.length; at++) {
    const { slot } = cx.trail[at]!;
    writes.set(slot, slot.value);
  }
  return writes;
}

function edgeHere(cx: Context, mark: number, result: Val): Edge {
  return { list: cx.b.list, writes: writesSince(cx, mark), result };
}

export function jump(cx: Context, target: Target, result: Val = UNDEFINED): never {
  target.edges.push(edgeHere(cx, target.mark, result));
  return endPath();
}

function same(a: Val, b: Val): boolean {
  if (a === b || a === ABSENT || b === ABSENT) return a === b;
  return a.kind === "known" && b.kind === "known" && Object.is(a.value, b.value) && a.real === b.real;
}

function variablesFor(cx: Context, shape: JoinType): Variable[] {
  return typesOf(cx, shape).map((type) => cx.b.variable(type));
}

function setAll(cx: Context, variables: readonly Variable[], values: readonly Value[]): void {
  for (const [at, variable] of variables.entries()) cx.b.set(variable, values[at]!);
}

function getAll(cx: Context, variables: readonly Variable[], shape: JoinType): Val {
  let at = 0;
  return rebuild(cx, shape, () => cx.b.get(variables[at++]!));
}

/** Carries on from all the edges at once, and gives their result. The trail is undone to where they parted. */
function join(cx: Context, edges: readonly Edge[]): Val {
  if (edges.length === 0) endPath();
  const readers = edges.map(
    (edge): Reader =>
      (slot) =>
        edge.writes.get(slot) ?? slot.value,
  );
  const merge = (vals: readonly Val[]): Val => {
    if (vals.every((val) => same(val, vals[0]!))) return vals[0]!;
    const shape = vals.map((val, at) => joinTypeOf(cx, val, readers[at]!)).reduce(leastUpperBound);
    const variables = variablesFor(cx, shape);
    cx.spend(Math.floor((variables.length * edges.length) / 8));
    for (const [at, edge] of edges.entries()) {
      cx.b.into(edge.list, () => setAll(cx, variables, flatten(cx, vals[at]!, shape, readers[at]!)));
    }
    return getAll(cx, variables, shape);
  };
  const slots = new Set<Slot>();
  for (const edge of edges) for (const slot of edge.writes.keys()) if (!slot.closed) slots.add(slot);
  const merged = [...slots].map((slot): [Slot, Val] => [slot, merge(readers.map((read) => read(slot)))]);
  const result = merge(edges.map((edge) => edge.result));
  for (const [slot, val] of merged) cx.write(slot, val);
  return result;
}

export function branch(cx: Context, condition: Value, readYes: () => Val, readNo: () => Val = () => UNDEFINED): Val {
  if (condition.kind === "constant") return condition.value ? readYes() : readNo();
  const mark = cx.trail.length;
  const edges: Edge[] = [];
  const side = (read: () => Val): Statement[] => {
    const list = cx.b.collect(() => completes(cx, () => edges.push(edgeHere(cx, mark, read()))));
    cx.undo(mark);
    return list;
  };
  const [yes, no] = [side(readYes), side(readNo)];
  cx.b.emit({ kind: "if", args: [condition], results: [], yes, no, at: cx.b.at });
  // Where only one side goes on, it continues in the outer list, so that what follows can see its values.
  if (edges.length === 1) for (const statement of edges[0]!.list.splice(0)) cx.b.emit(statement);
  return join(cx, edges);
}

function labelled(cx: Context, kind: "block" | "loop", read: (target: Target) => void): Val {
  const target: Target = { mark: cx.trail.length, edges: [] };
  const body = cx.b.collect(() => completes(cx, () => read(target)));
  cx.undo(target.mark);
  if (kind === "block" && target.edges.length === 1 && target.edges[0]!.list === body) {
    for (const statement of body) cx.b.emit(statement);
    return join(cx, target.edges);
  }
  const label = cx.b.id();
  cx.b.emit({ kind, label, body, args: [], results: [], at: cx.b.at });
  const result = join(cx, target.edges);
  for (const edge of target.edges) cx.b.into(edge.list, () => cx.b.exit(label));
  return result;
}

/** Gives what `read` gives, or what a jump to the target brings. */
export function block(cx: Context, read: (target: Target) => Val): Val {
  return labelled(cx, "block", (target) => jump(cx, target, read(target)));
}

/**
 * Repeats `readRound` until it jumps to the target. What the loop changes is learnt by reading it: a reading that finds
 * more than was foreseen records it and marks itself stale.
 */
export function loop(cx: Context, readRound: (target: Target) => void): void {
  const key = cx.key("loop");
  const shapes = cx.state.carried.get(key) ?? new Map<string, JoinType>();
  cx.state.carried.set(key, shapes);
  const carried = new Map<Slot, { shape: JoinType; variables: Variable[] }>();
  for (const [slotKey, foreseen] of shapes) {
    const slot = cx.slots.get(slotKey);
    if (!slot) continue;
    const shape = leastUpperBound(foreseen, joinTypeOf(cx, slot.value, CURRENT));
    const variables = variablesFor(cx, shape);
    shapes.set(slotKey, shape);
    carried.set(slot, { shape, variables });
    setAll(cx, variables, flatten(cx, slot.value, shape, CURRENT));
  }

  const [outerStart, start] = [cx.loopStart, ++cx.clock];
  // An object from an earlier round is not the one that the same expression makes in this round.
  const rename = (origin: string): string => {
    const made = cx.identities.get(origin);
    return made?.kind === "struct" && made.born > start ? `earlier ${origin}` : origin;
  };
  labelled(cx, "loop", (target) => {
    for (const [slot, { shape, variables }] of carried) cx.write(slot, getAll(cx, variables, shape));
    cx.loopStart = start;
    try {
      readRound(target);
    } finally {
      cx.loopStart = outerStart;
    }
    for (const [slot, val] of writesSince(cx, target.mark)) {
      if (slot.born > start) continue;
      const [foreseen, found] = [carried.get(slot)?.shape, joinTypeOf(cx, val, CURRENT, rename)];
      const shape = leastUpperBound(shapes.get(slot.key) ?? found, found);
      shapes.set(slot.key, shape);
      if (shape !== foreseen) cx.stale = true;
      else setAll(cx, carried.get(slot)!.variables, flatten(cx, val, shape, CURRENT));
    }
  });
}

/** A variable that a loop carries is whole, and so may overflow, only if all that is ever assigned to it is whole. */
export function widenCarried(cx: Context): void {
  for (const shapes of cx.state.carried.values()) {
    for (const [key, shape] of shapes) {
      const slot = cx.slots.get(key);
      const wider = slot?.fractional ? withFractions(shape) : shape;
      if (wider !== shape) cx.stale = true;
      shapes.set(key, wider);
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
  const shape = vals.map((val) => joinTypeOf(cx, val, CURRENT)).reduce(leastUpperBound);
  cx.spend(vals.length);
  const values = columnsOf(vals.map((val) => flatten(cx, val, shape, CURRENT))).map(choose);
  let at = 0;
  return rebuild(cx, shape, () => values[at++]!);
}

/** The value whose condition holds, else the first. At most one condition holds. */
export function pick(cx: Context, vals: readonly Val[], condition: (at: number) => Value): Val {
  return pickBy(cx, vals, selecting(cx, condition));
}

/** A union of like objects as one object, for what needs all its fields at once. */
export function settle(cx: Context, val: Val): Val {
  return val.kind === "union" ? pick(cx, val.options, (at) => picks(cx, val.selector, at)) : val;
}
