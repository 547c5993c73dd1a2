/** Decides a launch at its call, in three steps: read the arguments, specialise the kernel, place the arrays. */
import type { Awaitable } from "../../abi/plugin.ts";
import type { Access, FunctionKernel, LaunchFacts, Program } from "../../abi/program.ts";
import { isRecord } from "../../checks.ts";
import { paramsOf } from "../../data/declarations.ts";
import { hasCode, OffloadError } from "../../errors.ts";
import { type AnyKernel, DEFINITION } from "../../kernel.ts";
import type { DeviceState } from "../../memory/device.ts";
import type { Slot } from "../../memory/modules.ts";
import { intendedWrites } from "../../memory/operand.ts";
import { messageOf } from "../../messages.ts";
import type { Use } from "../../scheduler/operation.ts";
import { type Choice, choiceFor } from "../tuning/choice.ts";
import { type Argument, type Definition, labelsOf } from "./arguments.ts";
import { exceededLimit } from "./limits.ts";
import { firstPassOf } from "./passes.ts";
import { isArray, type Mapped, type Placed, type PlacedArgument, place } from "./placement.ts";
import { type Shape, volume } from "./range.ts";
import { withSeed } from "./seed.ts";

/** A launch whose arguments have been checked. Nothing in it depends on the kernel's body. */
export interface LaunchCall {
  readonly kernel: AnyKernel;
  readonly shape: Shape;
  readonly args: readonly Argument[];
  readonly facts: LaunchFacts;
}

/** All that is decided about a launch but its scalars. Launches that differ only in those share one. */
export interface Plan extends Slot {
  /** With a `choice`, these two follow its slot. */
  entry: Slot["entry"];
  source: Slot["source"];
  /** Undefined where the program has no schedules for this launch. */
  readonly choice: Choice | undefined;
  readonly device: DeviceState;
  readonly kernel: AnyKernel;
  readonly shape: Shape;
  /** These two have the scalars of its first launch. */
  readonly args: readonly PlacedArgument[];
  readonly facts: LaunchFacts;
  /** Undefined for a kernel from images. */
  readonly program: Program | undefined;
  readonly arrays: readonly Placed[];
  readonly isEmpty: boolean;
  /** Some array needs a copy for each launch. */
  readonly stages: boolean;
  /** The device has all the arrays in its own memory. */
  readonly isResident: boolean;
  /** Why the device's manifest rules it out. */
  readonly obstacle: string | undefined;
  /** It runs for a launch that another device could not, and does not fall back in its turn. */
  readonly standsIn: boolean;
}

interface PlanOptions {
  /** If it has been looked up already. */
  readonly program?: Program | undefined;
  /** Takes the place of the mapping table, for a launch that is planned after its call. */
  readonly mapped?: Mapped;
  readonly standsIn?: boolean;
}

export function planLaunch(device: DeviceState, call: LaunchCall, options: PlanOptions = {}): Plan {
  const { kernel, shape, facts } = call;
  const { program = specialise(kernel, facts), mapped, standsIn = false } = options;
  (kernel[DEFINITION] as FunctionKernel).checkRaces?.(facts);
  const choice = choiceFor(device, kernel, program, facts);
  const { entry, source } = choice?.slot ?? device.modules.slotFor(kernel, program);
  const { params, access } = entry;
  const labels = labelsOf(kernel[DEFINITION]);
  const isEmpty = volume(shape.range) === 0;
  const args = call.args.map((argument, at) => {
    if (!isArray(argument)) return argument;
    const name = standsIn ? undefined : labels[at];
    const overwrites = (): boolean =>
      facts.aliases === undefined && (kernel[DEFINITION] as FunctionKernel).overwrites?.(at, facts) === true;
    return place(device, argument, isEmpty ? "none" : access[at]!, name, overwrites, mapped);
  });
  const arrays = args.filter(isArray<Placed>);
  const obstacle = exceededLimit(device.manifest, { shape, program, params, access, args: call.args });
  const stages = arrays.some(({ staged }) => staged);
  const isResident = arrays.every(({ storage }) => storage !== undefined);
  return {
    device,
    kernel,
    shape,
    args,
    facts,
    program,
    entry,
    source,
    choice,
    arrays,
    isEmpty,
    stages,
    isResident,
    obstacle,
    standsIn,
  };
}

/** Has the plugin build what this launch would build beyond its loaded module. */
export function prepareLaunch(device: DeviceState, { entry, source }: Slot, call: LaunchCall): Awaitable<void> {
  const { driver } = device;
  if (driver.plugin.prepare === undefined) return undefined;
  const { range, threads, sharedBytes } = call.shape;
  const args = call.args.map((arg) => (isArray(arg) ? { length: arg.length, span: undefined, host: undefined } : arg));
  const own = { range, threads, args: withSeed(entry, args) };
  const first = entry.program?.passes ? firstPassOf(device, entry.program.passes, own) : own;
  return driver.call("prepare", source.module!.handle, { entry, sharedBytes, ...first });
}

/** Undefined for a kernel from images. */
function specialise(kernel: AnyKernel, facts: LaunchFacts): Program | undefined {
  const definition = kernel[DEFINITION];
  try {
    return definition.kind === "function" ? definition.specialise(facts) : undefined;
  } catch (cause) {
    throw compileError(kernel, cause);
  }
}

/** As `specialise`, but undefined where that would take work which another thread could do. */
export function lookUp(kernel: AnyKernel, facts: LaunchFacts): Program | undefined {
  const { background } = kernel[DEFINITION] as FunctionKernel;
  return background === undefined ? specialise(kernel, facts) : background.lookUp(facts);
}

export function compileError(kernel: AnyKernel, cause: unknown): OffloadError {
  if (cause instanceof OffloadError) return cause;
  return new OffloadError("COMPILE", `${kernel[DEFINITION].name} could not be compiled: ${messageOf(cause)}`, {
    cause,
  });
}

const writtenParams = new WeakMap<Definition, readonly string[]>();

/** The names of the arrays that some launch of a kernel writes. */
export function writtenBy(kernel: AnyKernel): readonly string[] {
  const definition = kernel[DEFINITION];
  try {
    if (!writtenParams.has(definition)) {
      const access = definition.kind === "images" ? definition.access : mostAccess(definition);
      if (access === undefined) return [];
      writtenParams.set(
        definition,
        definition.params.filter((_, at) => access[at] === "readwrite").map(({ name }) => name),
      );
    }
    return writtenParams.get(definition)!;
  } catch {
    // A body that cannot be compiled writes nothing that is known.
    return [];
  }
}

/** What a refused launch was to write, so that the work which counts on it is stopped too. */
export function writesOfRefused(kernel: unknown, args: unknown, error: unknown): Use[] {
  if (hasCode(error, "COMPILE") || !isRecord(args)) return [];
  try {
    const { declarations } = (kernel as AnyKernel)[DEFINITION];
    const declared = (flat: string): string =>
      declarations?.find((each) => paramsOf(each).some(({ name }) => name === flat))?.name ?? flat;
    return intendedWrites(writtenBy(kernel as AnyKernel).map((name) => args[declared(name)]));
  } catch {
    // It is no kernel, or reading an argument throws.
    return [];
  }
}

function mostAccess(kernel: FunctionKernel): readonly Access[] | undefined {
  if (kernel.access !== undefined) return kernel.access();
  const values = kernel.params.map(() => 1);
  const any = { rank: 3, range: [1, 1, 1], values, aliases: undefined, aligned: false } as const;
  return kernel.specialise(any).access;
}
