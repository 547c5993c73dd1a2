/** All-reduce: combines a value across a group of threads, by a butterfly of shuffles and then through team memory. */
import type { Dim3 } from "@offload-ts/core/plugin";
import type { Builder } from "../ir/builder.ts";
import { constant } from "../ir/fold.ts";
import { isReal, TYPES } from "../ir/scalar-types.ts";
import type { LocalArray, Reduction, Value } from "../ir/types.ts";
import { fromWords, wordsOf } from "../sites.ts";

/** A `GridTarget` is one, for the teams of a loop kernel. */
export interface Team {
  readonly threads: number | Dim3;
  readonly shuffleWidth?: number | undefined;
}

/** The most totals that a thread reads from team memory between two barriers. */
const RADIX = 8;

export function teamSize(threads: number | Dim3): number {
  return typeof threads === "number" ? threads : threads[0] * threads[1] * threads[2];
}

/** A thread's number in its team, with x the fastest. */
export function threadNumber(b: Builder, threads: number | Dim3): Value {
  const shape: readonly number[] = typeof threads === "number" ? [threads] : threads;
  return shape.reduceRight<Value>(
    (slower, extent, axis) =>
      extent === 1
        ? slower
        : b.op("add", b.op("mul", slower, extent), b.input({ what: "thread", axis: axis as 0 | 1 | 2 }, "u32")),
    constant("u32", 0),
  );
}

/**
 * Each aligned group of `groupSize` neighbouring threads, a power of two, combines its values in a fixed order, and each
 * of them gets the same bits, but for a NaN's payload. If the team's last group is short, only its first thread does.
 *
 * The whole team must reach it together, as it must a barrier, so a thread with nothing to give brings the identity. It
 * may be repeated, and stand in a loop. A thread may fail a check before it: `insertCheckpoints` sees to it that no
 * other then waits for that one, or goes on with a total that lacks its share.
 */
export function allReduce(b: Builder, op: Reduction["op"], value: Value, groupSize: number, team: Team): Value {
  const size = teamSize(team.threads);
  const thread = threadNumber(b, team.threads);
  const width = Math.min(groupSize, team.shuffleWidth ?? 1);
  let total = value;
  for (let mask = 1; mask < width; mask *= 2) {
    const both = b.op(op, total, b.shuffle(total, mask));
    total = size % (2 * mask) === 0 ? both : b.select(b.op("lt", b.op("xor", thread, mask), size), both, total);
  }

  const words = Math.ceil(TYPES[value.type].bits / 32);
  const length = words * Math.ceil(size / width);
  const totals: LocalArray = { id: b.id(), name: "totals", space: "team", element: "u32", length, transient: true };
  const places = (run: Value): Value[] =>
    Array.from({ length: words }, (_, word) => b.op("add", b.op("mul", run, words), word));
  const totalOf = (run: Value): Value => {
    const parts = places(run).map((place) => b.load(totals, place));
    return fromWords(b, parts, value.type);
  };

  // The first thread of each run of `span` threads has that run's total.
  for (let span = width; span < Math.min(groupSize, size); span *= RADIX) {
    const runs = Math.ceil(size / span);
    const radix = Math.min(RADIX, groupSize / span, runs);
    const run = b.op("shr", thread, Math.log2(span));
    b.if(b.op("eq", b.op("and", thread, span - 1), 0), () => {
      const parts = wordsOf(b, total);
      for (const [word, place] of places(run).entries()) b.store(totals, place, parts[word]!);
    });
    b.barrier(true);
    const first = radix === runs ? constant("u32", 0) : b.op("and", run, 2 ** 32 - radix);
    const isShort = runs % radix !== 0;
    const sum = b.variable(value.type);
    b.set(sum, totalOf(first));
    b.for(
      [1, isShort ? b.op("min", b.op("sub", runs, first), radix) : radix],
      (next) => b.set(sum, b.op(op, b.get(sum), totalOf(b.op("add", first, next)))),
      isShort ? { maxTrips: radix } : {},
    );
    total = b.get(sum);
    b.barrier(true);
  }
  // The two sides of a butterfly have their operands in opposite orders, so regrouping the last step would part them.
  return isReal(total.type) ? b.op("fence", total) : total;
}
