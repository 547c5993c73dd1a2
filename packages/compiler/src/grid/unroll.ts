/**
 * Unrolls counted loops. That saves a round's test and counter, and puts the loads of several rounds together, where
 * they can be joined or be in flight at once. WebGPU drivers seldom unroll, and ptxas does not where a round branches.
 */
import { Builder } from "../ir/builder.ts";
import { constant } from "../ir/fold.ts";
import type { Body, KernelIR, Statement, Value } from "../ir/types.ts";
import { contains, mapArgs, mapBodies, walk } from "../ir/walk.ts";
import { type Divergence, divergence } from "../passes/divergence.ts";
import { asCounted, type Counted, knownRounds, knownStart } from "./counted.ts";

/** A power of two. A round of at most `SMALL_ROUND` operations gets twice as many copies. */
const ROUNDS = 4;
const SMALL_ROUND = 20;
/** The most operations in all the copies of one loop, and in those of one kernel. */
const LOOP_BUDGET = 320;
const KERNEL_BUDGET = 1500;

type Loop = Statement & { kind: "block" | "loop" };
type Round = Pick<Counted, "round" | "counter">;

function sizeOf(body: Body): number {
  let size = 0;
  walk(body, ({ kind }) => {
    if (kind !== "get" && kind !== "set") size++;
  });
  return size;
}

/** Its code dwarfs the loop's own. A 64-bit division is an inner loop too, and many copies of one can stall a driver. */
function isHeavy(statement: Statement): boolean {
  if (statement.kind !== "compute") return ["barrier", "atomic", "log", "loop"].includes(statement.kind);
  return (statement.op === "div" || statement.op === "rem") && statement.results[0].type === "i64";
}

/** A copy with fresh ids, whose exits from the loop lead to `end`. */
export function copyRound(builder: Builder, round: Body, loop: number, end: number): Body {
  const ids = new Map([[loop, end]]);
  const fresh = (id: number): number => ids.set(id, builder.id()).get(id)!;
  const renamed = (value: Value): Value =>
    value.kind === "temp" ? { ...value, id: ids.get(value.id) ?? value.id } : value;
  const copy = (statement: Statement): Statement => {
    if ("body" in statement) fresh(statement.label);
    const own = mapBodies(mapArgs(statement, renamed), (inner) => inner.map(copy));
    const results = own.results.map((result) => ({ ...result, id: fresh(result.id) }));
    return { ...own, results, ...("label" in own && { label: ids.get(own.label) ?? own.label }) } as Statement;
  };
  return round.map(copy);
}

/** The grid's own loop over the items at a tile's edge counts to `1 << itemShift`, and hardly ever runs twice. */
function rareLoops(body: Body, itemShift: number | undefined): Set<number> {
  const [shifts, powers, rare] = [new Set<number>(), new Set<number>(), new Set<number>()];
  walk(body, (statement) => {
    const [, count] = statement.args;
    if (statement.kind === "input" && "param" in statement.input && statement.input.param === itemShift) {
      shifts.add(statement.results[0].id);
    }
    if (statement.kind === "compute" && statement.op === "shl" && count?.kind === "temp" && shifts.has(count.id)) {
      powers.add(statement.results[0].id);
    }
    if (statement.kind !== "loop") return;
    const bound = asCounted(statement.label, statement.body)?.bound;
    if (bound?.kind === "temp" && powers.has(bound.id)) rare.add(statement.label);
  });
  return rare;
}

/**
 * `arithmetic` includes the loops that load nothing; `itemShift` is the position of that parameter in a tiled kernel.
 * `grouped` has the labels of the new loops that run several rounds at a time, and `mostRounds` bounds, by label, the
 * loops that only finish what is left over. The result is still to be simplified.
 */
