import type { Steps } from "../../awaitable.ts";
import { hasCode } from "../../errors.ts";
import type { DeviceState } from "../../memory/device.ts";
import { Command } from "../../scheduler/operation.ts";
import { bindDeferred, defer } from "./deferred.ts";
import { onFirstAbleCpu } from "./fallback.ts";
import { load } from "./launch.ts";
import { isArray } from "./placement.ts";
import { compileError, type LaunchCall, type Plan, planLaunch } from "./plan.ts";

/** Loads the code of a launch on the device that would run it, and uses no array. */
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
  const { handle } = yield* load(plan);
  const { range, threads, sharedBytes } = plan.shape;
  const args = call.args.map((arg) => (isArray(arg) ? { length: arg.length, span: undefined, host: undefined } : arg));
  const { driver } = plan.device;
  if (driver.plugin.prepare)
    yield driver.call("prepare", handle, { entry: plan.entry, range, threads, sharedBytes, args });
}
