/** All-reduce and scan across a group of threads: by shuffles within the hardware's runs, and then through team memory. */
import type { Dim3 } from "@offload-ts/core/plugin";
import type { Builder } from "../ir/builder.ts";
import { constant } from "../ir/fold.ts";
import { isReal } from "../ir/scalar-types.ts";
import { teamSize, threadNumber } from "../ir/teams.ts";
import type { Reduction, Value } from "../ir/types.ts";
import { TeamBuffer } from "../passes/team-buffer.ts";

/** A `GridTarget` is one, for the teams of a loop kernel. */
export interface Team {
  readonly threads: number | Dim3;
  readonly shuffleWidth?: number | undefined;
}

type Op = Reduction["op"];

/** The most totals that a thread reads from team memory between two barriers. */
const RADIX = 8;

/** One level of the tree in team memory, at which `radix` neighbouring runs of threads meet. */
interface Level {
  readonly totals: TeamBuffer;
  readonly radix: number;
  readonly runs: number;
  /** This thread's run, and the first of those that it meets. */
  readonly run: Value;
  readonly first: Value;
}

/** Goes up the tree from runs of `width` threads. The thread at the `giver` end of each run has that run's total. */
function throughMemory(
  b: Builder,
  value: Value,
  [width, groupSize]: readonly [number, number],
  { threads }: Team,
  giver: "first" | "last",
  meet: (own: Value, level: Level) => Value,
): Value {
  const [size, thread] = [teamSize(threads), threadNumber(b, threads)];
  const totals = new TeamBuffer(b, value.type, Math.ceil(size / width), "transient");
  let own = value;
  for (let span = width; span < Math.min(groupSize, size); span *= RADIX) {
    const runs = Math.ceil(size / span);
    const radix = Math.min(RADIX, groupSize / span, runs);
    const run = b.op("shr", thread, Math.log2(span));
    b.if(b.op("eq", b.op("and", thread, span - 1), giver === "first" ? 0 : span - 1), () => totals.store(run, own));
    b.barrier(true);
    const first = radix === runs ? constant("u32", 0) : b.op("and", run, 2 ** 32 - radix);
    own = meet(own, { totals, radix, runs, run, first });
    b.barrier(true);
  }
  return own;
}

/** As `allReduce`, where the first thread of each run of `width` already has that run's total. */
export function reduceRuns(b: Builder, op: Op, value: Value, width: number, groupSize: number, team: Team): Value {
  return throughMemory(b, value, [width, groupSize], team, "first", (_, { totals, radix, runs, first }) => {
    const isShort = runs % radix !== 0;
    const sum = b.variable(value.type);
    b.set(sum, totals.load(first));
    b.for(
      [1, isShort ? b.op("min", b.op("sub", runs, first), radix) : radix],
      (next) => b.set(sum, b.op(op, b.get(sum), totals.load(b.op("add", first, next)))),
      isShort ? { maxTrips: radix } : {},
    );
    return b.get(sum);
  });
}

/**
 * Each aligned group of `groupSize` neighbouring threads, a power of two, combines its values in a fixed order, and each
 * of them gets the same bits, but for a NaN's payload. If the team's last group is short, only its first thread does.
 *
 * The whole team must reach it together, as it must a barrier, so a thread with nothing to give brings the identity. It
 * may be repeated, and stand in a loop. A thread may fail a check before it: `insertCheckpoints` sees to it that no
 * other then waits for that one, or goes on with a total that lacks its share.
 */
export function allReduce(b: Builder, op: Op, value: Value, groupSize: number, team: Team): Value {
  const size = teamSize(team.threads);
  const thread = threadNumber(b, team.threads);
  const width = Math.min(groupSize, team.shuffleWidth ?? 1);
  let total = value;
  for (let mask = 1; mask < width; mask *= 2) {
    const both = b.op(op, total, b.shuffle(total, mask));
    total = size % (2 * mask) === 0 ? both : b.select(b.op("lt", b.op("xor", thread, mask), size), both, total);
  }
  total = reduceRuns(b, op, total, width, groupSize, team);
  // The two sides of a butterfly have their operands in opposite orders, so regrouping the last step would part them.
  return isReal(total.type) ? b.op("fence", total) : total;
}

/** An inclusive scan over the same groups as `allReduce`: Kogge and Stone's within a run, plus the runs before it. */
export function scan(b: Builder, op: Op, value: Value, groupSize: number, team: Team): Value {
  const thread = threadNumber(b, team.threads);
  const width = Math.min(groupSize, team.shuffleWidth ?? 1);
  const lane = b.op("and", thread, width - 1);
  let prefix = value;
  for (let distance = 1; distance < width; distance *= 2) {
    const reaches = b.op("le", distance, lane);
    const earlier = b.shuffle(prefix, b.select(reaches, b.op("sub", thread, distance), thread));
    prefix = b.select(reaches, b.op(op, earlier, prefix), prefix);
  }
  return throughMemory(b, prefix, [width, groupSize], team, "last", (own, { totals, radix, run, first }) => {
    const sum = b.variable(value.type);
    b.set(sum, own);
    b.for([first, run], (each) => b.set(sum, b.op(op, totals.load(each), b.get(sum))), { maxTrips: radix - 1 });
    return b.get(sum);
  });
}
