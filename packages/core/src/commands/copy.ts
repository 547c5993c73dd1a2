/** The commands of `copy` and `fill`. A mapped array is read where it is newest, and written wherever it is. */
import type { Steps } from "../awaitable.ts";
import { badArgument } from "../checks.ts";
import { arrayOfValues, holds, isBigIntType, type TypedArray } from "../elements.ts";
import { hasCode, OffloadError } from "../errors.ts";
import type { DeviceState } from "../memory/device.ts";
import type { HostRange } from "../memory/host-buffer.ts";
import { type Operand, requireOperand } from "../memory/operand.ts";
import type { Storage } from "../memory/storage.ts";
import { download, drainIfAtRisk, fillOnDevice, pieces, scratch, upload } from "../memory/transfer.ts";
import type { ByteRange } from "../range-set.ts";
import { decide } from "../scheduler/hazards.ts";
import { submitObserved } from "../scheduler/observe.ts";
import { Command, type Executor, NOTHING, Operation, perform, type Use, useOf } from "../scheduler/operation.ts";
import { undecidedWith } from "../scheduler/undecided.ts";

/** How much host memory a copy between devices goes through at a time. */
const STAGING_BYTES = 32 * 2 ** 20;

/** Bytes of an operand that a device has. */
interface Part extends ByteRange {
  readonly device: DeviceState;
  readonly storage: Storage;
}

function readOperand(device: DeviceState, value: unknown, what: string): Operand {
  const operand = requireOperand(value, what);
  if (operand.host !== undefined || operand.allocation.device.session === device.session) return operand;
  throw new OffloadError("ARGUMENT", `${what} is a DeviceArray of another runtime. Copy through a host array.`);
}

/** Where the runtime's devices have an operand, or parts of it. Those of `own` come last. */
function partsOf(own: DeviceState, operand: Operand): Part[] {
  const { start, end } = operand;
  if (operand.host === undefined) return [{ device: operand.allocation.device, storage: operand.owner, start, end }];
  const others = own.session.devices.filter((device) => device !== own && device.table.size > 0);
  return [...others, own].flatMap((device) =>
    device.table.allOverlapping(operand).map((mapping) => ({
      device,
      storage: mapping.storage,
      start: Math.max(start, mapping.start),
      end: Math.min(end, mapping.end),
    })),
  );
}

/** The parts that may differ from the host's memory. Of several devices' copies, the queue's own decides. */
function newestParts(own: DeviceState, operand: Operand): Part[] {
  const parts = partsOf(own, operand);
  if (operand.host === undefined) return parts;
  const copies = parts.filter(({ storage }) => !storage.inPlace);
  undecidedWith(({ resource }) => copies.some(({ storage }) => storage === resource && !storage.diverged)).forEach(
    decide,
  );
  return copies.filter(({ storage }) => storage.diverged);
}

function readsOf(operand: Operand, parts: readonly Part[]): Use[] {
  const { owner } = operand;
  return [useOf(operand, undefined, "read"), ...parts.map((part) => useOf({ ...part, owner }, part.storage, "read"))];
}

function writesOf(operand: Operand, parts: readonly Part[], sources: readonly Part[] = []): Use[] {
  const uses = parts.map((part) => {
    const isWhole = part.storage.isOverwrittenBy(part) && !sources.some(({ storage }) => storage === part.storage);
    return useOf({ ...part, owner: operand.owner }, part.storage, isWhole ? "overwrite" : "write");
  });
  return [useOf(operand, undefined, "write"), ...uses];
}

export function planCopy(device: DeviceState, destination: unknown, source: unknown): Command<void> {
  const to = readOperand(device, destination, "The destination of copy");
  const from = readOperand(device, source, "The source of copy");
  if (!(holds(to.type, from.type) || holds(from.type, to.type)) || to.length !== from.length) {
    throw new OffloadError(
      "ARGUMENT",
      `copy needs arrays of one type and length, but the destination is ${to.type}[${to.length}] and the source is ` +
        `${from.type}[${from.length}]. Use subarray to copy a part.`,
    );
  }
  if (to.length === 0) return NOTHING;
  const [sources, targets] = [newestParts(device, from), partsOf(device, to)];
  const uses = [...readsOf(from, sources), ...writesOf(to, targets, sources)];
  return new Command(uses, ({ queue }) => copySteps(queue, to, from, sources, targets));
}

