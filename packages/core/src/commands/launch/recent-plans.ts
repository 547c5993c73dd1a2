import type { FunctionKernel, Param } from "../../abi/program.ts";
import { type AnyKernel, DEFINITION } from "../../kernel.ts";
import type { DeviceState } from "../../memory/device.ts";
import type { Command } from "../../scheduler/operation.ts";
import { definitionOf, factsOf, readArguments, readScalar, valuesOf } from "./arguments.ts";
import { defer, planDeferred } from "./deferred.ts";
import { LaunchCommand } from "./launch.ts";
import type { Placed } from "./placement.ts";
import { type LaunchCall, lookUp, planLaunch } from "./plan.ts";
import { isSameShape, readShape } from "./range.ts";

/** Enough for a time step of several kernels over arrays that swap. */
const REMEMBERED = 8;

interface Recent {
  command: LaunchCommand;
  readonly params: readonly Param[];
  /** What the program passed for each parameter. */
  readonly values: unknown[];
}

/** The kernel and arguments to launch in place of these, once an outer value has changed. */
export function bind(kernel: AnyKernel, args: unknown): { kernel: AnyKernel; args: unknown } | undefined {
  return (kernel?.[DEFINITION] as FunctionKernel | undefined)?.bind?.(args) as ReturnType<typeof bind>;
}

export function readLaunch(
  device: DeviceState,
  name: string,
  kernel: AnyKernel,
  range: unknown,
  args: unknown,
): LaunchCall & { readonly values: unknown[] } {
  const definition = definitionOf(kernel, `The first argument of ${name}`);
  const shape = readShape(definition, range);
  const values = valuesOf(definition, args);
  const read = readArguments(definition, values, device);
  return { kernel, shape, args: read, facts: factsOf(shape, read), values };
}

/**
 * An inline cache of a queue's last few launches. Loops launch the same kernels on the same arrays, and checking and
 * finding those again would cost more than a GPU's driver takes to launch.
 */
export class RecentPlans {
  readonly #device: DeviceState;
  #entries: Recent[] = [];
  #next = 0;
  #version = 0;

  constructor(device: DeviceState) {
    this.#device = device;
  }

  commandFor(given: AnyKernel, range: unknown, givenArgs: unknown): Command {
    const bound = bind(given, givenArgs);
    const kernel = bound?.kernel ?? given;
    const args = bound?.args ?? givenArgs;
    const device = this.#device;
    if (this.#version !== device.table.version) {
      this.#version = device.table.version;
      this.#entries = [];
      this.#next = 0;
    }
    for (const recent of this.#entries) {
      if (recent.command.plan.kernel !== kernel || typeof args !== "object" || args === null) continue;
      const command = reuse(recent, range, args as Record<string, unknown>);
      if (command !== undefined) return command;
    }
    const call = readLaunch(device, "run", kernel, range, args);
    const deferred = defer(device, call);
    if (deferred !== undefined) return planDeferred(device, given, call, deferred);
    const command = new LaunchCommand(...planLaunch(device, call, false));
    // An overwrite was proved for these scalars alone.
    if (!command.uses.some(({ effect }) => effect === "overwrite")) {
      this.#entries[this.#next] = { command, params: command.plan.slot.entry.params, values: call.values };
      this.#next = (this.#next + 1) % REMEMBERED;
    }
    return command;
  }
}

function reuse(recent: Recent, range: unknown, args: Record<string, unknown>): LaunchCommand | undefined {
  const { command, params, values } = recent;
  const { plan } = command;
  let sameScalars = true;
  let index = 0;
  // An engine reads `args[key]` in a for-in loop straight from the object, and any other computed name by a look-up.
  for (const key in args) {
    if (key !== params[index]?.name) break;
    if (!Object.is(args[key], values[index])) {
      if (params[index]!.array) return undefined;
      sameScalars = false;
    }
    index++;
  }
  for (; index < params.length; index++) {
    if (Object.is(args[params[index]!.name], values[index])) continue;
    if (params[index]!.array) return undefined;
    sameScalars = false;
  }
  if (plan.arrays.some(isGone) || !isSameShape(plan.shape, plan.kernel, range)) return undefined;
  return sameScalars ? command : changeScalars(recent, args);
}

/** A buffer that has been detached leaves its arrays empty. */
function isGone({ host, allocation }: Placed): boolean {
  return host === undefined ? allocation!.freed : host.length === 0;
}

/** Undefined if the new scalars are wrong, or need another program. */
function changeScalars(recent: Recent, given: Record<string, unknown>): LaunchCommand | undefined {
  const { command, params } = recent;
  const { plan } = command;
  const { rank, range, aliases, aligned } = plan.facts;
  const [args, values] = [command.args.slice(), plan.facts.values.slice()];
  for (let index = 0; index < params.length; index++) {
    const param = params[index]!;
    if (param.array) continue;
    const scalar = readScalar(param.type, given[param.name]);
    if (scalar === undefined) return undefined;
    args[index] = scalar;
    values[index] = Number(scalar);
  }
  if (lookUp(plan.kernel, { rank, range, values, aliases, aligned }) !== plan.slot.entry.program) return undefined;
  recent.command = new LaunchCommand(plan, args);
  for (let index = 0; index < params.length; index++) {
    if (!params[index]!.array) recent.values[index] = given[params[index]!.name];
  }
  return recent.command;
}
