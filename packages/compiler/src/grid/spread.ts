/**
 * Spreads each work item over several threads. They all run what lies between its outermost loops, share the trips of
 * those loops, and combine their reductions after each. The first of them, the leader, alone has the item's other effects.
 * Branches around the loops are flattened into predicates, so that a whole team reaches each shuffle and barrier.
 */
import { variablesSetIn } from "../analysis/variables.ts";
import type { Builder } from "../ir/builder.ts";
import { Cloner } from "../ir/cloner.ts";
import { writes } from "../ir/effects.ts";
import { constant, FALSE, TRUE } from "../ir/fold.ts";
import { isReal } from "../ir/scalar-types.ts";
import { teamSize } from "../ir/teams.ts";
import type { Body, KernelIR, LocalArray, LoopReduction, Reduction, Statement, Value, Variable } from "../ir/types.ts";
import { contains, escapesFrom, rewrite, walk } from "../ir/walk.ts";
import { clearVariables, emitPredicated } from "../passes/predicate.ts";
import { broadcast, earliestBest, isSpread, noTrip, type SpreadLoop } from "../passes/spreading.ts";
import { inductionAt, tripsOf } from "../passes/unroll.ts";
import type { Spread } from "../schedule/types.ts";
import { fromWords, wordsOf } from "../sites.ts";
import { allReduce, type Team } from "./all-reduce.ts";
import type { TileLayout } from "./plan.ts";
import { Tiles } from "./tiles.ts";

interface Sharing extends Spread {
  /** The trips of a run are copies, whose accesses can be joined. Otherwise they are a loop, in the same order. */
  readonly unrolls: boolean;
}

/** The threads of one work item. */
interface Group extends Sharing {
  /** This thread's number among them. */
  readonly lane: Value;
  /** Gives each the combination of all their values. */
  reduce(op: Reduction["op"], value: Value): Value;
}

function combineSelection(b: Builder, group: Group, { variable, op, companions }: LoopReduction, when: Value): void {
  const { isFound, has } = earliestBest(b, group, op, b.get(variable), when);
  for (const each of [variable, ...companions!]) {
    const own = b.get(each);
    b.set(each, b.select(isFound, broadcast(b, group, has, own), own));
  }
}

function emitLoop(b: Builder, group: Group, loop: SpreadLoop, active: Value): void {
  const { threads, run, lane } = group;
  const live = variablesSetIn(loop.body);
  const reductions = loop.reductions.filter(({ variable }) => live.has(variable.id));
  const trips = b.select(active, tripsOf(b, loop), 0);
  const ownLane = b.convert(lane, trips.type);
  const selections = new Map(
    reductions.filter((each) => each.companions).map((each) => [each, b.variable(trips.type)]),
  );
  for (const when of selections.values()) b.set(when, noTrip(trips.type));
  for (const { variable, op } of reductions) {
    // Every thread may start from the old value where that is idempotent.
    const identity = constant(variable.type, isReal(variable.type) ? -0 : 0);
    if (op === "add" || op === "xor") b.set(variable, b.select(b.op("eq", lane, 0), b.get(variable), identity));
  }

  function emitTrip(trip: Value): void {
    const before = [...selections.keys()].map(({ variable }) => b.get(variable));
    b.block(() => new Cloner(b).bind(loop.results[0], inductionAt(b, loop, trip)).body(loop.body));
    for (const [at, [{ variable }, when]] of [...selections].entries())
      b.set(when, b.select(b.op("ne", before[at]!, b.get(variable)), trip, b.get(when)));
  }

  const sums = loop.sums && { sums: { ...loop.sums, block: Math.max(1, loop.sums.block / run) } };
  const shift = Math.log2(threads * run);
  const done = run === 1 ? constant(trips.type, 0) : b.op("shl", b.op("shr", trips, shift), shift);
  if (run > 1) {
    const emitRun = (round: Value): void => {
      const first = b.op("mul", b.op("add", b.op("mul", round, threads), ownLane), run);
      if (group.unrolls) for (let trip = 0; trip < run; trip++) emitTrip(b.op("add", first, trip));
      else b.for([first, b.op("add", first, run)], emitTrip, { maxTrips: run });
    };
    b.for([0, b.op("shr", trips, shift)], emitRun, { ...sums, unrolled: true });
  }
  const left = b.op("sub", trips, done);
  const oneMore = b.select(b.op("lt", ownLane, b.op("and", left, threads - 1)), constant(trips.type, 1), 0);
  const rounds = b.op("add", b.op("shr", left, Math.log2(threads)), oneMore);
  const emitSingle = (round: Value): void =>
    emitTrip(b.op("add", b.op("add", done, ownLane), b.op("mul", round, threads)));
  b.for([0, rounds], emitSingle, run > 1 ? { maxTrips: run } : sums);

  for (const reduction of reductions) {
    const { variable, op, companions } = reduction;
    const present = companions?.filter(({ id }) => live.has(id));
    if (present) combineSelection(b, group, { ...reduction, companions: present }, b.get(selections.get(reduction)!));
    else b.set(variable, group.reduce(op, b.get(variable)));
  }
}

