import type { Entry } from "../abi/plugin.ts";
import type { FunctionKernel, LaunchFacts, Program } from "../abi/program.ts";
import type { DeviceState } from "../device/state.ts";
import { OffloadError } from "../errors.ts";
import { type AnyKernel, DEFINITION } from "../kernel.ts";
import { messageOf } from "../wording.ts";
import { type Argument, factsOf } from "./arguments.ts";
import { exceededLimit } from "./limits.ts";
import type { Slot } from "./modules.ts";
import { Placement } from "./placement.ts";
import { type Shape, volume } from "./range.ts";

/** All that is decided about a launch at its call. Launches that are alike share one. */
export interface Plan extends Pick<Entry, "access" | "program"> {
  readonly kernel: AnyKernel;
  readonly shape: Shape;
  readonly args: readonly Argument[];
  readonly facts: LaunchFacts | undefined;
  readonly slot: Slot;
  /** Undefined for an empty launch. */
  readonly placement: Placement | undefined;
  /** Why the device's manifest rules it out. */
  readonly obstacle: string | undefined;
}

/** With `mapped` false, it ignores the device's mapping table. */
export function planLaunch(
  device: DeviceState,
  kernel: AnyKernel,
  shape: Shape,
  args: readonly Argument[],
  mapped: boolean,
): Plan {
  const definition = kernel[DEFINITION];
  const facts = definition.kind === "function" ? factsOf(shape, args) : undefined;
  const program = definition.kind === "function" ? specialise(definition, facts!) : undefined;
  const slot = device.modules.slotFor(kernel, program);
  const { params, access } = slot.entry;
  const demands = { shape, program, params, access, args };
  const placement = volume(shape.range) === 0 ? undefined : new Placement(device, demands, mapped);
  const obstacle = exceededLimit(device.manifest, demands);
  return { kernel, shape, args, access, program, facts, slot, placement, obstacle };
}

/** The same launch with other scalars; undefined if those need another program. */
export function withScalars(plan: Plan, args: readonly Argument[]): Plan | undefined {
  const { kernel, shape, access, program, slot, placement, obstacle } = plan;
  const definition = kernel[DEFINITION];
  const facts = definition.kind === "function" ? factsOf(shape, args) : undefined;
  if (definition.kind === "function" && specialise(definition, facts!) !== program) return undefined;
  return { kernel, shape, args, access, program, facts, slot, placement, obstacle };
}

function specialise(kernel: FunctionKernel, facts: LaunchFacts): Program {
  try {
    return kernel.specialise(facts);
  } catch (cause) {
    if (cause instanceof OffloadError) throw cause;
    throw new OffloadError("COMPILE", `${kernel.name} could not be compiled: ${messageOf(cause)}`, { cause });
  }
}
