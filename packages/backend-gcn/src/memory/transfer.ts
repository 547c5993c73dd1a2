import { nextTurn } from "@offload-ts/core/internal";
import type { Awaitable, Span } from "@offload-ts/core/plugin";
import type { Address } from "../driver/api.ts";
import type { Stream } from "../stream.ts";
import type { Block } from "./blocks.ts";
import { isPinned } from "./host.ts";
import { lock, unlock } from "./locks.ts";

const PATTERN_BYTES = 4096;

/**
 * An ordinary array can be transferred, and then freed, while a copy engine is at work in it. So it passes through
 * pinned blocks, in chunks of this size.
 */
const CHUNK_BYTES = 4 * 2 ** 20;

export function addressOf({ memory, offset }: Span<Address>): Address {
  return memory + offset;
}

/** Calls `copy` for each run of an array that the GPU reaches, with the array locked until the stream is past it. */
function eachRun(
  stream: Stream,
  array: Uint8Array,
  copy: (address: Address, offset: number, bytes: number) => void,
): void {
  const { host } = stream.device.found;
  const start = host.system.hsa.addressOf(array);
  if (isPinned(host, array.buffer)) {
    copy(start, 0, array.length);
    return;
  }
  for (let offset = 0; offset < array.length; ) {
    const held = lock(host, start + offset, array.length - offset);
    const bytes = Math.min(held.bytes, array.length - offset);
    stream.hold(() => unlock(host, held));
    copy(held.address, offset, bytes);
    offset += bytes;
  }
}

function staysInPlace({ device }: Stream, { buffer }: Uint8Array): boolean {
  const isShared = Object.prototype.toString.call(buffer) === "[object SharedArrayBuffer]";
  return isPinned(device.found.host, buffer) || (isShared && device.locksSharedBuffers);
}

export function copyIn(stream: Stream, to: Span<Address>, from: Uint8Array): Awaitable<void> {
  const start = addressOf(to);
  if (staysInPlace(stream, from)) {
    return eachRun(stream, from, (address, offset, bytes) => stream.copy("in", start + offset, address, bytes));
  }
  const { mayWriteHost, scratch } = stream.device;
  const isQuick = from.length <= CHUNK_BYTES && !mayWriteHost && scratch.hasRoom;
  return isQuick ? uploadChunk(stream, start, from) : uploadInChunks(stream, start, from);
}

export function copyOut(stream: Stream, to: Uint8Array, from: Span<Address>): Awaitable<void> {
  const start = addressOf(from);
  if (!staysInPlace(stream, to)) return downloadInChunks(stream, to, start);
  eachRun(stream, to, (address, offset, bytes) => stream.copy("out", address, start + offset, bytes));
}

function uploadChunk(stream: Stream, to: Address, chunk: Uint8Array): void {
  if (chunk.length === 0) return;
  const block = stream.borrow(stream.device.scratch, chunk.length);
  block.bytes.set(chunk);
  stream.copy("in", to, block.address, chunk.length);
}

async function uploadInChunks(stream: Stream, to: Address, from: Uint8Array): Promise<void> {
  const { mayWriteHost, scratch } = stream.device;
  for (let offset = 0, length = from.length; offset < length; offset += CHUNK_BYTES) {
    if ((offset === 0 && mayWriteHost) || !scratch.hasRoom) await stream.drain();
    if (offset > 0) await new Promise<void>(nextTurn);
    uploadChunk(stream, to + offset, from.subarray(offset, offset + CHUNK_BYTES));
  }
}

/** Settles when the bytes are in `to`. Each chunk travels while the one before it is unpacked. */
async function downloadInChunks(stream: Stream, to: Uint8Array, from: Address): Promise<void> {
  const { scratch } = stream.device;
  const { length } = to;
  const blocks = Array.from({ length: length > CHUNK_BYTES ? 2 : 1 }, () =>
    scratch.take(Math.min(length, CHUNK_BYTES)),
  );
  const blockAt = (offset: number): Block => blocks[(offset / CHUNK_BYTES) % 2]!;
  const bytesAt = (offset: number): number => Math.min(length - offset, CHUNK_BYTES);
  const ask = (offset: number): void => {
    if (offset < length) stream.copy("out", blockAt(offset).address, from + offset, bytesAt(offset));
  };
  try {
    ask(0);
    for (let offset = 0; offset < length; offset += CHUNK_BYTES) {
      await stream.drain();
      ask(offset + CHUNK_BYTES);
      to.set(blockAt(offset).bytes.subarray(0, bytesAt(offset)), offset);
      if (offset + CHUNK_BYTES < length) await new Promise<void>(nextTurn);
    }
  } catch (error) {
    // The GPU may still write them.
    for (const block of blocks.splice(0)) stream.hold(() => scratch.give(block));
    throw error;
  } finally {
    for (const block of blocks) scratch.give(block);
  }
}

/** HSA's own fill blocks, and is in order with nothing. So a page of the pattern goes up, and is doubled there. */
export function fill(stream: Stream, to: Span<Address>, pattern: Uint8Array): void {
  const [start, first] = [addressOf(to), Math.min(to.bytes, PATTERN_BYTES)];
  const block = stream.borrow(stream.device.scratch, first);
  for (let at = 0; at < first; at += pattern.length) block.bytes.set(pattern, at);
  stream.copy("in", start, block.address, first);
  for (let done = first; done < to.bytes; done *= 2)
    stream.copy("within", start + done, start, Math.min(done, to.bytes - done));
}
