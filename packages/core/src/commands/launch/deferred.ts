/** A launch whose kernel is being compiled on another thread. It ends as it would have, had that taken no time. */
import type { DeferredKernel } from "../../abi/program.ts";
import { hasCode } from "../../errors.ts";
import { type AnyKernel, DEFINITION } from "../../kernel.ts";
import type { DeviceState } from "../../memory/device.ts";
import { requireOperand } from "../../memory/operand.ts";
import type { Storage } from "../../memory/storage.ts";
import { Command, type Provisional, type Use, useOf } from "../../scheduler/operation.ts";
import { hasRoomForUndecided } from "../../scheduler/undecided.ts";
import { type Argument, factsOf, labelsOf } from "./arguments.ts";
import { KernelLaunch } from "./launch.ts";
import { isArray, type Mapped } from "./placement.ts";
import { compileError, type LaunchCall, planLaunch, writtenBy } from "./plan.ts";

/** Undefined if the kernel has a program for this launch, or compiles in the calling thread. */
export function defer(device: DeviceState, { kernel, facts }: LaunchCall): DeferredKernel | undefined {
  const definition = kernel[DEFINITION];
  return definition.kind === "function" ? definition.background?.defer(facts, device.driver.interruption) : undefined;
}

/** The call with the kernel and the outer values that it is to have. Unless that is ready, it compiles here. */
export function bindDeferred(call: LaunchCall, deferred: DeferredKernel): LaunchCall {
  try {
    const { kernel, outer } = deferred.bind() as { kernel: AnyKernel; outer: readonly unknown[] };
    const own = call.args.slice(0, kernel[DEFINITION].params.length - outer.length);
    const added = outer.map(
      (value): Argument => (typeof value === "object" ? requireOperand(value, "A table") : (value as Argument)),
    );
    const args = [...own, ...added];
    return { kernel, shape: call.shape, args, facts: factsOf(call.shape, args) };
  } catch (cause) {
    throw compileError(call.kernel, cause);
  }
}

/** `given` is the kernel as the program has it. */
export function planDeferred(
  device: DeviceState,
  given: AnyKernel,
  call: LaunchCall,
  deferred: DeferredKernel,
): Command {
  if (deferred.ready !== undefined && hasRoomForUndecided()) {
    const provisional = new DeferredLaunch(device, given, call, deferred);
    return new Command(provisional.uses, undefined, { provisional });
  }
  deferred.ready?.catch(() => {});
  return new KernelLaunch(planLaunch(device, bindDeferred(call, deferred))).command;
}

class DeferredLaunch implements Provisional {
  readonly uses: Use[] = [];
  readonly ready: Promise<void>;
  readonly #device: DeviceState;
  readonly #given: AnyKernel;
  readonly #call: LaunchCall;
  readonly #deferred: DeferredKernel;
  /** What the mapping table said of each array at the call. Its error counts only if the kernel touches the array. */
  readonly #mapped = new Map<Argument, Storage | Error | undefined>();
  #failure: Error | undefined;

  constructor(device: DeviceState, given: AnyKernel, call: LaunchCall, deferred: DeferredKernel) {
    [this.#device, this.#given, this.#call, this.#deferred] = [device, given, call, deferred];
    this.ready = deferred.ready!.catch((cause) => {
      this.#failure = compileError(given, cause);
    });
    for (const [at, operand] of call.args.entries()) {
      if (!isArray(operand) || operand.length === 0) continue;
      let storage = operand.allocation?.storage;
      try {
        const name = labelsOf(call.kernel[DEFINITION])[at]!;
        if (operand.host !== undefined) storage = device.table.find(operand, name)?.storage;
        this.#mapped.set(operand, storage);
      } catch (error) {
        this.#mapped.set(operand, error as Error);
      }
      this.uses.push(useOf(operand, storage, "keep"));
    }
  }

  decide(): Command {
    if (this.#failure !== undefined) throw this.#failure;
    const mapped: Mapped = (operand) => {
      const found = this.#mapped.get(operand);
      if (found instanceof Error) throw found;
      return found;
    };
    return new KernelLaunch(planLaunch(this.#device, bindDeferred(this.#call, this.#deferred), { mapped })).command;
  }

  writesIfRefused(error: unknown): readonly Use[] {
    if (this.#failure !== undefined || hasCode(error, "COMPILE")) return [];
    const { kernel, args } = this.#call;
    const names = kernel[DEFINITION].params.map(({ name }) => name);
    return writtenBy(this.#given).flatMap((name) => {
      const operand = args[names.indexOf(name)]!;
      return isArray(operand) && operand.length > 0 ? useOf(operand, operand.allocation?.storage, "write") : [];
    });
  }
}
