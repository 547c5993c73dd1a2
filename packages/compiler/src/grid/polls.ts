/**
 * Makes every long loop poll a flag that the host can raise. The flag is far away, so a thread counts down its fuel
 * and reads the flag only when that is spent. An innermost counted loop is strip-mined instead: a nearer bound stands
 * in for its own, which leaves its rounds as they were.
 */
import { Builder } from "../ir/builder.ts";
import { constant, sameValue } from "../ir/fold.ts";
import type { Body, GlobalArray, Statement, Value, Variable } from "../ir/types.ts";
import { bodiesOf, leaves, mapArgs, mapBodies, rewrite, walk } from "../ir/walk.ts";
import { asCounted, type Counted, knownRounds, knownStart } from "./counted.ts";
import type { GridKernel } from "./lower.ts";
import { copyRound } from "./unroll.ts";

type Loop = Statement & { kind: "block" | "loop" };

function pseudoArray(id: number): GlobalArray {
  return { id, name: "", element: "u32", space: "global", param: id, group: id, readOnly: false };
}

/** A load from it polls: it gives a word that is not 0 if the kernel is to stop. */
export const STOP_FLAG: GlobalArray = pseudoArray(-2);
/** A load from it gives the fuel that a thread has between two polls, which is at most 2^16. */
export const POLL_INTERVAL: GlobalArray = pseudoArray(-3);
/** A `fault` at this site ends its thread, and reports nothing. */
export const STOP_SITE = -1;

export interface Polled {
  readonly ir: GridKernel["ir"];
  /**
   * The barriers at which a team must find out that a thread has stopped, and then leave. Where every long loop has a
   * barrier of its own, the threads poll together, and only the barriers that follow a poll need do so.
   */
  readonly checkpoints: ReadonlySet<Statement> | "all";
}

/** Fuel is counted in plain operations. These are for a full GPU, whose threads all compete for the same unit. */
const WEIGHT = { f64: 4, division: 8, access: 16, globalAtomic: 1024 };
/** A loop that is known to burn no more than this counts as straight code. */
const SHORT_LOOP = 16384;
/** Up to this weight, a round feels the moves that strips add, so a loop of one or two strips gets a plain copy. */
const HEAVY_ROUND = 1024;
const MAX_WEIGHT = 2 ** 24;

function ownWeight(statement: Statement): number {
  if (statement.kind === "atomic" && statement.array.space === "global") return WEIGHT.globalAtomic;
  if (statement.kind === "log") return WEIGHT.globalAtomic;
  if ("array" in statement) return statement.array.space === "global" ? WEIGHT.access : 1;
  if (statement.kind !== "compute") return statement.kind === "get" || statement.kind === "set" ? 0 : 1;
  const divides = statement.op === "div" || statement.op === "rem" || statement.op === "sqrt";
  return (divides ? WEIGHT.division : 1) * (statement.results[0].type.endsWith("64") ? WEIGHT.f64 : 1);
}

/** What comes before a strip's failing test runs again for the next strip. It holds only `get`, `set` and `compute`. */
function isIdempotent(body: Body): boolean {
  const read = new Set(body.flatMap((statement) => (statement.kind === "get" ? statement.variable.id : [])));
  return !body.some((statement) => statement.kind === "set" && read.has(statement.variable.id));
}

/** The weight of one round of each loop that must poll, by label. It leaves out the loops inside that poll too. */
function findLongLoops(body: Body, mostRounds: ReadonlyMap<number, number>): Map<number, number> {
  const long = new Map<number, number>();
  function weigh(list: Body): number {
    let total = 0;
    for (const [at, statement] of list.entries()) {
      const before = long.size;
      const weight = bodiesOf(statement).reduce((sum, inner) => sum + weigh(inner), ownWeight(statement));
      if (statement.kind !== "loop") {
        total += weight;
        continue;
      }
      // The grid's own few rounds may hold a long loop, which then polls for both.
      const counted = long.size === before ? asCounted(statement.label, statement.body) : undefined;
      const rounds =
        mostRounds.get(statement.label) ?? (counted && knownRounds(knownStart(list.slice(0, at), counted), counted));
      const isShort = rounds !== undefined && rounds * weight <= SHORT_LOOP;
      if (isShort) total += rounds * weight;
      else long.set(statement.label, Math.min(weight, MAX_WEIGHT));
    }
    return total;
  }
  weigh(body);
  return long;
}