/** The host's bytes go first, then the newer parts over them, and last the destination's own device copies. */
function* copySteps(queue: Executor, to: Operand, from: Operand, sources: Part[], targets: Part[]): Steps {
  const whole = sources.findLastIndex(({ start, end }) => start === from.start && end === from.end);
  if (from.host !== undefined && whole < 0) {
    if (to.host === undefined) yield* write(queue, targets[0]!, from);
    else {
      yield queue.drain();
      for (const { owner, end } of [to, from]) owner.checkAttached(end);
      to.host.set(from.host as never);
    }
  }
  for (const part of sources.slice(Math.max(whole, 0))) {
    const range = { start: part.start - from.start + to.start, end: part.end - from.start + to.start };
    if (to.host === undefined) yield* copyOnDevices(queue, { ...targets[0]!, ...range }, part);
    else yield* read(queue, part, { owner: to.owner, ...range });
  }
  if (to.host === undefined) return;
  for (const part of targets) {
    if (!part.storage.inPlace) yield* write(queue, part, { owner: to.owner, start: part.start, end: part.end });
  }
}

/** Runs device work in this queue's order: on its own stream if the memory is its device's, else from the side. */
function* onDeviceOf(queue: Executor, { device }: Part, work: (there: Executor) => Steps): Steps {
  if (device.driver === queue.driver) return yield* work(queue);
  yield queue.drain();
  yield* perform(new Operation(device.sideQueue(), new Command([], (side) => work(side.queue))));
}

function write(queue: Executor, to: Part, host: HostRange): Steps {
  return onDeviceOf(queue, to, (there) => upload(there, [{ host, storage: to.storage, at: to.start }]));
}

function read(queue: Executor, from: Part, host: HostRange): Steps {
  return onDeviceOf(queue, from, (there) => download(there, [{ host, storage: from.storage, at: from.start }]));
}

function* copyOnDevices(queue: Executor, to: Part, from: Part): Steps {
  const [{ id, driver }, peer] = [to.device, from.device.driver];
  const overlaps = to.storage === from.storage && to.start < from.end && from.start < to.end;
  const direction = driver === peer ? "within" : "between";
  if (overlaps || driver.plugin !== peer.plugin || driver.plugin[driver === peer ? "copy" : "copyPeer"] === undefined) {
    return yield* copyThroughHost(queue, to, from);
  }
  try {
    yield* onDeviceOf(queue, to, function* (there) {
      yield* drainIfAtRisk(there);
      const [target, source] = [to.storage.span(to.start, to.end), from.storage.span(from.start, from.end)];
      yield* submitObserved(there, { type: "copy", device: id, direction, bytes: target.bytes }, (stream) =>
        driver === peer ? driver.call("copy", target, source, stream) : driver.copyPeer(target, peer, source, stream),
      );
    });
  } catch (error) {
    if (driver === peer || !hasCode(error, "UNSUPPORTED")) throw error;
    yield* copyThroughHost(queue, to, from);
  }
}

function* copyThroughHost(queue: Executor, to: Part, from: Part): Steps {
  const bytes = to.end - to.start;
  const { owner } = scratch(Math.min(bytes, STAGING_BYTES));
  const parts = [...pieces({ start: 0, end: bytes }, STAGING_BYTES)];
  // As in memmove: where the two overlap, each piece is read before another piece lands on it.
  if (to.start > from.start) parts.reverse();
  for (const { start, end } of parts) {
    const staging = { owner, start: 0, end: end - start };
    yield* read(queue, { ...from, start: from.start + start }, staging);
    yield* write(queue, { ...to, start: to.start + start }, staging);
  }
}

export function planFill(device: DeviceState, array: unknown, value: unknown): Command<void> {
  const operand = readOperand(device, array, "The array of fill");
  const wanted = isBigIntType(operand.type) ? "bigint" : "number";
  if (typeof value !== wanted) throw badArgument("The value of fill", `a ${wanted}`, value);
  if (operand.length === 0) return NOTHING;
  const parts = partsOf(device, operand);
  const element = arrayOfValues(operand.type, [value as number | bigint]);
  return new Command(writesOf(operand, parts), ({ queue }) => fillSteps(queue, operand, parts, element));
}

function* fillSteps(queue: Executor, operand: Operand, parts: readonly Part[], element: TypedArray): Steps {
  if (operand.host !== undefined) {
    yield queue.drain();
    operand.owner.checkAttached(operand.end);
    operand.host.fill(element[0] as never);
  }
  const pattern = new Uint8Array(element.buffer);
  for (const part of parts) {
    if (part.storage.inPlace) continue;
    if (operand.host === undefined || (part.start % pattern.length === 0 && part.end % pattern.length === 0)) {
      yield* onDeviceOf(queue, part, (there) => fillOnDevice(there, part.storage, part, pattern));
    } else yield* write(queue, part, { owner: operand.owner, start: part.start, end: part.end });
  }
}
