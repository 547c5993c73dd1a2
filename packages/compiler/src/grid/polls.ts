/**
 * Makes every long loop poll a flag that the host can raise. The flag is far away, so a thread counts down its fuel
 * and reads the flag only when that is spent. An innermost counted loop is strip-mined instead: a nearer bound stands
 * in for its own, which leaves its trips as they were.
 */
import { GPU } from "../costs.ts";
import { Builder } from "../ir/builder.ts";
import { Cloner } from "../ir/cloner.ts";
import { isConvergent } from "../ir/effects.ts";
import { constant } from "../ir/fold.ts";
import { OPERATORS } from "../ir/operators.ts";
import { isWord, TYPES } from "../ir/scalar-types.ts";
import type { Body, GlobalArray, Statement, StatementOf, Value, Variable } from "../ir/types.ts";
import { bodiesOf, contains, isLoop, leaves, mapBodies, rewrite, walk } from "../ir/walk.ts";
import { constantTrips, emitAsPlainLoop, lowerCountedLoops } from "../passes/counted-loops.ts";
import { after } from "../stages.ts";
import type { GridKernel } from "./layout.ts";

type Loop = StatementOf<"loop" | "for">;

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

const MAX_WEIGHT = 2 ** 24;
/** Times the most trips in a strip, it fits 32 bits. */
const MAX_STEP = 2 ** 15;

function ownWeight(statement: Statement): number {
  const { weight } = GPU.polling;
  if (statement.kind === "atomic" && statement.array.space === "global") return weight.globalAtomic;
  if (statement.kind === "log") return weight.globalAtomic;
  if ("array" in statement) return statement.array.space === "global" ? weight.access : 1;
  if (statement.kind !== "compute") return "variable" in statement ? 0 : statement.kind === "for" ? 4 : 1;
  return (
    (OPERATORS[statement.op].slow ? weight.division : 1) *
    (TYPES[statement.results[0].type].bits === 64 ? weight.f64 : 1)
  );
}

/** The weight of one trip of each loop that must poll, by label. It leaves out the loops inside that poll too. */
function findLongLoops(body: Body): Map<number, number> {
  const long = new Map<number, number>();
  function weigh(list: Body): number {
    let total = 0;
    for (const statement of list) {
      const before = long.size;
      const weight = bodiesOf(statement).reduce((sum, inner) => sum + weigh(inner), ownWeight(statement));
      let trips = statement.kind === "loop" ? undefined : 1;
      // The grid's own few trips may hold a long loop, which then polls for both.
      if (statement.kind === "for")
        trips = statement.maxTrips ?? (long.size === before ? constantTrips(statement) : undefined);
      if (!isLoop(statement) || (trips !== undefined && trips * weight <= GPU.polling.shortLoop))
        total += trips! * weight;
      else long.set(statement.label, Math.min(weight, MAX_WEIGHT));
    }
    return total;
  }
  weigh(body);
  return long;
}

