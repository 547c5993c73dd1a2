/** The passes for a GPU, in order. They follow those of `shared.ts`. */
import type { Phases } from "@offload-ts/core/internal";
import { GPU } from "../costs.ts";
import { foldExitTests, foldOffsets, invertExitTests, reduceDivisions } from "../gpu/assembly.ts";
import { insertCheckpoints } from "../gpu/checkpoints.ts";
import { mergeTransientArrays, relaxBarriers, splitShuffles } from "../gpu/exchanges.ts";
import { fenceOperands, insertFences } from "../gpu/fences.ts";
import { insertPolls } from "../gpu/polls.ts";
import { predicateHalts } from "../gpu/predication.ts";
import { interfaceOf, lowerContributions, lowerFaults, lowerLogs } from "../gpu/reports.ts";
import { breakSpinLoops, pinHalts, testOnEntry } from "../gpu/stopping.ts";
import type { MachineKernel, MachineTarget } from "../gpu/target.ts";
import { insertVotes } from "../gpu/votes.ts";
import { guardAtomicSums, hideClamps, markOwnedRuns } from "../gpu/workarounds.ts";
import { foldAlignedMasks } from "../grid/aligned-masks.ts";
import { lowerCollectives } from "../grid/collectives.ts";
import { type GridKernel, type GridTarget, layOut } from "../grid/layout.ts";
import { hoistLoads } from "../grid/load-hoisting.ts";
import { isBulky } from "../grid/tiling.ts";
import { unrollLoops } from "../grid/unrolling.ts";
import { widenAccesses } from "../grid/wide-accesses.ts";
import type { KernelIR } from "../ir/types.ts";
import { expandAtomics } from "../passes/atomic-updates.ts";
import { blockSums } from "../passes/block-sums.ts";
import { eliminateCommonForms } from "../passes/common-subexpressions.ts";
import { lowerCountedLoops } from "../passes/counted-loops.ts";
import { expandHalves } from "../passes/expand-halves.ts";
import { expandMathInPhases } from "../passes/expand-math.ts";
import { jamTrips } from "../passes/jam-trips.ts";
import { shareF64Units } from "../passes/resource-sharing.ts";
import { simplifyCopies } from "../passes/simplify.ts";
import { splitWideArrays } from "../passes/split-wide-arrays.ts";
import { after } from "../stages.ts";

/** Turns any kernel into one that a GPU can launch as `planGrid` says. */
export function* toGrid(kernel: KernelIR, target: GridTarget): Phases<GridKernel> {
  let ir = after("expand-math", yield* expandMathInPhases(kernel, target.hasInstruction));
  ir = after("lower-collectives", lowerCollectives(ir, target));
  if (target.emulatesF64) ir = after("split-wide-arrays", splitWideArrays(ir));
  const source = ir;
  const grid = layOut(source, target);
  ir = after("lay-out", grid.ir);
  ir = after("block-sums", blockSums(ir));
  ir = after("expand-halves", expandHalves(ir, target.halfConversions));
  ir = after("expand-atomics", expandAtomics(ir));
  yield;
  if (!isBulky(source, target)) ir = after("jam-trips", jamTrips(ir, GPU.jamming));
  if (!isBulky(source, target)) ir = after("unroll", unrollLoops(ir, target));
  yield;
  ir = after("fold-aligned-masks", foldAlignedMasks(ir));
  ir = after("simplify-copies", simplifyCopies(eliminateCommonForms(ir)));
  yield;
  ir = after("hoist-loads", hoistLoads(ir));
  ir = after("widen-accesses", widenAccesses(ir, target));
  if (target.emulatesF64) ir = after("share-f64-units", shareF64Units(ir));
  yield;
  return { ...grid, ir: { ...ir, threads: grid.ir.threads } };
}

/** Takes a kernel through {@link toGrid}, and on to what an emitter can print a statement at a time. */
export function* toMachine(kernel: KernelIR, target: MachineTarget): Phases<MachineKernel> {
  const grid = yield* toGrid(kernel, target);
  const signature = interfaceOf(grid, target);
  const isStructured = target.divergence === "structured";
  let ir = after("relax-barriers", relaxBarriers(grid.ir));
  ir = after("lower-contributions", lowerContributions(ir, target));
  ir = after("merge-transient-arrays", mergeTransientArrays(ir));
  if (target.reassociates) ir = after("insert-fences", insertFences(ir));
  if (target.reassociates) ir = after("fence-operands", fenceOperands(ir));
  ir = after("split-shuffles", splitShuffles(ir));
  yield;
  if (signature.canFault) ir = after("break-spin-loops", breakSpinLoops(ir));
  if (target.polling) ir = after("insert-polls", insertPolls(ir, grid.layout, target));
  const plain = lowerCountedLoops(ir, ({ results }) => !isStructured || results[0].type === "i64");
  ir = after("lower-counted-loops", plain);
  if (isStructured) ir = after("predicate-halts", predicateHalts(ir, target));
  if (isStructured) ir = after("insert-votes", insertVotes(ir));
  ir = after("insert-checkpoints", insertCheckpoints(ir, target));
  yield;
  ir = after("lower-faults", lowerFaults(ir, target));
  ir = after("lower-logs", lowerLogs(ir, target));
  if (target.divergence === "lockstep") ir = after("pin-halts", pinHalts(ir));
  ir = after("test-on-entry", testOnEntry(ir, grid.layout, target));
  yield;
  if (target.flushesAtomicSums) ir = after("guard-atomic-sums", guardAtomicSums(ir));
  if (target.isAssembly) {
    ir = after("fold-offsets", foldOffsets(ir));
    ir = after("reduce-divisions", reduceDivisions(ir));
    ir = after("fold-exit-tests", foldExitTests(ir));
    ir = after("invert-exit-tests", invertExitTests(ir));
  }
  if (target.miscompilesClamps) ir = after("hide-clamps", hideClamps(ir));
  if (target.widensStores) ir = after("mark-owned-runs", markOwnedRuns(ir, grid));
  yield;
  return { ir, signature };
}
