import { nextTurn } from "@offload-ts/core/internal";
import type { Awaitable, Span } from "@offload-ts/core/plugin";
import type { Address } from "../driver/api.ts";
import type { Stream, StreamEvent } from "../stream.ts";
import type { Block } from "./pinned-pool.ts";
import { PIN_ON_REUSE_BYTES } from "./registrations.ts";

/**
 * Host memory is never given to the driver unless it is pinned: the driver would block the event loop until the stream
 * got there. Other arrays pass through the plugin's own pinned blocks, in chunks of this size, two at a time.
 */
const CHUNK_BYTES = 4 * 2 ** 20;

export function addressOf(span: Span<Address>): Address {
  return span.memory + span.offset;
}

export function copyIn(stream: Stream, to: Span<Address>, from: Uint8Array): Awaitable<void> {
  if (from.length === 0) return;
  if (holdInPlace(stream, from, false)) return upload(stream, addressOf(to), from, from.length);
  const quick = from.length <= CHUNK_BYTES && !stream.hostIsStale && stream.device.pinned.hasRoom(from.length);
  return quick ? uploadChunk(stream, addressOf(to), from) : uploadInChunks(stream, addressOf(to), from);
}

export function copyOut(stream: Stream, to: Uint8Array, from: Span<Address>): Awaitable<void> {
  if (to.length === 0) return;
  if (!holdInPlace(stream, to, true)) return downloadInChunks(stream, to, addressOf(from));
  download(stream, to, addressOf(from), to.length);
  stream.noteHostWrite();
}

export function copyWithin(stream: Stream, to: Address, from: Address, bytes: number): void {
  const { context } = stream.device;
  context.check(context.enter().cuMemcpyDtoDAsync(to, from, bytes, stream.handle), "cuMemcpyDtoDAsync");
}

export function fill(stream: Stream, to: Span<Address>, pattern: Uint8Array): void {
  const { context } = stream.device;
  const driver = context.enter();
  const address = addressOf(to);
  const view = new DataView(pattern.buffer, pattern.byteOffset, pattern.length);
  const setWords = (start: Address, word: number, count: number): void =>
    context.check(driver.cuMemsetD32Async(start, word, count, stream.handle), "cuMemsetD32Async");

  if (to.bytes === 0) return;
  if (pattern.length === 1) {
    context.check(driver.cuMemsetD8Async(address, view.getUint8(0), to.bytes, stream.handle), "cuMemsetD8Async");
  } else if (pattern.length === 2) {
    const half = view.getUint16(0, true);
    context.check(driver.cuMemsetD16Async(address, half, to.bytes / 2, stream.handle), "cuMemsetD16Async");
  } else if (pattern.length === 4 || view.getUint32(0) === view.getUint32(4)) {
    setWords(address, view.getUint32(0, true), to.bytes / 4);
  } else {
    // The driver has no 64-bit fill: write one element, and keep doubling it.
    setWords(address, view.getUint32(0, true), 1);
    setWords(address + 4, view.getUint32(4, true), 1);
    for (let done = 8; done < to.bytes; done *= 2) {
      copyWithin(stream, address + done, address, Math.min(done, to.bytes - done));
    }
  }
}

/** Whether the GPU can reach an array where it lies, until the stream's next operation is complete. */
function holdInPlace(stream: Stream, memory: Uint8Array, writes: boolean): boolean {
  const { buffer } = memory;
  if (stream.device.reachable.has(buffer)) return true;
  // A buffer that is transferred during the copy may be freed. The GPU must not then write into what takes its place.
  const canVanish = Object.prototype.toString.call(buffer) === "[object ArrayBuffer]";
  if (
    writes &&
    canVanish &&
    (memory.length < PIN_ON_REUSE_BYTES || !stream.device.context.driver.hasOwnPages(buffer))
  ) {
    return false;
  }
  const pin = stream.device.registrations.find(memory);
  if (pin === undefined) return false;
  pin.users++;
  stream.inFlight.add().pin = pin;
  return true;
}

function upload(stream: Stream, to: Address, from: Uint8Array, bytes: number): void {
  const { context } = stream.device;
  context.check(context.enter().cuMemcpyHtoDAsync(to, from, bytes, stream.handle), "cuMemcpyHtoDAsync");
}

export function download(stream: Stream, to: Uint8Array, from: Address, bytes: number): void {
  const { context } = stream.device;
  context.check(context.enter().cuMemcpyDtoHAsync(to, from, bytes, stream.handle), "cuMemcpyDtoHAsync");
}

function uploadChunk(stream: Stream, to: Address, chunk: Uint8Array): void {
  const block = stream.device.pinned.take(chunk.length);
  stream.inFlight.add().block = block;
  block.bytes.set(chunk);
  upload(stream, to, block.bytes, chunk.length);
}

async function uploadInChunks(stream: Stream, to: Address, from: Uint8Array): Promise<void> {
  if (stream.hostIsStale || !stream.device.pinned.hasRoom(Math.min(from.length, CHUNK_BYTES))) await stream.drain();
  const sent: StreamEvent[] = [];
  try {
    for (let offset = 0; offset < from.length; offset += CHUNK_BYTES) {
      if (sent.length === 2) {
        await stream.wait(sent[0]!);
        stream.release(sent.shift()!);
        await new Promise<void>(nextTurn);
      }
      uploadChunk(stream, to + offset, from.subarray(offset, offset + CHUNK_BYTES));
      sent.push(stream.record(false));
    }
  } finally {
    for (const event of sent) stream.release(event);
  }
}

interface Chunk {
  readonly target: Uint8Array;
  readonly block: Block;
  arrived?: StreamEvent;
}

/** Settles when the bytes are in `to`, so that whatever follows in the stream sees them. */
async function downloadInChunks(stream: Stream, to: Uint8Array, from: Address): Promise<void> {
  const { pinned } = stream.device;
  const asked: Chunk[] = [];
  const ask = (offset: number): void => {
    if (offset >= to.length) return;
    const target = to.subarray(offset, offset + CHUNK_BYTES);
    const chunk: Chunk = { target, block: pinned.take(target.length) };
    asked.push(chunk);
    download(stream, chunk.block.bytes, from + offset, target.length);
    chunk.arrived = stream.record(false);
  };

  try {
    ask(0);
    for (let offset = CHUNK_BYTES; asked.length > 0; offset += CHUNK_BYTES) {
      ask(offset);
      const { target, block, arrived } = asked[0]!;
      await stream.wait(arrived!);
      target.set(block.bytes.subarray(0, target.length));
      asked.shift();
      stream.release(arrived!);
      pinned.give(block);
      if (asked.length > 0) await new Promise<void>(nextTurn);
    }
  } finally {
    // After a failure the GPU may still write these blocks, so the stream keeps them.
    for (const { block, arrived } of asked) {
      stream.inFlight.add().block = block;
      if (arrived !== undefined) stream.release(arrived);
    }
  }
}
