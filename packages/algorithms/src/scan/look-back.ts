/**
 * A decoupled look-back over a tree. Each tile publishes its total, the last of each 32 publishes theirs, and so on up.
 * The total before a tile is then that of at most 31 nodes on each level, which its threads read at once. Unlike a chain
 * of prefixes, this groups reals in the same way on every run, and about as well as pairwise summation.
 *
 * `status` has the next ticket, and then a row for each level. A node is one word, with a flag above the total's 32 bits,
 * so no fence is needed.
 */
import { helper, type TeamItem } from "@offload-ts/compiler";
import type { Accumulator, Monoid } from "./monoid.ts";
import { scanLanes, scanSubgroups } from "./team.ts";

const PUBLISHED = 1n << 32n;

/** A subgroup reads each level. */
const levelsFor = (threads: number): number => Math.min(threads / 32, 5);

/** The length of `status`, which must start as zeros. Undefined for more tiles than the tree can have. */
export function statusLength(tiles: number, threads: number): number | undefined {
  const levels = levelsFor(threads);
  return tiles < 32 ** levels ? 1 + levels * tiles : undefined;
}

/** Numbers the teams in the order in which they start, so that none waits for one that has not. */
export const takeTicket = helper(
  ({ thread, teams, shared, barrier }: TeamItem, take: () => number): number => {
    const ticket = shared("u32", 1);
    if (thread.x === 0) ticket[0] = take();
    barrier();
    // The bound tells the compiler how wide an index can be.
    return Math.min(ticket[0]!, teams.x - 1);
  },
  () => [],
);

/** Publishes a tile's total, and gives the total of the tiles before it. The whole team calls it. */
export type LookBack = (item: TeamItem, status: BigUint64Array, tile: number, total: number) => number;

export function lookBackFor(monoid: Monoid, accumulator: Accumulator, threads: number): LookBack {
  const levels = levelsFor(threads);
  const isReal = accumulator === "f32";
  return helper(
    (item: TeamItem, status: BigUint64Array, tile: number, total: number): number => {
      const { thread, teams, subgroup } = item;
      const slots = item.shared(accumulator as "f32", threads / 32);
      const real = new Float32Array(1);
      const bits = new Uint32Array(real.buffer);
      const nodeAt = (level: number): number => tile >> (5 * level);

      const publish = (level: number, value: number): void => {
        if (isReal) real[0] = value;
        else bits[0] = value;
        const word = PUBLISHED | BigInt(bits[0]!);
        if (thread.x === 0) item.atomicExchange(status, 1 + level * teams.x + nodeAt(level), word);
      };

      /** The total of the earlier siblings on the levels from `low` to `high`. Higher ones come first. */
      const gather = (low: number, high: number): number => {
        const level = Math.max(high - (thread.x >> 5), 0);
        const node = nodeAt(level);
        let value = monoid.identity();
        if (high - (thread.x >> 5) >= low && subgroup.lane < (node & 31)) {
          let word = 0n;
          while (word === 0n) word = item.atomicOr(status, 1 + level * teams.x + (node & ~31) + subgroup.lane, 0n);
          bits[0] = Number(word & 0xffffffffn);
          value = isReal ? real[0]! : monoid.lift(bits[0]!);
        }
        return scanSubgroups(monoid, item, slots, scanLanes(monoid, item, value).total).total;
      };

      // A last child publishes its parent before it reads any higher level, or the waits would form one long chain.
      let before = monoid.identity();
      for (let level = 0; level < levels; level++) {
        publish(level, monoid.combine(before, total));
        const isLastChild = (nodeAt(level) & 31) === 31;
        before = monoid.combine(gather(level, isLastChild ? level : levels - 1), before);
        if (!isLastChild) break;
        item.barrier();
      }
      return before;
    },
    () => [monoid, accumulator, threads, levels, isReal, PUBLISHED, scanLanes, scanSubgroups],
  );
}
