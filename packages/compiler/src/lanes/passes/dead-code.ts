import { keepNeeded } from "../../passes/dead-code.ts";
import { withBody } from "../ir/builder.ts";
import type { LaneKernel, LaneStatement } from "../ir/types.ts";

const EFFECTS = new Set(["storeInterleaved", "prefetch", "atomic", "loop", "exit", "claim", "poll", "fault", "log"]);

function hasEffect(statement: LaneStatement): boolean {
  return statement.kind === "store" ? statement.array.space !== "scratch" : EFFECTS.has(statement.kind);
}

/** Removes what the vectoriser made in case it was needed, and what later passes have replaced. */
export function removeDeadLanes(kernel: LaneKernel): LaneKernel {
  return withBody(kernel, keepNeeded(kernel.body, hasEffect));
}