/** The IR that it gives has no `for` left. */
export function insertPolls({ ir, layout }: GridKernel): Polled {
  const long = findLongLoops(ir.body);
  const checkpoints = new Set<Statement>();
  if (long.size === 0) return { ir: lowerCountedLoops(ir), checkpoints };

  const isLong = (statement: Statement): statement is Loop => isLoop(statement) && long.has(statement.label);
  const isBarrier = ({ kind }: Statement): boolean => kind === "barrier";
  const together = !contains(ir.body, (statement) => isLong(statement) && !statement.body.some(isBarrier));

  /** The grid's own loop over tiles steps by the number of teams, which is from 1 to 2^16 where there is such a loop. */
  function hasStrips(loop: StatementOf<"for">, isNested: boolean): boolean {
    const step = loop.args[2];
    const isSmall =
      step.kind === "constant" ? step.value > 0 && step.value <= MAX_STEP : layout.kind === "tiles" && !isNested;
    return isSmall && isWord(step.type) && !contains(loop.body, (inner) => isLong(inner) || isConvergent(inner));
  }

  const builder = new Builder(ir.nextId);
  const zero = constant("u32", 0);
  const fuel: Variable = builder.variable("i32");
  const interval = builder.load(POLL_INTERVAL, zero);
  const refuel = (): void => builder.set(fuel, builder.convert(interval, "i32"));
  refuel();

  function poll(): void {
    builder.if(builder.op("ne", builder.load(STOP_FLAG, zero), 0), () => builder.fault(STOP_SITE));
  }

  function burn(amount: Value | number): Value {
    const left = builder.op("sub", builder.get(fuel), amount);
    builder.set(fuel, left);
    return left;
  }

  /** No thread leaves the loop to poll, so all meet in it as before. Where all burn the same, they poll together. */
  function pollInPlace(loop: Loop, body: Body): void {
    const at = together ? body.findIndex(isBarrier) : 0;
    const checkpoint = { ...body[at]! };
    checkpoints.add(checkpoint);
    const test = builder.collect(() =>
      builder.if(builder.op("lt", burn(long.get(loop.label)!), 0), () => {
        refuel();
        poll();
        if (together) builder.emit(checkpoint);
      }),
    );
    builder.emit({ ...loop, body: body.toSpliced(at, 0, ...test) });
  }

  /** The poll lies outside the trips, where their threads need not reconverge after it. */
  function pollWhenSpent(loop: Loop, body: Body): void {
    const refills = builder.collect(() => {
      builder.loop((spent) => {
        builder.emitAll(body);
        builder.if(builder.op("lt", burn(long.get(loop.label)!), 0), () => builder.exit(spent));
      });
      refuel();
      poll();
    });
    builder.emit({ ...loop, body: leaves(body) ? body : refills });
  }

  /** Inside another long loop, it leaves to that one the fuel that its last strip burnt. */
  function stripMine(loop: StatementOf<"for">, isNested: boolean): void {
    const [[start, end, step], [induction]] = [loop.args, loop.results];
    const weight = long.get(loop.label)!;
    const shift = Math.round(Math.log2(weight));
    const lengthOf = (trips: Value): Value => builder.op("mul", trips, builder.convert(step, "u32"));
    // As an unsigned number, the room of a loop that makes no trip is large too.
    const roomFrom = (first: Value): Value => builder.convert(builder.op("sub", end, first), "u32");
    const inside = new Set<number>();
    walk(loop.body, (statement) => "body" in statement && inside.add(statement.label));

    const strips = builder.collect(() => {
      const next = builder.variable(start.type);
      builder.set(next, start);
      const strip = builder.collect(() => {
        const first = builder.get(next);
        const length = lengthOf(builder.op("or", builder.op("shr", interval, shift), 1));
        const isCut = builder.op("and", builder.op("lt", first, end), builder.op("lt", length, roomFrom(first)));
        const last = builder.select(isCut, builder.op("add", first, builder.convert(length, first.type)), end);
        const settle = (reached: Value): void => {
          if (!isNested) return;
          const trips = builder.op(
            "div",
            builder.convert(builder.op("sub", reached, first), "u32"),
            builder.convert(step, "u32"),
          );
          burn(builder.op("shl", builder.convert(trips, "i32"), shift));
        };
        const body = rewrite(loop.body, (each) =>
          each.kind === "exit" && !inside.has(each.label)
            ? [...builder.collect(() => settle(induction)), each]
            : [each],
        );
        builder.emit({ ...loop, label: builder.id(), args: [first, last, step], body });
        builder.if(builder.op("not", isCut), () => {
          settle(builder.op("max", first, end));
          builder.exit(loop.label);
        });
        builder.set(next, last);
        poll();
      });
      builder.emit({ kind: "loop", label: loop.label, body: strip, args: [], results: [] });
    });
    if (isNested || weight > GPU.polling.heavyTrip) {
      builder.emitAll(strips);
      return;
    }
    const twoStrips = lengthOf(builder.op("shr", interval, Math.max(shift - 1, 0)));
    builder.if(
      builder.op("lt", twoStrips, roomFrom(start)),
      () => builder.emitAll(strips),
      () => new Cloner(builder).statement(loop),
    );
  }

  function visit(list: Body, isNested: boolean): Body {
    return builder.collect(() => {
      for (const statement of list) {
        if (!isLong(statement)) {
          builder.emit(mapBodies(statement, (inner) => visit(inner, isNested)));
        } else if (statement.kind === "loop") {
          (contains(statement.body, isConvergent) ? pollInPlace : pollWhenSpent)(
            statement,
            visit(statement.body, true),
          );
        } else if (hasStrips(statement, isNested)) {
          stripMine(statement, isNested);
        } else {
          builder.emitAll(
            visit(
              builder.collect(() => emitAsPlainLoop(builder, statement)),
              isNested,
            ),
          );
        }
      }
    });
  }

  const body = [...builder.list, ...visit(ir.body, false)];
  const polled = lowerCountedLoops({ ...ir, body, nextId: builder.nextId });
  return { ir: after("insert-polls", polled), checkpoints: together ? checkpoints : "all" };
}
