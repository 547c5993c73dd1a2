import { resultOf, type Steps } from "../awaitable.ts";
import { badArgument, checkChoice, ELEMENT_TYPES } from "../checks.ts";
import type { DeviceState } from "../device/state.ts";
import { type ElementType, elementBytes } from "../elements.ts";
import { OffloadError } from "../errors.ts";
import { NoFittingImage } from "../images/select.ts";
import type { AnyKernel } from "../kernel.ts";
import { Allocation, type DeviceArray, DeviceView } from "../memory/device-array.ts";
import { Storage } from "../memory/storage.ts";
import type { Task } from "../queue/operation.ts";
import { definitionOf } from "./arguments.ts";
import type { Module } from "./modules.ts";

export function planGlobal(task: Task, kernel: AnyKernel, name: unknown, type: unknown): void {
  const definition = definitionOf(kernel, "The first argument of global");
  if (definition.kind !== "images") {
    throw new OffloadError(
      "ARGUMENT",
      `${definition.name} has no module variables: only a kernel that was compiled elsewhere has those.`,
    );
  }
  if (typeof name !== "string") throw badArgument("The name given to global", "a string", name);
  const { device } = task.scheduler;
  if (device.driver.plugin.global === undefined) {
    throw new OffloadError("UNSUPPORTED", `${device.id} gives no access to a module's variables.`);
  }
  task.steps = findGlobal(device, kernel, name, checkChoice("The type given to global", type, ELEMENT_TYPES));
}

function* findGlobal(device: DeviceState, kernel: AnyKernel, name: string, type: ElementType): Steps<DeviceArray> {
  const module = yield* loadImages(device, kernel);
  if (!module.globals.has(name)) {
    const span = device.driver.global(module.handle, name);
    module.globals.set(name, { storage: new Storage(device, { start: 0, end: span.bytes }, span), bytes: span.bytes });
  }
  const { storage, bytes } = module.globals.get(name)!;
  const length = bytes / elementBytes(type);
  if (Number.isInteger(length)) return new DeviceView(type, length, new Allocation(storage, kernel), 0);
  throw new OffloadError("ARGUMENT", `The variable ${name} has ${bytes} bytes, which is no whole number of ${type}.`);
}

function* loadImages(device: DeviceState, kernel: AnyKernel): Steps<Module> {
  try {
    return yield* resultOf(device.modules.load(kernel, device.modules.slotFor(kernel, undefined)));
  } catch (error) {
    if (!(error instanceof NoFittingImage)) throw error;
    throw new OffloadError("IMAGE", `${device.id} cannot load ${kernel.name}: ${error.message}`);
  }
}
