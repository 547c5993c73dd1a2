/** The calls of a graph. Each is checked as it is recorded, and can be planned again whenever its plan goes stale. */
import type { BoundParam, Declaration } from "../../abi/program.ts";
import { isRecord } from "../../checks.ts";
import { declarationOfParam } from "../../data/declarations.ts";
import { isShaped, type Shaped } from "../../data/shaped.ts";
import type { FieldTypes } from "../../data/struct-layout.ts";
import { OffloadError } from "../../errors.ts";
import { type AnyKernel, DEFINITION } from "../../kernel.ts";
import type { DeviceState } from "../../memory/device.ts";
import { HostBuffer, type HostRange } from "../../memory/host-buffer.ts";
import { intendedWrites } from "../../memory/operand.ts";
import { labelOf } from "../../messages.ts";
import type { Command, Use } from "../../scheduler/operation.ts";
import { planCopy, planFill } from "../copy.ts";
import { definitionOf, labelsOf } from "../launch/arguments.ts";
import { intendedDestinations } from "../launch/destinations.ts";
import { planInto, readInto, reduces } from "../launch/into.ts";
import type { KernelLaunch } from "../launch/launch.ts";
import { RUN_OPTIONS, readOptions } from "../launch/options.ts";
import { isArray } from "../launch/placement.ts";
import { type LaunchCall, writesOfRefused } from "../launch/plan.ts";
import { bind, type RecentPlans, readLaunch } from "../launch/recent-plans.ts";
import { seedAfter } from "../launch/seed.ts";

/** No argument has more levels of objects. */
const MAX_DEPTH = 16;

export interface RecordedCall {
  /** Throws `ARGUMENT` if one of its arrays has gone. */
  plan(plans: RecentPlans): Command;
  /** What it was to write, for a replay that is refused. */
  intendedWrites(error: unknown): Use[];
}

/** A copy of the plain objects and lists in a value, so that its scalars are fixed. Arrays stay themselves. */
function snapshot<T>(value: T, depth = 0): T {
  if (typeof value !== "object" || value === null || depth === MAX_DEPTH) return value;
  if (Array.isArray(value)) return value.map((each) => snapshot(each, depth + 1)) as T;
  if (Object.getPrototypeOf(Object.getPrototypeOf(value) ?? value) !== null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, snapshot(each, depth + 1)])) as T;
}

/** A shaped array or a struct may be an instance of any class. */
function fixedShape(value: unknown): unknown {
  if (!isShaped(value)) return snapshot(value);
  const { data, shape, stride, offset } = value as unknown as Shaped;
  return { data, shape: shape?.slice?.() ?? shape, stride: stride?.slice?.() ?? stride, offset };
}

function fixedFields(fields: FieldTypes, value: never): object {
  const entries = Object.entries(fields).map(([name, type]) => [
    name,
    typeof type === "string" ? value[name] : fixedFields(type, value[name]),
  ]);
  return Object.fromEntries(entries);
}

function fixedArgument(declaration: Declaration, value: never): unknown {
  return declaration.kind === "struct" ? fixedFields(declaration.fields, value) : fixedShape(value);
}

function requirePresent(device: DeviceState, range: HostRange, what: string): void {
  if (range.start === range.end || device.table.find(range, what) !== undefined) return;
  throw new OffloadError(
    "ARGUMENT",
    `${what} is a typed array that is not present on ${device.id}, and a graph maps nothing. Use a DeviceArray, or ` +
      "keep the array mapped, with data or enter, while the graph is recorded and replayed.",
  );
}

export class RecordedLaunch implements RecordedCall {
  readonly kernel: AnyKernel;
  readonly #device: DeviceState;
  readonly #range: unknown;
  readonly #args: unknown;
  readonly #into: unknown;
  #seed: number | undefined;

