/** Spells out a team kernel's `collective` and `shuffle` statements with what a GPU has: its own, shuffles, and team memory. */
import { Builder } from "../ir/builder.ts";
import { groupSizeOf, SUBGROUP_SIZE, teamSize, threadNumber } from "../ir/teams.ts";
import type { KernelIR, StatementOf, Value } from "../ir/types.ts";
import { replaceExchanges, shuffleInMemory } from "../passes/expand-collectives.ts";
import { TeamBuffer } from "../passes/team-buffer.ts";
import { allReduce, reduceRuns, scan } from "./all-reduce.ts";
import type { GridTarget } from "./layout.ts";

export function lowerCollectives(ir: KernelIR, { shuffleWidth = 1, reducesSubgroups }: GridTarget): KernelIR {
  const { threads = [1, 1, 1] } = ir;
  const [b, size, team] = [new Builder(ir.nextId), teamSize(threads), { threads, shuffleWidth }];

  function shuffle({ args: [value, source] }: StatementOf<"shuffle">): Value {
    if (shuffleWidth >= Math.min(size, SUBGROUP_SIZE)) return size === 1 ? value : b.shuffle(value, source!);
    const given = new TeamBuffer(b, value.type, size, "transient");
    return shuffleInMemory(b, given, threadNumber(b, threads), value, source!);
  }

  function combine(collective: StatementOf<"collective">): Value {
    const { op, scans, args } = collective;
    const [[value], groupSize] = [args, 2 ** Math.ceil(Math.log2(groupSizeOf(collective, threads)))];
    if (scans) return scan(b, op, value, groupSize, team);
    if (reducesSubgroups?.(op, value.type))
      return reduceRuns(b, op, b.collective(op, "subgroup", value), SUBGROUP_SIZE, groupSize, team);
    const total = allReduce(b, op, value, groupSize, team);
    // Shuffles alone leave the total of a short group in its first thread.
    const needsBroadcast = Math.min(groupSize, size) <= shuffleWidth && size % groupSize !== 0;
    return needsBroadcast ? b.shuffle(total, b.op("and", threadNumber(b, threads), 2 ** 32 - groupSize)) : total;
  }

  return replaceExchanges(ir, b, (exchange) => (exchange.kind === "shuffle" ? shuffle(exchange) : combine(exchange)));
}
