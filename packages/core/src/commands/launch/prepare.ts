import type { Steps } from "../../awaitable.ts";
import { hasCode } from "../../errors.ts";
import type { DeviceState } from "../../memory/device.ts";
import { Command } from "../../scheduler/operation.ts";
import { tune } from "../tuning/tune.ts";
import { bindDeferred, defer } from "./deferred.ts";
import { onFirstAbleCpu } from "./fallback.ts";
import { load } from "./launch.ts";
import { compileError, type LaunchCall, type Plan, planLaunch, prepareLaunch } from "./plan.ts";

/** Loads and tunes the code of a launch on the device that would run it. No queue is ordered by its arrays. */
export function planPrepare(device: DeviceState, call: LaunchCall): Command<void> {
  const deferred = defer(device, call);
  const ready = deferred?.ready?.catch((cause) => compileError(call.kernel, cause));
  function* execute(): Steps {
    const failure = yield ready;
    if (failure !== undefined) throw failure;
    yield* prepareAnywhere(device, deferred ? bindDeferred(call, deferred) : call);
  }
  return new Command([], execute);
}

function* prepareAnywhere(device: DeviceState, call: LaunchCall): Steps {
  const plan = planLaunch(device, call, { standsIn: true });
  try {
    if (!plan.isEmpty) yield* prepare(plan, call);
  } catch (refusal) {
    if (!hasCode(refusal, "UNSUPPORTED")) throw refusal;
    yield* onFirstAbleCpu(plan, refusal, (cpu) => prepare(planLaunch(cpu, call, { standsIn: true }), call));
  }
}

function* prepare(plan: Plan, call: LaunchCall): Steps {
  const { device, choice } = plan;
  yield prepareLaunch(device, yield* load(plan, true), call);
  if (choice !== undefined) yield tune(choice, call);
}
