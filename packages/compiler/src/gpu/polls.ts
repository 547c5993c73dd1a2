/**
 * Makes every long loop poll a flag that the host can raise. The flag is far away, so a thread counts down its fuel
 * and reads the flag only when that is spent. An innermost counted loop is strip-mined instead: a nearer bound stands
 * in for its own, which leaves its trips as they were.
 */
import { GPU } from "../costs.ts";
import type { GridLayout } from "../grid/plan.ts";
import { Cloner } from "../ir/cloner.ts";
import { isConvergent } from "../ir/effects.ts";
import { OPERATORS } from "../ir/operators.ts";
import { isWord, TYPES } from "../ir/scalar-types.ts";
import type { Body, Statement, StatementOf, Value } from "../ir/types.ts";
import { bodiesOf, contains, isLoop, leaves, mapBodies, rewrite, walk } from "../ir/walk.ts";
import { constantTrips, emitAsPlainLoop } from "../passes/counted-loops.ts";
import { KernelBuilder } from "./builder.ts";
import { poll } from "./stopping.ts";
import type { MachineTarget, TeamIR } from "./target.ts";

type Loop = StatementOf<"loop" | "for">;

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

export function insertPolls(ir: TeamIR, layout: GridLayout, target: MachineTarget): TeamIR {
  const long = findLongLoops(ir.body);
  if (long.size === 0) return ir;

  const isLong = (statement: Statement): statement is Loop => isLoop(statement) && long.has(statement.label);
  const isBarrier = ({ kind }: Statement): boolean => kind === "barrier";
  /** Every long loop has a barrier of its own, so all threads burn the same, and poll together. */
  const isUniform = !contains(ir.body, (statement) => isLong(statement) && !statement.body.some(isBarrier));

  /** The grid's own loop over tiles steps by the number of teams, which is from 1 to 2^16 where there is such a loop. */
  function hasStrips(loop: StatementOf<"for">, isNested: boolean): boolean {
    const step = loop.args[2];
    const isSmall =
      step.kind === "constant" ? step.value > 0 && step.value <= MAX_STEP : layout.kind === "tiles" && !isNested;
    return isSmall && isWord(step.type) && !contains(loop.body, (inner) => isLong(inner) || isConvergent(inner));
  }

  const b = new KernelBuilder(ir);
  const fuel = b.variable("i32");
  const interval = b.scalar("pollInterval");
  const refuel = (): void => b.set(fuel, b.convert(interval, "i32"));
  const pollToHalt = (): void => poll(b, target, () => b.halt());
  refuel();

  function burn(amount: Value | number): Value {
    const left = b.op("sub", b.get(fuel), amount);
    b.set(fuel, left);
    return left;
  }

  /** No thread leaves the loop to poll, so all meet in it as before. A barrier after a poll spares the others a checkpoint. */
  function pollInPlace(loop: Loop, body: Body): void {
    const test = b.collect(() =>
      b.if(b.op("lt", burn(long.get(loop.label)!), 0), () => {
        refuel();
        pollToHalt();
        if (isUniform) b.barrier();
      }),
    );
    b.emit({ ...loop, body: body.toSpliced(isUniform ? body.findIndex(isBarrier) : 0, 0, ...test) });
  }

  /** The poll lies outside the trips, where their threads need not reconverge after it. */
  function pollWhenSpent(loop: Loop, body: Body): void {
    const refills = b.collect(() => {
      b.loop((spent) => {
        b.emitAll(body);
        b.if(b.op("lt", burn(long.get(loop.label)!), 0), () => b.exit(spent));
      });
      refuel();
      pollToHalt();
    });
    b.emit({ ...loop, body: leaves(body) ? body : refills });
  }

  /** Inside another long loop, it leaves to that one the fuel that its last strip burnt. */
  function stripMine(loop: StatementOf<"for">, isNested: boolean): void {
    const [[start, end, step], [induction]] = [loop.args, loop.results];
    const weight = long.get(loop.label)!;
    const shift = Math.round(Math.log2(weight));
    const lengthOf = (trips: Value): Value => b.op("mul", trips, b.convert(step, "u32"));
    // As an unsigned number, the room of a loop that makes no trip is large too.
    const roomFrom = (first: Value): Value => b.convert(b.op("sub", end, first), "u32");
    const inside = new Set<number>();
    walk(loop.body, (statement) => "body" in statement && inside.add(statement.label));

    const strips = b.collect(() => {
      const next = b.variable(start.type);
      b.set(next, start);
      const strip = b.collect(() => {
        const first = b.get(next);
        const length = lengthOf(b.op("or", b.op("shr", interval, shift), 1));
        const isCut = b.op("and", b.op("lt", first, end), b.op("lt", length, roomFrom(first)));
        const last = b.select(isCut, b.op("add", first, b.convert(length, first.type)), end);
        const settle = (reached: Value): void => {
          if (!isNested) return;
          const trips = b.op("div", b.convert(b.op("sub", reached, first), "u32"), b.convert(step, "u32"));
          burn(b.op("shl", b.convert(trips, "i32"), shift));
        };
        const body = rewrite(loop.body, (each) =>
          each.kind === "exit" && !inside.has(each.label) ? [...b.collect(() => settle(induction)), each] : [each],
        );
        b.emit({ ...loop, label: b.id(), args: [first, last, step], body });
        b.if(b.op("not", isCut), () => {
          settle(b.op("max", first, end));
          b.exit(loop.label);
        });
        b.set(next, last);
        pollToHalt();
      });
      b.emit({ kind: "loop", label: loop.label, body: strip, args: [], results: [] });
    });
    if (isNested || weight > GPU.polling.heavyTrip) {
      b.emitAll(strips);
      return;
    }
    const twoStrips = lengthOf(b.op("shr", interval, Math.max(shift - 1, 0)));
    b.if(
      b.op("lt", twoStrips, roomFrom(start)),
      () => b.emitAll(strips),
      () => new Cloner(b).statement(loop),
    );
  }

  function visit(list: Body, isNested: boolean): Body {
    return b.collect(() => {
      for (const statement of list) {
        if (!isLong(statement)) {
          b.emit(mapBodies(statement, (inner) => visit(inner, isNested)));
        } else if (statement.kind === "loop") {
          (contains(statement.body, isConvergent) ? pollInPlace : pollWhenSpent)(
            statement,
            visit(statement.body, true),
          );
        } else if (hasStrips(statement, isNested)) {
          stripMine(statement, isNested);
        } else {
          const plain = b.collect(() => emitAsPlainLoop(b, statement));
          b.emitAll(visit(plain, isNested));
        }
      }
    });
  }

  return b.finish([...b.list, ...visit(ir.body, false)]);
}
