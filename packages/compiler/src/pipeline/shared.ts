/**
 * The passes, in order. A kernel comes from the front end as wide IR, and `precision` chooses its reals. Each branch has
 * a file, so that a page loads only its own device's passes.
 *
 *     forFamily ─▶ forDecisions ─┬─▶ toGrid ─▶ toMachine ─▶ a GPU emitter
 *                                └─▶ toLanes ─▶ a CPU emitter
 */

import type { Family } from "../coverage.ts";
import type { KernelModule } from "../kernel-module.ts";
import { accumulateInLoops } from "../passes/accumulation.ts";
import { placeArrays } from "../passes/aliases.ts";
import { makeUpdatesAtomic } from "../passes/atomic-updates.ts";
import { combineInPasses } from "../passes/combine-in-passes.ts";
import { contract } from "../passes/contraction.ts";
import { raiseCountedLoops } from "../passes/counted-loops.ts";
import { expandRandom } from "../passes/expand-random.ts";
import { markLoops } from "../passes/mark-loops.ts";
import { markSums } from "../passes/mark-sums.ts";
import { mergeViews } from "../passes/merge-views.ts";
import { promoteScalars } from "../passes/scalar-promotion.ts";
import { simplify } from "../passes/simplify.ts";
import type { Decisions } from "../ranges/decisions.ts";
import { narrow } from "../ranges/narrow.ts";
import { after } from "../stages.ts";

/** Once for each family of launches. The IR stays wide. */
export function forFamily(
  wide: KernelModule,
  { aliases, inPlace, collisions, ...facts }: Family,
  checked: boolean,
): KernelModule {
  const sites = [...wide.sites];
  let ir = after("front-end", wide.ir);
  ir = after("place-arrays", placeArrays({ ...ir, ...facts }, aliases));
  ir = after("raise-counted-loops", raiseCountedLoops(ir, checked));
  ir = after("make-updates-atomic", makeUpdatesAtomic(ir, collisions, sites));
  ir = after("mark-loops", markLoops(ir, inPlace));
  ir = after("mark-sums", markSums(ir));
  ir = after("contract", contract(ir, checked));
  return { ...wide, ir, sites };
}

/** Once for each set of decisions that range analysis comes to. This is the IR that backends get. */
export function forDecisions(wide: KernelModule, decisions: Decisions): KernelModule {
  const narrowed = narrow(wide, decisions);
  let ir = after("narrow", narrowed.ir);
  ir = after("merge-views", mergeViews(ir));
  ir = after("simplify", simplify(ir));
  ir = after("expand-random", expandRandom(ir));
  ir = after("promote-scalars", promoteScalars(ir));
  ir = after("accumulate-in-loops", accumulateInLoops(ir));
  ir = after("combine-in-passes", combineInPasses(ir));
  return { ...narrowed, ir };
}
