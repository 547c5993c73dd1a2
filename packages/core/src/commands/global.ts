import { resultOf, type Steps } from "../awaitable.ts";
import { badArgument, checkChoice, ELEMENT_TYPES } from "../checks.ts";
import { type ElementType, elementBytes } from "../elements.ts";
import { OffloadError } from "../errors.ts";
import { NoFittingImage } from "../images/select.ts";
import type { AnyKernel } from "../kernel.ts";
import type { DeviceState } from "../memory/device.ts";
import type { Module } from "../memory/modules.ts";
import { Storage } from "../memory/storage.ts";
import { Command } from "../scheduler/operation.ts";
import { definitionOf } from "./launch/arguments.ts";

/** Finds a module's variable, and resolves to what `wrap` makes of it. */
export function planGlobal<T>(
  device: DeviceState,
  kernel: AnyKernel,
  name: unknown,
  type: unknown,
  wrap: (storage: Storage, length: number) => T,
): Command<T> {
  const definition = definitionOf(kernel, "global");
  if (definition.kind !== "images") {
    throw new OffloadError(
      "ARGUMENT",
      `${definition.name} has no module variables: only a kernel that was compiled elsewhere has those.`,
    );
  }
  if (typeof name !== "string") throw badArgument("The name given to global", "a string", name);
  if (device.driver.plugin.global === undefined) {
    throw new OffloadError("UNSUPPORTED", `${device.id} gives no access to a module's variables.`);
  }
  const element: ElementType = checkChoice("The type given to global", type, ELEMENT_TYPES);
  return new Command([], function* () {
    const module = yield* loadImages(device, kernel);
    if (!module.globals.has(name)) {
      const span = device.driver.call("global", module.handle, name);
      const { bytes } = span;
      module.globals.set(name, { storage: new Storage(device, { start: 0, end: bytes }, span), bytes });
    }
    const { storage, bytes } = module.globals.get(name)!;
    const length = bytes / elementBytes(element);
    if (Number.isInteger(length)) return wrap(storage, length);
    throw new OffloadError("ARGUMENT", `The variable ${name} has ${bytes} bytes, which is no whole number of ${type}.`);
  });
}

function* loadImages(device: DeviceState, kernel: AnyKernel): Steps<Module> {
  try {
    return yield* resultOf(device.modules.load(kernel, device.modules.slotFor(kernel, undefined)));
  } catch (error) {
    if (!(error instanceof NoFittingImage)) throw error;
    throw new OffloadError("IMAGE", `${device.id} cannot load ${kernel.name}: ${error.message}`);
  }
}
