import type { Steps } from "../../awaitable.ts";
import { hasCode } from "../../errors.ts";
import type { DeviceState } from "../../memory/device.ts";
import type { Command } from "../../scheduler/operation.ts";
import { onFirstAbleCpu } from "./fallback.ts";
import { load } from "./launch.ts";
import { type LaunchCall, planLaunch } from "./plan.ts";

/** Loads the code of a launch on the device that would run it, and uses no array. */
export function planPrepare(device: DeviceState, call: LaunchCall): Command<void> {
  const [plan] = planLaunch(device, call, true);
  return {
    uses: [],
    *execute(): Steps {
      try {
        if (!plan.isEmpty) yield* load(plan);
      } catch (refusal) {
        if (!hasCode(refusal, "UNSUPPORTED")) throw refusal;
        yield* onFirstAbleCpu(plan, refusal, (cpu) => load(planLaunch(cpu, call, true)[0]));
      }
    },
  };
}