export function insertPolls({ ir, layout, mostRounds }: GridKernel): Polled {
  const isTiled = layout.kind === "tiles";
  const long = findLongLoops(ir.body, mostRounds);
  const checkpoints = new Set<Statement>();
  if (long.size === 0) return { ir, checkpoints };

  const isLong = (statement: Statement): statement is Loop => statement.kind === "loop" && long.has(statement.label);
  const isBarrier = ({ kind }: Statement): boolean => kind === "barrier";
  let together = true;
  /** The grid's own loop over tiles steps by the number of teams, which is from 1 to 2^16 where there is such a loop. */
  const strides = new Set<number>();
  walk(ir.body, (statement) => {
    if (statement.kind === "input" && statement.input.what === "extent" && isTiled)
      strides.add(statement.results[0].id);
    if (isLong(statement) && !statement.body.some(isBarrier)) together = false;
  });

  const builder = new Builder(ir.nextId);
  const zero = constant("u32", 0);
  const fuel: Variable = builder.variable("i32");
  const interval = builder.load(POLL_INTERVAL, zero);
  const refuel = (): void => builder.set(fuel, builder.convert(interval, "i32"));
  const emitAll = (list: Body): void => list.forEach(builder.emit, builder);
  refuel();

  function poll(): void {
    builder.if(builder.op("ne", builder.load(STOP_FLAG, zero), 0), () => builder.fault(STOP_SITE));
  }

  function burn(amount: Value | number): Value {
    const left = builder.op("sub", builder.get(fuel), amount);
    builder.set(fuel, left);
    return left;
  }

  /** All threads burn the same, so they reach the checkpoint together. */
  function pollAtBarrier(loop: Loop, body: Body): void {
    const at = body.findIndex(isBarrier);
    const checkpoint = { ...body[at]! };
    checkpoints.add(checkpoint);
    const test = builder.collect(() =>
      builder.if(builder.op("lt", burn(long.get(loop.label)!), 0), () => {
        refuel();
        poll();
        builder.emit(checkpoint);
      }),
    );
    builder.emit({ ...loop, body: body.toSpliced(at, 0, ...test) });
  }

  /** The poll lies outside the rounds, where their threads need not reconverge after it. */
  function pollWhenSpent(loop: Loop, body: Body): void {
    const refills = builder.collect(() => {
      builder.loop((spent) => {
        emitAll(body);
        builder.if(builder.op("lt", burn(long.get(loop.label)!), 0), () => builder.exit(spent));
      });
      refuel();
      poll();
    });
    builder.emit({ ...loop, body: leaves(body) ? body : refills });
  }

  /** Whether more than one strip is left, and where the next one ends. */
  function nextStrip({ variable, bound, step }: Counted, shift: number): { start: Value; isCut: Value; end: Value } {
    const start = builder.get(variable);
    const rounds = builder.op("or", builder.op("shr", interval, shift), 1);
    const length = builder.op("mul", rounds, builder.convert(step, "u32"));
    const room = builder.convert(builder.op("sub", bound, start), "u32");
    const isCut = builder.op("and", builder.op("lt", start, bound), builder.op("lt", length, room));
    const end = builder.select(isCut, builder.op("add", start, builder.convert(length, start.type)), bound);
    return { start, isCut, end };
  }

  /** Inside another long loop, it leaves to that one the fuel that its last strip burnt. */
  function stripMine(loop: Loop, counted: Counted, isNested: boolean): void {
    const { variable, op, bound, comparison, exit } = counted;
    const weight = long.get(loop.label)!;
    const shift = Math.round(Math.log2(weight));
    const strips = builder.collect(() => {
      const { start, isCut, end } = nextStrip(counted, shift);
      const settle = (): void => {
        if (isNested)
          burn(builder.op("shl", builder.convert(builder.op("sub", builder.get(variable), start), "i32"), shift));
      };
      const inside = new Set<number>();
      walk(loop.body, (statement) => "body" in statement && inside.add(statement.label));
      builder.loop((strip) => {
        const round = rewrite(loop.body, (statement) => {
          if (statement === comparison) return [mapArgs(statement, (arg) => (sameValue(arg, bound) ? end : arg))];
          if (statement === exit) return [{ ...exit, label: strip }];
          if (statement.kind !== "exit" || inside.has(statement.label)) return [statement];
          return [...builder.collect(settle), statement];
        });
        emitAll(round);
      });
      const endedEarly = builder.op(op, builder.get(variable), end);
      builder.if(builder.op("or", builder.op("not", isCut), endedEarly), () => {
        settle();
        builder.exit(loop.label);
      });
      poll();
    });
    const emitStrips = (): void => builder.emit({ ...loop, body: strips });
    const emitPlain = (): number => builder.loop((label) => emitAll(copyRound(builder, loop.body, loop.label, label)));
    if (isNested || weight > HEAVY_ROUND) {
      emitStrips();
      return;
    }
    // As an unsigned number, the room of a loop that makes no round is large too.
    const room = builder.convert(builder.op("sub", bound, builder.get(variable)), "u32");
    const twoStrips = builder.op("shr", interval, Math.max(shift - 1, 0));
    builder.if(
      builder.op("lt", builder.op("mul", twoStrips, builder.convert(counted.step, "u32")), room),
      emitStrips,
      emitPlain,
    );
  }

  function visit(list: Body, isNested: boolean): Body {
    return builder.collect(() => {
      for (const statement of list) {
        if (!isLong(statement)) {
          builder.emit(mapBodies(statement, (inner) => visit(inner, isNested)));
          continue;
        }
        let isInnermost = true;
        walk(statement.body, (inner) => {
          isInnermost &&= !isLong(inner) && !isBarrier(inner);
        });
        const counted = isInnermost
          ? asCounted(statement.label, statement.body, undefined, isNested ? undefined : strides)
          : undefined;
        if (counted !== undefined && isIdempotent(counted.lastRound)) stripMine(statement, counted, isNested);
        else (together ? pollAtBarrier : pollWhenSpent)(statement, visit(statement.body, true));
      }
    });
  }

  const body = [...builder.list, ...visit(ir.body, false)];
  return { ir: { ...ir, body, nextId: builder.nextId }, checkpoints: together ? checkpoints : "all" };
}
