import type { FunctionKernel, Param } from "../abi/program.ts";
import type { DeviceState } from "../device/state.ts";
import { type AnyKernel, DEFINITION } from "../kernel.ts";
import { type Argument, definitionOf, readArguments, readScalar, valuesOf } from "./arguments.ts";
import { type Plan, planLaunch, withScalars } from "./plan.ts";
import { isSameShape, readShape } from "./range.ts";

/** Enough for a time step of several kernels over arrays that swap. */
const REMEMBERED = 8;

interface Recent {
  plan: Plan;
  readonly params: readonly Param[];
  /** What the program passed for each parameter. */
  readonly values: unknown[];
}

/**
 * A queue's last few plans. Loops launch the same kernels on the same arrays, and checking and finding those again
 * would cost more than a GPU's driver takes to launch.
 */
export class RecentPlans {
  readonly #device: DeviceState;
  #entries: Recent[] = [];
  #next = 0;
  #layout = 0;

  constructor(device: DeviceState) {
    this.#device = device;
  }

  planFor(given: AnyKernel, range: unknown, givenArgs: unknown): Plan {
    const bound = (given?.[DEFINITION] as FunctionKernel | undefined)?.bind?.(givenArgs);
    const [kernel, args] = [bound?.kernel ?? given, bound?.args ?? givenArgs];
    const device = this.#device;
    if (this.#layout !== device.layout) {
      this.#layout = device.layout;
      this.#entries = [];
      this.#next = 0;
    }
    for (const recent of this.#entries) {
      if (recent.plan.kernel !== kernel || typeof args !== "object" || args === null) continue;
      const plan = reuse(recent, range, args as Record<string, unknown>);
      if (plan !== undefined) return plan;
    }
    const definition = definitionOf(kernel, "The first argument of run");
    const shape = readShape(definition, range);
    const values = valuesOf(definition, args);
    const plan = planLaunch(device, kernel, shape, readArguments(definition, values, device), true);
    if (plan.placement?.staging === undefined) {
      this.#entries[this.#next] = { plan, params: definition.params, values };
      this.#next = (this.#next + 1) % REMEMBERED;
    }
    return plan;
  }
}

function reuse(recent: Recent, range: unknown, args: Record<string, unknown>): Plan | undefined {
  const { plan, params, values } = recent;
  let sameScalars = true;
  for (let index = 0; index < params.length; index++) {
    const { name, array } = params[index]!;
    const value = args[name];
    if (!array) sameScalars &&= Object.is(value, values[index]);
    // A buffer that has been detached leaves its arrays empty.
    else if (value !== values[index] || (value as ArrayLike<number>).length === 0) return undefined;
  }
  if (!isSameShape(plan.shape, plan.kernel, range)) return undefined;
  return sameScalars ? plan : changeScalars(recent, args);
}

function changeScalars(recent: Recent, args: Record<string, unknown>): Plan | undefined {
  const { params, values } = recent;
  const changed: Argument[] = recent.plan.args.slice();
  for (let index = 0; index < params.length; index++) {
    const param = params[index]!;
    if (param.array) continue;
    const scalar = readScalar(param.type, args[param.name]);
    if (scalar === undefined) return undefined;
    changed[index] = scalar;
  }
  const plan = withScalars(recent.plan, changed);
  if (plan === undefined) return undefined;
  recent.plan = plan;
  for (let index = 0; index < params.length; index++) values[index] = args[params[index]!.name];
  return plan;
}