function emitItem(b: Builder, group: Group, body: Body, isInside: Value): void {
  const isLeader = b.op("eq", group.lane, 0);
  /** For each flattened block, whether the item is still inside it. */
  const flags = new Map<number, Variable>();
  /** The alias groups touched since the last barrier, and whether each was written. */
  let touched = new Map<number, boolean>();
  let loopsLeft = 0;
  walk(body, (statement) => isSpread(statement) && loopsLeft++);

  /** One thread may need what another wrote, or be about to overwrite what it reads. */
  function separate(next: Body): void {
    const own = new Map<number, boolean>();
    walk(next, (each) => {
      if ("array" in each && each.array.space === "global")
        own.set(each.array.group, own.get(each.array.group) || writes(each));
    });
    if ([...own].some(([alias, isWritten]) => touched.has(alias) && (isWritten || touched.get(alias)))) {
      b.barrier();
      touched = new Map();
    }
    for (const [alias, isWritten] of own) touched.set(alias, touched.get(alias) || isWritten);
  }

  /** An exit from a flattened block becomes a note that the item has left it. */
  function withFlags(list: Body): Statement {
    const [escaping, label] = [escapesFrom(list), b.id()];
    const flagged = rewrite(list, (each) =>
      each.kind === "exit" && escaping.has(each)
        ? [...b.collect(() => b.set(flags.get(each.label)!, FALSE)), { ...each, label }]
        : [each],
    );
    return { kind: "block", label, body: flagged, args: [], results: [] };
  }

  const byLeader = (list: Body): Body =>
    rewrite(list, (each) => {
      const isOwn = "array" in each && each.array.space === "private";
      return writes(each) && !isOwn ? b.collect(() => b.if(isLeader, () => b.emit(each))) : [each];
    });

  function flatten(list: Body, taken: Value, open: readonly Variable[]): void {
    const isNested = list !== body;
    const active = (): Value => open.reduce<Value>((all, flag) => b.op("and", all, b.get(flag)), taken);
    for (const [at, statement] of list.entries()) {
      if (loopsLeft === 0) {
        separate(list.slice(at));
        b.if(b.op("and", active(), isLeader), () => b.emit(withFlags(list.slice(at))));
        return;
      }
      if (isSpread(statement)) {
        separate([statement]);
        emitLoop(b, group, statement, active());
        loopsLeft--;
      } else if (statement.kind === "if" && contains([statement], isSpread)) {
        const [reached, [condition]] = [active(), statement.args];
        flatten(statement.yes, b.op("and", reached, condition), open);
        flatten(statement.no, b.op("and", reached, b.op("not", condition)), open);
      } else if (statement.kind === "block" && contains([statement], isSpread)) {
        const flag = b.variable("bool");
        flags.set(statement.label, flag);
        b.set(flag, TRUE);
        flatten(statement.body, active(), [...open, flag]);
      } else if (statement.results.length > 0 && statement.kind !== "for") {
        separate([statement]);
        emitPredicated(b, statement, active());
      } else if (statement.kind === "set" && !isNested) {
        b.emit(statement);
      } else {
        separate([statement]);
        b.if(active(), () => b.emit(withFlags(byLeader([statement]))));
      }
    }
  }

  clearVariables(b, body);
  flatten(body, isInside, []);
}

/** Each thread leaves a value at one place in team memory, and takes that at another. */
function exchange(b: Builder, value: Value, leaveAt: Value, takeFrom: Value, threads: number): Value {
  const words = wordsOf(b, value);
  const array: LocalArray = {
    id: b.id(),
    name: "totals",
    space: "team",
    element: "u32",
    length: words.length * threads,
    transient: true,
  };
  for (const [at, word] of words.entries()) b.store(array, b.op("add", leaveAt, at * threads), word);
  b.barrier(true);
  const taken = words.map((_, at) => b.load(array, b.op("add", takeFrom, at * threads)));
  b.barrier(true);
  return fromWords(b, taken, value.type);
}

export function emitSpread(b: Builder, ir: KernelIR, layout: TileLayout, schedule: Sharing, team: Team): void {
  const tiles = new Tiles(b, ir, layout);
  const thread = b.input({ what: "thread", axis: 0 }, "u32");
  const isByTrips = schedule.along === "trips";
  const divisor = isByTrips ? schedule.threads : layout.threads;
  const [high, low] = [b.op("div", thread, divisor), b.op("rem", thread, divisor)];
  const place = tiles.placeOf(isByTrips ? high : low);
  function reduce(op: Reduction["op"], value: Value): Value {
    if (isByTrips) return allReduce(b, op, value, schedule.threads, team);
    // A transposition makes neighbours of an item's threads.
    const [transposed, size] = [b.op("add", b.op("mul", low, schedule.threads), high), teamSize(team.threads)];
    const total = allReduce(b, op, exchange(b, value, transposed, thread, size), schedule.threads, team);
    return exchange(b, total, thread, transposed, size);
  }
  const group: Group = { ...schedule, lane: isByTrips ? low : high, reduce };
  tiles.forEach((origin) => {
    const point = origin.map((first, axis) => b.op("add", first, place[axis]!));
    const body = b.collect(() => new Cloner(b, { input: tiles.inputsAt(point) }).body(ir.body));
    emitItem(b, group, body, tiles.contains(point));
  });
}