export function unrollLoops(
  ir: KernelIR,
  arithmetic: boolean,
  itemShift: number | undefined,
): { ir: KernelIR; grouped: Set<number>; mostRounds: Map<number, number> } {
  const grouped = new Set<number>();
  const rare = rareLoops(ir.body, itemShift);
  const mostRounds = new Map([...rare].map((label) => [label, 2 * ROUNDS]));
  const builder = new Builder(ir.nextId);
  let budget = KERNEL_BUDGET;
  let differences: Divergence | undefined;

  function isUneven({ bound }: Counted): boolean {
    differences ??= divergence(ir, ({ what }) => what === "thread");
    return differences.varies(bound);
  }

  function afford(operations: number): boolean {
    if (operations > Math.min(LOOP_BUDGET, budget)) return false;
    budget -= operations;
    return true;
  }

  /** Each copy gets its counter as `first` plus a constant, which shows later passes how their indices lie. */
  function emitRounds(loop: Loop, { round, counter }: Round, first: Value, count: number, end: number): void {
    for (let done = 0; done < count; done++) {
      const args = [builder.op("add", first, done)];
      const read: Statement = { kind: "compute", op: "convert", args, results: [counter] };
      const own = round.map((statement) => (statement.results[0] === counter ? read : statement));
      builder.list.push(...copyRound(builder, own, loop.label, end));
    }
  }

  /** A loop of `count` rounds at a time. Without a number of `groups`, it goes on until a round leaves for `end`. */
  function emitGroups(loop: Loop, round: Round, start: Value, count: number, end: number, groups?: Value): void {
    const done = builder.variable("u32");
    builder.set(done, constant("u32", 0));
    builder.loop((label) => {
      grouped.add(label);
      const group = builder.get(done);
      if (groups !== undefined) builder.if(builder.op("le", groups, group), () => builder.exit(label));
      const passed = builder.convert(builder.op("mul", group, count), start.type);
      emitRounds(loop, round, builder.op("add", start, passed), count, end);
      builder.set(done, builder.op("add", group, 1));
    });
  }

  /** Whole groups while the counter has room for them; the loop itself then does the rest. */
  function emitWholeGroups(loop: Loop, counted: Counted, start: Value, count: number, end: number): void {
    const room = builder.convert(builder.op("sub", counted.bound, start), "u32");
    const hasRoom = builder.op("lt", start, counted.bound);
    emitGroups(loop, counted, start, count, end, builder.select(hasRoom, builder.op("shr", room, Math.log2(count)), 0));
    mostRounds.set(loop.label, count);
    builder.emit(loop);
  }

  function emitLoop(loop: Loop): void {
    const loads = contains(loop.body, (each) => each.kind === "load" && each.array.space === "global");
    const counted =
      (loads || arithmetic) && !contains(loop.body, isHeavy) ? asCounted(loop.label, loop.body) : undefined;
    if (counted === undefined || rare.has(loop.label)) {
      builder.emit(loop);
      return;
    }

    const known = knownStart(builder.list, counted);
    const rounds = knownRounds(known, counted);
    const size = sizeOf(loop.body);
    const start = (): Value => known ?? builder.get(counted.variable);
    const count = size <= SMALL_ROUND ? 2 * ROUNDS : ROUNDS;
    if (rounds !== undefined && afford(rounds * size)) {
      builder.block((end) => {
        emitRounds(loop, counted, known!, rounds, end);
        for (const statement of counted.lastRound) builder.emit(statement);
      });
    } else if (!afford(count * size)) {
      builder.emit(loop);
    } else if (loads && size <= SMALL_ROUND && isUneven(counted)) {
      // A subgroup would run as many single rounds as any thread had left over, so here each round keeps its test.
      builder.block((end) => emitGroups(loop, { ...counted, round: loop.body }, start(), count, end));
    } else {
      builder.block((end) => emitWholeGroups(loop, counted, start(), count, end));
    }
  }

  const visit = (list: Body): Body =>
    builder.collect(() => {
      for (const original of list) {
        const statement = mapBodies(original, visit);
        if (statement.kind === "loop") emitLoop(statement);
        else builder.emit(statement);
      }
    });
  const body = visit(ir.body);
  return { ir: budget === KERNEL_BUDGET ? ir : { ...ir, body, nextId: builder.nextId }, grouped, mostRounds };
}
