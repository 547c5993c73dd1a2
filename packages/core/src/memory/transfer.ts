import type { Span } from "../abi/plugin.ts";
import type { Steps } from "../awaitable.ts";
import { hasCode, OffloadError } from "../errors.ts";
import { messageOf } from "../messages.ts";
import type { ByteRange } from "../range-set.ts";
import { submitObserved } from "../scheduler/observe.ts";
import { Command, type Executor, useOf } from "../scheduler/operation.ts";
import { HostBuffer, type HostRange } from "./host-buffer.ts";
import type { Storage } from "./storage.ts";

/** Node 20 cannot make a `Uint8Array` over more than 4 GiB, though wider elements can fill a larger buffer. */
const COPY_BYTES = 2 ** 30;
const FILL_BYTES = 4 * 2 ** 20;

/** Host bytes, and where they are on the device. */
export interface Transfer {
  readonly host: HostRange;
  readonly storage: Storage;
  /** The first byte in `storage`. */
  readonly at: number;
}

export function* pieces({ start, end }: ByteRange, most: number = COPY_BYTES): Generator<ByteRange> {
  for (let from = start; from < end; from += most) yield { start: from, end: Math.min(end, from + most) };
}

/** Host memory of core's own. */
export function scratch(bytes: number): HostRange {
  return { owner: new HostBuffer(newBuffer(bytes)), start: 0, end: bytes };
}

export function newBuffer(bytes: number): ArrayBuffer {
  try {
    return new ArrayBuffer(bytes);
  } catch (cause) {
    throw new OffloadError("OUT_OF_MEMORY", `The host cannot allocate ${bytes} bytes: ${messageOf(cause)}`, { cause });
  }
}

export function snapshotOf(range: HostRange): HostRange {
  const copy = scratch(range.end - range.start);
  for (const { start, end } of pieces(range)) {
    copy.owner.bytes(start - range.start, end - range.start).set(range.owner.bytes(start, end));
  }
  return copy;
}

/** If the device is full, the queue's earlier work may be about to give memory back. */
export function* allocate(queue: Executor, storage: Storage): Steps {
  try {
    storage.allocate();
  } catch (error) {
    if (!hasCode(error, "OUT_OF_MEMORY") || queue.timeline?.empty !== false) throw error;
    yield queue.drain();
    storage.allocate();
  }
}

/** Nothing may change the device's memory behind a launch that could still turn out to have failed. */
export function* drainIfAtRisk(queue: Executor): Steps {
  if (queue.atRisk) yield queue.drain();
}

export function* upload(queue: Executor, transfers: readonly Transfer[]): Steps {
  if (transfers.length === 0) return;
  yield* drainIfAtRisk(queue);
  yield* move(queue, transfers, "to");
}

/** Host memory changes only after all earlier work has succeeded, and is complete before anything else starts. */
export function* download(queue: Executor, transfers: readonly Transfer[]): Steps {
  if (transfers.length === 0) return;
  yield queue.drain();
  yield* move(queue, transfers, "from");
  yield queue.drain();
  checkAttached(transfers);
}

function* move(queue: Executor, transfers: readonly Transfer[], direction: "to" | "from"): Steps {
  const { driver } = queue;
  checkAttached(transfers);
  try {
    for (const [host, span] of copiesOf(transfers)) {
      queue.timeline?.keep(host);
      yield* submitObserved(queue, { type: "copy", device: driver.id, direction, bytes: span.bytes }, (stream) =>
        direction === "to" ? driver.call("copyIn", span, host, stream) : driver.call("copyOut", host, span, stream),
      );
      driver.counts[direction === "to" ? "bytesToDevice" : "bytesFromDevice"] += span.bytes;
    }
  } finally {
    // A plugin may fail in any way on a buffer that was detached under it, or not at all.
    checkAttached(transfers);
  }
}

function checkAttached(transfers: readonly Transfer[]): void {
  for (const { host } of transfers) host.owner.checkAttached(host.end);
}

function* copiesOf(transfers: readonly Transfer[]): Generator<[Uint8Array, Span]> {
  for (const { host, storage, at } of transfers) {
    const shift = at - host.start;
    for (const { start, end } of pieces(host)) {
      yield [host.owner.bytes(start, end), storage.span(start + shift, end + shift)];
    }
  }
}

/** Repeats one element's bytes over a range of device memory. */
export function* fillOnDevice(queue: Executor, storage: Storage, range: ByteRange, pattern: Uint8Array): Steps {
  yield* drainIfAtRisk(queue);
  const { driver } = queue;
  if (driver.plugin.fill !== undefined) {
    yield driver.call("fill", storage.span(range.start, range.end), pattern, queue.timeline?.use());
    return;
  }
  const source = new Uint8Array(Math.min(range.end - range.start, FILL_BYTES));
  source.set(pattern);
  for (let filled = pattern.length; filled < source.length; filled *= 2) source.copyWithin(filled, 0, filled);
  queue.timeline?.keep(source);
  for (const { start, end } of pieces(range, FILL_BYTES)) {
    yield driver.call("copyIn", storage.span(start, end), source.subarray(0, end - start), queue.timeline?.use());
  }
}

/** Gives storage its first contents, once something needs them: a copy of `source`, or else zeros. */
export function initialiseLazily(storage: Storage, range: ByteRange, source?: HostRange): void {
  const zeros = new Uint8Array((range.start | range.end) % 4 === 0 ? 4 : 1);
  const { start, end } = range;
  storage.initialiser = new Command([useOf({ owner: storage, start, end }, storage, "keep")], ({ queue }) =>
    source ? upload(queue, [{ host: source, storage, at: start }]) : fillOnDevice(queue, storage, range, zeros),
  );
}
