import type { FunctionKernel, Param } from "../../abi/program.ts";
import { isRecord } from "../../checks.ts";
import { type AnyKernel, DEFINITION } from "../../kernel.ts";
import type { DeviceState } from "../../memory/device.ts";
import type { Command } from "../../scheduler/operation.ts";
import { choiceFor } from "../tuning/choice.ts";
import { definitionOf, factsOf, readArguments, readScalar, valuesOf } from "./arguments.ts";
import { defer, planDeferred } from "./deferred.ts";
import { KernelLaunch } from "./launch.ts";
import type { Placed } from "./placement.ts";
import { type LaunchCall, lookUp, planLaunch } from "./plan.ts";
import { isSameShape, readShape } from "./range.ts";

/** Enough for a time step of several kernels over arrays that swap. */
const REMEMBERED = 8;

type Given = Record<string, unknown>;

interface Recent {
  readonly kernel: AnyKernel;
  readonly params: readonly Param[];
  /** What the program passed for each parameter. */
  values: readonly unknown[];
  launch: KernelLaunch;
}

/** The kernel and arguments to launch in place of these, if the kernel has others for this launch. */
export function bind(kernel: AnyKernel, args: unknown): { kernel: AnyKernel; args: unknown } | undefined {
  return kernel?.[DEFINITION]?.bind?.(args) as ReturnType<typeof bind>;
}

export function readLaunch(
  device: DeviceState,
  name: string,
  kernel: AnyKernel,
  range: unknown,
  args: unknown,
): LaunchCall & { readonly values: unknown[] } {
  const definition = definitionOf(kernel, name);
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
    const command = isRecord(args) ? reuse(this.#entries, kernel, range, args) : undefined;
    return command ?? this.#plan(given, readLaunch(device, "run", kernel, range, args));
  }

  #plan(given: AnyKernel, call: ReturnType<typeof readLaunch>): Command {
    const device = this.#device;
    const program = lookUp(call.kernel, call.facts);
    const deferred = program === undefined ? defer(device, call) : undefined;
    if (deferred !== undefined) return planDeferred(device, given, call, deferred);
    const launch = new KernelLaunch(planLaunch(device, call, { program }));
    const { command } = launch;
    // An overwrite was proved for these scalars alone.
    if (!command.uses.some(({ effect }) => effect === "overwrite")) {
      const { kernel, values } = call;
      this.#entries[this.#next] = { kernel, params: kernel[DEFINITION].params, values, launch };
      this.#next = (this.#next + 1) % REMEMBERED;
    }
    return command;
  }
}

/** The command for this launch, if it differs from a recent one in scalars at most. */
function reuse(entries: Recent[], kernel: AnyKernel, range: unknown, args: Given): Command | undefined {
  // An array that ruled out one entry rules out most others, without another walk over the arguments.
  let position = -1;
  let array: unknown;
  for (let at = 0; at < entries.length; at++) {
    const recent = entries[at]!;
    if (recent.kernel !== kernel || (position >= 0 && recent.values[position] !== array)) continue;
    const difference = compare(recent, args);
    const { plan, command } = recent.launch;
    if (typeof difference === "number") {
      position = difference;
      array = args[recent.params[position]!.name];
    } else if (!anyIsGone(plan.arrays) && isSameShape(plan.shape, kernel, range)) {
      const reused = difference === "none" ? command : changeScalars(recent, args);
      if (reused !== undefined) return reused;
    }
  }
  return undefined;
}

/** How the arguments differ from the recent ones. A number is the position of an array that does. */
function compare({ params, values }: Recent, args: Given): number | "scalars" | "none" {
  let sameScalars = true;
  let at = 0;
  // An engine reads `args[key]` in a for-in loop straight from the object, and any other computed name by a look-up.
  for (const key in args) {
    const param = params[at];
    if (key !== param?.name) break;
    if (!param.array) sameScalars &&= Object.is(args[key], values[at]);
    else if (args[key] !== values[at]) return at;
    at++;
  }
  for (; at < params.length; at++) {
    const { name, array } = params[at]!;
    if (!array) sameScalars &&= Object.is(args[name], values[at]);
    else if (args[name] !== values[at]) return at;
  }
  return sameScalars ? "none" : "scalars";
}

/** A buffer that has been detached leaves its arrays empty. */
function anyIsGone(arrays: readonly Placed[]): boolean {
  for (let at = 0; at < arrays.length; at++) {
    const { host, allocation } = arrays[at]!;
    if (host === undefined ? allocation!.freed : host.length === 0) return true;
  }
  return false;
}

/** Undefined if the new scalars are wrong, or need another program or schedule. */
function changeScalars(recent: Recent, given: Given): Command | undefined {
  const { launch, params } = recent;
  const { plan } = launch;
  const { rank, range, aliases, starts, aligned } = plan.facts;
  const args = launch.args.slice();
  const values = plan.facts.values.slice();
  const passed = recent.values.slice();
  for (let at = 0; at < params.length; at++) {
    const param = params[at]!;
    if (param.array) continue;
    passed[at] = given[param.name];
    const scalar = readScalar(param, passed[at]);
    if (scalar === undefined) return undefined;
    args[at] = scalar;
    values[at] = Number(scalar);
  }
  const facts = { rank, range, values, aliases, starts, aligned };
  if (lookUp(plan.kernel, facts) !== plan.program) return undefined;
  (plan.kernel[DEFINITION] as FunctionKernel).checkRaces?.(facts);
  if (choiceFor(plan.device, plan.kernel, plan.program, facts) !== plan.choice) return undefined;
  recent.values = passed;
  recent.launch = new KernelLaunch(plan, args);
  return recent.launch.command;
}
