/** The passes for a CPU, in order. They follow those of `shared.ts`. */
import type { KernelIR } from "../ir/types.ts";
import { estimateTrips } from "../lanes/analysis/counted-loops.ts";
import type { LaneKernel, Layout, Target } from "../lanes/ir/types.ts";
import { arrangeNest } from "../lanes/nest/arrange.ts";
import { removeDeadLanes } from "../lanes/passes/dead-code.ts";
import { removeFences } from "../lanes/passes/fences.ts";
import { narrowIntegers } from "../lanes/passes/narrowing.ts";
import { applyPeepholes } from "../lanes/passes/peepholes.ts";
import { limitRegisterPressure } from "../lanes/passes/register-pressure.ts";
import { checkRequest, requestIn, type ScheduleRequest } from "../lanes/schedule.ts";
import { vectorise } from "../lanes/vectoriser/vectorise.ts";
import { expandCollectives } from "../passes/expand-collectives.ts";
import { expandHalves } from "../passes/expand-halves.ts";
import { expandMath } from "../passes/expand-math.ts";
import { after, afterLanes } from "../stages.ts";

/** Turns what one work item does into what one thread of a CPU does. The cost model completes the schedule. */
export function toLanes(
  kernel: KernelIR,
  target: Target,
  layout: Layout,
  schedule: ScheduleRequest = requestIn(kernel),
): LaneKernel {
  checkRequest(schedule, target);
  const expanded = after("expand-collectives", expandCollectives(kernel));
  const [arranged, nest] = arrangeNest(estimateTrips(expanded), target, layout, schedule);
  let ir = after("remove-fences", removeFences(arranged));
  ir = after("expand-math", expandMath(ir));
  ir = after("expand-halves", expandHalves(ir, target.halfConversions));
  let lanes = afterLanes("vectorise", vectorise(ir, nest, target, layout, schedule));
  if (target.narrowLanes) lanes = afterLanes("narrow-integers", narrowIntegers(lanes, target));
  if (target.jit) lanes = afterLanes("peepholes", applyPeepholes(lanes));
  lanes = afterLanes("remove-dead-code", removeDeadLanes(lanes));
  if (target.jit) lanes = afterLanes("limit-register-pressure", limitRegisterPressure(lanes, target));
  return lanes;
}
