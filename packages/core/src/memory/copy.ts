/** Plans `copy` and `fill`. A host array means the host's memory here, whether or not it is mapped. */
import type { Steps } from "../awaitable.ts";
import { badArgument } from "../checks.ts";
import { ARRAY_CLASSES } from "../elements.ts";
import { hasCode, OffloadError } from "../errors.ts";
import { submitObserved } from "../queue/observe.ts";
import { perform, Task } from "../queue/operation.ts";
import type { Scheduler } from "../queue/scheduler.ts";
import type { HostRange } from "./host-buffer.ts";
import { type DeviceOperand, type HostOperand, type Operand, operandOf } from "./operand.ts";
import type { Storage } from "./storage.ts";
import { awaitVerdict, download, fillOnDevice, pieces, scratch, upload } from "./transfer.ts";

/** How much host memory a copy between devices goes through at a time. */
const STAGING_BYTES = 32 * 2 ** 20;

function readOperand(task: Task, value: unknown, what: string): Operand {
  const operand = operandOf(value, what);
  if (operand === undefined) throw badArgument(what, "a typed array or a DeviceArray", value);
  if (operand.host !== undefined) return operand;
  if (operand.owner.device.session !== task.scheduler.device.session) {
    throw new OffloadError("ARGUMENT", `${what} is a DeviceArray of another runtime. Copy through a host array.`);
  }
  task.hold(operand.owner);
  return operand;
}

export function planCopy(task: Task, destination: unknown, source: unknown): void {
  const to = readOperand(task, destination, "The destination of copy");
  const from = readOperand(task, source, "The source of copy");
  if (to.type !== from.type || to.length !== from.length) {
    throw new OffloadError(
      "ARGUMENT",
      `copy needs arrays of one type and length, but the destination is ${to.type}[${to.length}] and the source is ` +
        `${from.type}[${from.length}]. Use subarray to copy a part.`,
    );
  }
  task.keeps = [to, from];
  if (to.length > 0) task.steps = copySteps(task.scheduler, to, from);
}

function copySteps(queue: Scheduler, to: Operand, from: Operand): Steps {
  if (to.host === undefined) {
    return from.host === undefined ? copyOnDevices(queue, to, from) : write(queue, to.owner, to.start, from);
  }
  return from.host === undefined ? read(queue, from.owner, from.start, to) : copyOnHost(queue, to, from);
}

/** Runs device work in this queue's order: on its own stream if the memory is its device's, else from the side. */
function* onDeviceOf(queue: Scheduler, storage: Storage, work: (scheduler: Scheduler) => Steps): Steps {
  if (storage.device === queue.device) return yield* work(queue);
  yield queue.drain();
  const errand = new Task(storage.device.sideQueue());
  errand.steps = work(errand.scheduler);
  yield* perform(errand);
}

function write(queue: Scheduler, storage: Storage, at: number, host: HostRange): Steps {
  return onDeviceOf(queue, storage, (scheduler) => upload(scheduler, [{ host, storage, at }]));
}

function read(queue: Scheduler, storage: Storage, at: number, host: HostRange): Steps {
  return onDeviceOf(queue, storage, (scheduler) => download(scheduler, [{ host, storage, at }]));
}

function* copyOnHost(queue: Scheduler, to: HostOperand, from: HostOperand): Steps {
  yield queue.drain();
  for (const { owner, end } of [to, from]) owner.checkAttached(end);
  to.host.set(from.host);
}

function* copyOnDevices(queue: Scheduler, to: DeviceOperand, from: DeviceOperand): Steps {
  const [{ id, driver }, peer] = [to.owner.device, from.owner.device.driver];
  const overlaps = to.owner === from.owner && to.start < from.end && from.start < to.end;
  const direction = driver === peer ? "within" : "between";
  if (overlaps || driver.plugin !== peer.plugin || driver.plugin[driver === peer ? "copy" : "copyPeer"] === undefined) {
    return yield* copyThroughHost(queue, to, from);
  }
  try {
    yield* onDeviceOf(queue, to.owner, function* (scheduler) {
      yield* awaitVerdict(scheduler);
      const [target, source] = [to.owner.span(to.start, to.end), from.owner.span(from.start, from.end)];
      yield* submitObserved(scheduler, { type: "copy", device: id, direction, bytes: target.bytes }, (stream) =>
        driver === peer ? driver.copy(target, source, stream) : driver.copyPeer(target, peer, source, stream),
      );
    });
  } catch (error) {
    if (driver === peer || !hasCode(error, "UNSUPPORTED")) throw error;
    yield* copyThroughHost(queue, to, from);
  }
}

function* copyThroughHost(queue: Scheduler, to: DeviceOperand, from: DeviceOperand): Steps {
  const bytes = to.end - to.start;
  const { owner } = scratch(Math.min(bytes, STAGING_BYTES));
  const parts = [...pieces({ start: 0, end: bytes }, STAGING_BYTES)];
  // As in memmove: where the two overlap, each piece is read before another piece lands on it.
  if (to.start > from.start) parts.reverse();
  for (const { start, end } of parts) {
    const staging = { owner, start: 0, end: end - start };
    yield* read(queue, from.owner, from.start + start, staging);
    yield* write(queue, to.owner, to.start + start, staging);
  }
}

export function planFill(task: Task, array: unknown, value: unknown): void {
  const operand = readOperand(task, array, "The array of fill");
  if (typeof value !== "number") throw badArgument("The value of fill", "a number", value);
  task.keeps = operand;
  if (operand.length > 0) task.steps = fillSteps(task.scheduler, operand, value);
}

function* fillSteps(queue: Scheduler, operand: Operand, value: number): Steps {
  if (operand.host === undefined) {
    const pattern = new Uint8Array(ARRAY_CLASSES[operand.type].of(value).buffer);
    yield* onDeviceOf(queue, operand.owner, (scheduler) => fillOnDevice(scheduler, operand.owner, operand, pattern));
  } else {
    yield queue.drain();
    operand.owner.checkAttached(operand.end);
    operand.host.fill(value);
  }
}
