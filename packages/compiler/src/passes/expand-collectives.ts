/** Spells out `collective` and `shuffle` statements with team memory and barriers, for a target that has nothing better. */
import { Builder } from "../ir/builder.ts";
import { constant } from "../ir/fold.ts";
import { groupSizeOf, teamSize, threadNumber } from "../ir/teams.ts";
import type { KernelIR, Statement, StatementOf, Type, Value } from "../ir/types.ts";
import { arraysIn, contains, rewrite } from "../ir/walk.ts";
import { simplifyCopies } from "./simplify.ts";
import { TeamBuffer } from "./team-buffer.ts";

export type Exchange = StatementOf<"collective" | "shuffle">;

function isExchange(statement: Statement): statement is Exchange {
  return statement.kind === "collective" || (statement.kind === "shuffle" && statement.mask === undefined);
}

/** Replaces each exchange by the statements that `expand` emits for its value. */
export function replaceExchanges(ir: KernelIR, b: Builder, expand: (exchange: Exchange) => Value): KernelIR {
  if (!contains(ir.body, isExchange)) return ir;
  const body = rewrite(ir.body, (statement) => {
    if (!isExchange(statement)) return [statement];
    b.at = statement.at;
    return b.collect(() => b.define(statement.results[0], expand(statement)));
  });
  return simplifyCopies({ ...ir, body, arrays: arraysIn(body), nextId: b.nextId });
}

/** `given` has a place for each thread. */
export function shuffleInMemory(b: Builder, given: TeamBuffer, thread: Value, value: Value, source: Value): Value {
  given.store(thread, value);
  b.barrier(true);
  const taken = given.load(source);
  b.barrier(true);
  return taken;
}

/**
 * The first thread combines all the values in turn. Where one processor runs the whole team, that is the least work and
 * the fewest barriers.
 */
export function expandCollectives(ir: KernelIR): KernelIR {
  const { threads = [1, 1, 1] } = ir;
  const [b, size] = [new Builder(ir.nextId), teamSize(threads)];
  const buffers = new Map<string, TeamBuffer>();

  // A barrier lies between the last read of either buffer and the next write to it, so all exchanges can share the two.
  function buffer(role: "given" | "combined", type: Type): TeamBuffer {
    const key = `${role} ${type}`;
    if (!buffers.has(key)) buffers.set(key, new TeamBuffer(b, type, size, "lasting"));
    return buffers.get(key)!;
  }

  function combine(collective: StatementOf<"collective">, thread: Value): Value {
    const { op, scans, args } = collective;
    const [[value], groupSize] = [args, groupSizeOf(collective, threads)];
    const [given, combined] = [buffer("given", value.type), buffer("combined", value.type)];
    const combineGroup = (first: Value): void => {
      const total = b.variable(value.type);
      b.set(total, given.load(first));
      if (scans) combined.store(first, b.get(total));
      b.for([b.op("add", first, 1), b.op("min", b.op("add", first, groupSize), size)], (next) => {
        b.set(total, b.op(op, b.get(total), given.load(next)));
        if (scans) combined.store(next, b.get(total));
      });
      if (!scans) combined.store(first, b.get(total));
    };
    const isOneGroup = groupSize >= size;
    given.store(thread, value);
    b.barrier(true);
    b.if(b.op("eq", thread, 0), () =>
      isOneGroup ? combineGroup(constant("u32", 0)) : b.for([0, size, groupSize], combineGroup),
    );
    b.barrier(true);
    return combined.load(scans ? thread : isOneGroup ? constant("u32", 0) : b.op("and", thread, 2 ** 32 - groupSize));
  }

  return replaceExchanges(ir, b, (exchange) => {
    const thread = threadNumber(b, threads);
    if (exchange.kind === "collective") return combine(exchange, thread);
    const [value, source] = exchange.args;
    return shuffleInMemory(b, buffer("given", value.type), thread, value, source!);
  });
}
