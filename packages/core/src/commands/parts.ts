/** Where the devices have the arrays of a `copy` or a `fill`, and moves between those places. */
import type { Steps } from "../awaitable.ts";
import { hasCode } from "../errors.ts";
import type { DeviceState } from "../memory/device.ts";
import type { HostRange } from "../memory/host-buffer.ts";
import type { Operand } from "../memory/operand.ts";
import type { Storage } from "../memory/storage.ts";
import { download, drainIfAtRisk, pieces, scratch, upload } from "../memory/transfer.ts";
import type { ByteRange } from "../range-set.ts";
import { decide } from "../scheduler/hazards.ts";
import { submitObserved } from "../scheduler/observe.ts";
import { Command, type Executor, Operation, perform, type Use, useOf } from "../scheduler/operation.ts";
import { undecidedWith } from "../scheduler/undecided.ts";

/** How much host memory a copy between devices goes through at a time. */
const STAGING_BYTES = 32 * 2 ** 20;

/** Bytes of an operand that a device has. */
export interface Part extends ByteRange {
  readonly device: DeviceState;
  readonly storage: Storage;
}

/** Where the runtime's devices have an operand, or parts of it. Those of `own` come last. */
export function partsOf(own: DeviceState, operand: Operand): Part[] {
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
export function newestParts(own: DeviceState, operand: Operand): Part[] {
  const parts = partsOf(own, operand);
  if (operand.host === undefined) return parts;
  const copies = parts.filter(({ storage }) => !storage.inPlace);
  undecidedWith(({ resource }) => copies.some(({ storage }) => storage === resource && !storage.diverged)).forEach(
    decide,
  );
  return copies.filter(({ storage }) => storage.diverged);
}

export function readsOf(operand: Operand, parts: readonly Part[]): Use[] {
  const { owner } = operand;
  return [useOf(operand, undefined, "read"), ...parts.map((part) => useOf({ ...part, owner }, part.storage, "read"))];
}

export function writesOf(operand: Operand, parts: readonly Part[], sources: readonly Part[] = []): Use[] {
  const uses = parts.map((part) => {
    const isWhole = part.storage.isOverwrittenBy(part) && !sources.some(({ storage }) => storage === part.storage);
    return useOf({ ...part, owner: operand.owner }, part.storage, isWhole ? "overwrite" : "write");
  });
  return [useOf(operand, undefined, "write"), ...uses];
}

/** Runs device work in this queue's order: on its own stream if the memory is its device's, else from the side. */
export function* onDeviceOf(queue: Executor, { device }: Part, work: (there: Executor) => Steps): Steps {
  if (device.driver === queue.driver) return yield* work(queue);
  yield queue.drain();
  yield* perform(new Operation(device.sideQueue(), new Command([], (side) => work(side.queue))));
}

export function write(queue: Executor, to: Part, host: HostRange): Steps {
  return onDeviceOf(queue, to, (there) => upload(there, [{ host, storage: to.storage, at: to.start }]));
}

export function read(queue: Executor, from: Part, host: HostRange): Steps {
  return onDeviceOf(queue, from, (there) => download(there, [{ host, storage: from.storage, at: from.start }]));
}

export function* copyOnDevices(queue: Executor, to: Part, from: Part): Steps {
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
