/** Rewrites a kernel's loop nest for its traversal, which gives way to "items" where it is not legal. */
import { CPU } from "../../costs.ts";
import type { KernelIR } from "../../ir/types.ts";
import { blockSums } from "../../passes/block-sums.ts";
import { canSpread } from "../../passes/spreading.ts";
import { unrollShortLoops } from "../../passes/unroll-short-loops.ts";
import { after } from "../../stages.ts";
import type { Layout, Target } from "../ir/types.ts";
import type { ScheduleRequest } from "../schedule.ts";
import { type Interchange, interchange } from "./interchange.ts";
import { packInvariants } from "./packing.ts";
import { blockPanels, type Panels, planPanels } from "./panels.ts";
import { type Slices, sliceLoops } from "./slices.ts";
import { spreadTrips } from "./spread-trips.ts";

/** What the vectoriser must know of a rewritten nest. */
export type Arrangement = { readonly depth: number } & (
  | { readonly traversal: "items" }
  | ({ readonly traversal: "panels" } & Panels)
  | ({ readonly traversal: "columns" } & Interchange)
  | { readonly traversal: "trips" | "slices"; readonly lanes: number; readonly slices: Slices | undefined }
);

/** It leaves no loop marked. */
export function arrangeNest(
  kernel: KernelIR,
  target: Target,
  layout: Layout,
  request: ScheduleRequest,
): [KernelIR, Arrangement] {
  const hasVectors = layout !== "scalar" && !kernel.threads;
  // In WebAssembly, the code for long rows slowed a sparse product's short ones by a tenth.
  const proposed = kernel.traversal !== "longTrips" ? kernel.traversal : target.jit ? "items" : "trips";
  const traversal = hasVectors ? (request.traversal ?? proposed) : "items";
  const width = target.vectorBytes / 4;
  const lanes = Math.max(2 * width, CPU.sharing.minLanes);
  const [sliced, slices] = traversal === "slices" && canSpread(kernel.body) ? sliceLoops(kernel) : [];
  const shared = sliced ? after("slice-loops", sliced) : traversal === "trips" && kernel;
  const spread = shared ? spreadTrips(shared, lanes) : undefined;
  const ir = after("unroll", unrollShortLoops(spread ? after("spread-trips", spread) : kernel));

  const panels = traversal === "panels" ? planPanels(ir, target, request) : undefined;
  if (panels) return [after("block-panels", blockPanels(ir, panels, target)), { traversal: "panels", ...panels }];

  const staged = traversal === "columns" ? interchange(ir, request.depth || CPU.interchange.depth) : undefined;
  const blocked = after("block-sums", blockSums(staged ? after("interchange", staged[0]) : ir, target.jit));
  if (staged) return [blocked, { traversal: "columns", ...staged[1] }];
  if (spread) return [blocked, { traversal: slices ? "slices" : "trips", lanes, slices, depth: 0 }];
  const packed = packInvariants(blocked, 4 * width, hasVectors ? request.depth : 0);
  return [after("pack-invariants", packed.ir), { traversal: "items", depth: packed.depth }];
}