  constructor(device: DeviceState, kernel: AnyKernel, range: unknown, args: unknown, options: unknown) {
    const { signal, into, seed } = readOptions("run", options, RUN_OPTIONS);
    const definition = definitionOf(kernel, "run");
    if (signal !== undefined) {
      throw new OffloadError("ARGUMENT", "A launch in a graph takes no signal. Give it to the graph's run.");
    }
    if (into === undefined && reduces(definition)) {
      const problem = `A graph cannot return the reduction of ${labelOf(definition)}`;
      throw new OffloadError("ARGUMENT", `${problem}. Give the launch the option into.`);
    }
    this.kernel = kernel;
    this.#device = device;
    this.#range = range;
    this.#args = args;
    this.#checkPresence();
    if (into !== undefined) readInto(device, definition, into);
    this.#range = snapshot(range);
    const declared = definition.declarations ?? definition.params.map(declarationOfParam);
    this.#args = Object.fromEntries(
      declared.map((each) => [each.name, fixedArgument(each, (args as never)[each.name])]),
    );
    this.#into = snapshot(into);
    this.#seed = seed;
  }

  plan(plans: RecentPlans): Command {
    this.#checkPresence();
    const command = plans.commandFor(this.kernel, this.#range, this.#args);
    if (this.#into === undefined) return command;
    return planInto(this.#device, this.kernel[DEFINITION], command, this.#into);
  }

  intendedWrites(error: unknown): Use[] {
    return [...writesOfRefused(this.kernel, this.#args, error), ...intendedDestinations({ into: this.#into })];
  }

  /** The seed for its next turn; undefined, which means a fresh one, unless the program gave the first. */
  takeSeed(): number | undefined {
    const seed = this.#seed;
    if (seed !== undefined) this.#seed = seedAfter(seed);
    return seed;
  }

  /** Whether the outer values that a launch was planned with are still the present ones. */
  isBoundAs({ plan, args }: KernelLaunch): boolean {
    const bound = bind(this.kernel, this.#args);
    if ((bound?.kernel ?? this.kernel) !== plan.kernel) return false;
    if (bound === undefined || !isRecord(bound.args)) return true;
    const values = bound.args;
    return plan.kernel[DEFINITION].params.every(({ name, outer }: BoundParam, at) => {
      const planned = args[at]!;
      return !outer || Object.is(values[name], isArray(planned) ? planned.host : planned);
    });
  }

  #read(): LaunchCall {
    const bound = bind(this.kernel, this.#args);
    return readLaunch(this.#device, "run", bound?.kernel ?? this.kernel, this.#range, bound?.args ?? this.#args);
  }

  #checkPresence(): void {
    const { kernel, args } = this.#read();
    const definition = kernel[DEFINITION];
    for (const [at, argument] of args.entries()) {
      if (!isArray(argument) || argument.host === undefined || (definition.params[at] as BoundParam).outer) continue;
      requirePresent(this.#device, argument, labelsOf(definition)[at]!);
    }
  }
}

/** A copy or a fill. */
export class RecordedTransfer implements RecordedCall {
  /** Which side of a mapped array is newest may change from one run to the next, so no plan of it lasts. */
  readonly touchesHost: boolean;
  readonly #device: DeviceState;
  readonly #name: "copy" | "fill";
  readonly #to: unknown;
  readonly #from: unknown;

  /** `from` is the source of a copy, or the value of a fill. */
  constructor(device: DeviceState, name: "copy" | "fill", to: unknown, from: unknown) {
    this.#device = device;
    this.#name = name;
    this.#to = fixedShape(to);
    this.#from = name === "copy" ? fixedShape(from) : snapshot(from);
    this.touchesHost = this.plan().uses.some(({ owner }) => owner instanceof HostBuffer);
  }

  plan(): Command {
    const command = (this.#name === "copy" ? planCopy : planFill)(this.#device, this.#to, this.#from);
    for (const use of command.uses) {
      if (!(use.owner instanceof HostBuffer)) continue;
      requirePresent(this.#device, use as Use & HostRange, `An array of ${this.#name}`);
    }
    return command;
  }

  intendedWrites(): Use[] {
    return intendedWrites([this.#to]);
  }
}
