/** The launches for which a program is the right one, as plain data. */
import type { LaunchFacts } from "@offload-ts/core/internal";
import { orderOf } from "./precision/representations.ts";
import type { Box } from "./ranges/analyse.ts";
import { covers, hasAlignedRows } from "./variants.ts";

export interface Coverage {
  /** The launch that it was made for. */
  readonly facts: LaunchFacts;
  readonly box: Box;
  /** The parameters that are the lengths of rows. */
  readonly pitches: readonly number[];
  /** The parameters whose orders of magnitude, with the range's, chose the number types. Undefined if there was no choice. */
  readonly relevant: readonly boolean[] | undefined;
}

function sameOrders(a: readonly number[], b: readonly number[], relevant?: readonly boolean[]): boolean {
  for (let at = 0; at < a.length; at++) {
    if (relevant?.[at] !== false && a[at] !== b[at] && orderOf(a[at]!) !== orderOf(b[at]!)) return false;
  }
  return true;
}

export function isCovered({ facts, box, pitches, relevant }: Coverage, launch: LaunchFacts): boolean {
  return (
    covers(box.range, launch.range) &&
    covers(box.values, launch.values) &&
    launch.rank === facts.rank &&
    launch.aligned === facts.aligned &&
    launch.aliases?.join() === facts.aliases?.join() &&
    hasAlignedRows(launch, pitches) === hasAlignedRows(facts, pitches) &&
    (!relevant || (sameOrders(launch.range, facts.range) && sameOrders(launch.values, facts.values, relevant)))
  );
}
