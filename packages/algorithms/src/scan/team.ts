/** Scans among a team's threads, for any monoid. They keep the threads' order, since it need not be commutative. */
import { helper, type TeamItem } from "@offload-ts/compiler";
import { unrolled } from "../words.ts";
import type { Monoid } from "./monoid.ts";

export interface Scanned {
  /** The total of the earlier ones. */
  readonly before: number;
  readonly total: number;
}

/** A Kogge-Stone scan of a value from each lane. */
export const scanLanes = helper(
  ({ identity, combine }: Monoid, { subgroup }: TeamItem, value: number): Scanned => {
    let through = value;
    unrolled(5, (step) => {
      const earlier = subgroup.shuffle(through, subgroup.lane - (1 << step));
      if (subgroup.lane >= 1 << step) through = combine(earlier, through);
    });
    const previous = subgroup.shuffle(through, subgroup.lane - 1);
    return { before: subgroup.lane === 0 ? identity() : previous, total: subgroup.shuffle(through, 31) };
  },
  () => [unrolled],
);

/** Scans a value from each subgroup. `slots` has one for each, and needs a barrier before it is used again. */
export const scanSubgroups = helper(
  ({ identity, combine }: Monoid, item: TeamItem, slots: Float32Array, value: number): Scanned => {
    const own = item.thread.x >> 5;
    if (item.subgroup.lane === 0) slots[own] = value;
    item.barrier();
    let before = identity();
    let total = slots[0]!;
    unrolled(slots.length - 1, (step) => {
      if (own === step + 1) before = total;
      total = combine(total, slots[step + 1]!);
    });
    return { before, total };
  },
  () => [unrolled],
);
