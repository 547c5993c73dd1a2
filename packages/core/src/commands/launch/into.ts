/** A launch whose reduction goes to device memory. The plugin finishes it there if it can, and otherwise the host does. */
import type { Total } from "../../abi/graph.ts";
import type { Fold } from "../../abi/program.ts";
import type { Steps } from "../../awaitable.ts";
import { arrayOfValues } from "../../elements.ts";
import { hasCode, OffloadError } from "../../errors.ts";
import { DeviceRange } from "../../memory/allocation.ts";
import type { DeviceState } from "../../memory/device.ts";
import { fillOnDevice } from "../../memory/transfer.ts";
import { labelOf } from "../../messages.ts";
import { Command, type Operation, type Provisional, type Use, useOf } from "../../scheduler/operation.ts";
import type { Definition } from "./arguments.ts";
import { checkShape, type Destination, isSamePath, readDestinations } from "./destinations.ts";
import type { KernelLaunch } from "./launch.ts";

export function reduces(kernel: Definition): boolean {
  return kernel.kind === "function" && kernel.reduces === true;
}

export function readInto(device: DeviceState, kernel: Definition, into: unknown): Destination[] {
  if (reduces(kernel)) return readDestinations(device, into);
  throw new OffloadError("ARGUMENT", `The option into takes a reduction, but ${labelOf(kernel)} has no \`reduce\`.`);
}

/** An inline cache, as for plans: a loop stores the same launch into the same array. A record could have changed. */
const lastStored = new WeakMap<Command, { readonly into: DeviceRange; readonly command: Command }>();

/** `launch` is the command for the same call without the option. */
export function planInto(device: DeviceState, kernel: Definition, launch: Command, into: unknown): Command {
  const last = lastStored.get(launch);
  if (last !== undefined && last.into === into && !DeviceRange.locate(last.into).allocation.freed) return last.command;
  const command = storing(launch, readInto(device, kernel, into));
  if (into instanceof DeviceRange) lastStored.set(launch, { into, command });
  return command;
}

function storing(launch: Command, destinations: readonly Destination[]): Command {
  if (launch.provisional === undefined) return new StoredReduction(launch.origin as KernelLaunch, destinations).command;
  const { provisional: inner } = launch;
  const provisional: Provisional = {
    ready: inner.ready,
    decide: () => storing(inner.decide(), destinations),
    writesIfRefused: (error) => [...inner.writesIfRefused(error), ...usesOf(destinations, "write")],
  };
  return new Command([...launch.uses, ...usesOf(destinations, "keep")], undefined, { provisional });
}

function usesOf(destinations: readonly Destination[], effect: Use["effect"]): Use[] {
  return destinations.map((destination) => useOf(destination, destination.owner, effect));
}

export class StoredReduction {
  readonly launch: KernelLaunch;
  readonly destinations: readonly Destination[];
  readonly command: Command;
  #allTotals: Total[] | undefined;

  constructor(launch: KernelLaunch, destinations: readonly Destination[]) {
    const { plan, command } = launch;
    checkShape(`Kernel "${plan.entry.name}"`, plan.program!.finish!([]), destinations);
    this.launch = launch;
    this.destinations = destinations;
    this.command = new Command([...command.uses, ...usesOf(destinations, "write")], (turn) => this.#execute(turn));
    this.command.origin = this;
  }

  /** For those of the program's folds that `wanted` picks. */
  totals(wanted: (fold: Fold) => boolean = () => true): Total[] {
    return this.launch.plan.program!.folds!.filter(wanted).map(({ path, reduction, op }) => {
      const { owner, start, end, type } = this.destinations.find((each) => isSamePath(each.path, path))!;
      return { reduction, op, to: owner.span(start, end), type };
    });
  }

  *#execute(operation: Operation): Steps {
    const { folds, passes } = this.launch.plan.program!;
    // A launch with a signal is waited for anyway, and a plugin could decline a second pass after taking the first.
    const isOffered = folds !== undefined && passes === undefined && operation.signal === undefined;
    try {
      if (isOffered && operation.queue.driver.plugin.launchInto !== undefined) {
        this.#allTotals ??= this.totals();
        if (yield* this.launch.submitInto(operation, this.#allTotals)) return;
      }
    } catch (error) {
      if (!hasCode(error, "UNSUPPORTED")) throw error;
    }
    yield* this.#finishOnHost(operation);
  }

  *#finishOnHost(operation: Operation): Steps {
    const { queue } = operation;
    const { execute, verify } = this.launch.command;
    const returned = yield* execute!(operation) ?? [];
    yield queue.drain();
    operation.result ??= returned;
    verify?.(operation);
    const { result } = operation;
    operation.result = undefined;
    for (const destination of this.destinations) {
      yield* fillOnDevice(queue, destination.owner, destination, storedBytes(destination, result));
    }
  }
}

/** The bytes of a destination once it has taken its part of a result. */
export function storedBytes({ path, type }: Destination, result: unknown): Uint8Array {
  const value = path.reduce((record, key) => (record as Record<string, unknown>)[key], result);
  return new Uint8Array(arrayOfValues(type, [typeof value === "bigint" ? value : Number(value)]).buffer);
}
