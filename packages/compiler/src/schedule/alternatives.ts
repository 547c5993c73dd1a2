/** The tuner's search space: for each kind of device, a few schedules besides the proposed one, the likeliest first. */
import type { LaunchFacts } from "@offload-ts/core/internal";
import { TUNING } from "../costs.ts";
import type { KernelIR } from "../ir/types.ts";
import type { Nest } from "./nest.ts";
import { fitsRegisters, rankStagedBlocks } from "./propose.ts";
import type { Blocks, Lanes } from "./types.ts";

export function otherBlocks(nest: Nest, launch: LaunchFacts, proposed: Blocks): Blocks[] {
  if (!nest.hasLoop) return TUNING.transposing.map((change) => ({ ...proposed, ...change }));
  const variations = TUNING.staged.map((change): Blocks => ({ ...proposed, ...change }));
  const runnersUp = rankStagedBlocks(nest, proposed.axes, launch).slice(1, 1 + TUNING.runnersUp);
  return [...variations.filter((shape) => fitsRegisters(nest, shape)), ...runnersUp];
}

/** The traversal stays, since it decides how sums are grouped. */
export function otherLanes({ hasLoop }: Nest, { rank }: LaunchFacts, traversal: KernelIR["traversal"]): Lanes[] {
  // Rows of their own lengths cannot be jammed, and nor can slices.
  if (traversal === "longTrips" || traversal === "slices") return [];
  // Jamming needs rows, and interleaving pays where it hides the latency of a loop's chain.
  const requests = traversal
    ? TUNING[traversal]
    : [...(rank > 1 ? TUNING.jammed : []), ...(hasLoop ? TUNING.interleaved : [])];
  return requests.map((request) => ({ kind: "lanes", ...request }));
}
