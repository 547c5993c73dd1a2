import type { Awaitable, Span } from "@offload-ts/core/plugin";
import type { Address } from "../driver/api.ts";
import type { Stream } from "../stream.ts";
import { isPinned } from "./host.ts";
import { lock, unlock } from "./locks.ts";

const PATTERN_BYTES = 4096;
const BOUNCE_BYTES = 16 * 2 ** 20;

export function addressOf({ memory, offset }: Span<Address>): Address {
  return memory + offset;
}

/** Calls `copy` for each run of an array that the GPU reaches, with the array kept and locked until the stream is past it. */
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
  stream.hold(() => array);
  for (let offset = 0; offset < array.length; ) {
    const held = lock(host, start + offset, array.length - offset);
    const bytes = Math.min(held.bytes, array.length - offset);
    stream.hold(() => unlock(host, held));
    copy(held.address, offset, bytes);
    offset += bytes;
  }
}

export function copyIn(stream: Stream, to: Span<Address>, from: Uint8Array): Awaitable<void> {
  const send = (array: Uint8Array, at: number): void =>
    eachRun(stream, array, (address, offset, bytes) => stream.copy("in", addressOf(to) + at + offset, address, bytes));
  if (isPinned(stream.device.found.host, from.buffer)) return send(from, 0);
  return bounce(stream, from, async (piece, own, at) => {
    own.set(piece);
    send(own, at);
    if (at + own.length < from.length) await stream.drain();
  });
}

export function copyOut(stream: Stream, to: Uint8Array, from: Span<Address>): Awaitable<void> {
  const ask = (array: Uint8Array, at: number): void =>
    eachRun(stream, array, (address, offset, bytes) =>
      stream.copy("out", address, addressOf(from) + at + offset, bytes),
    );
  if (isPinned(stream.device.found.host, to.buffer)) return ask(to, 0);
  return bounce(stream, to, async (piece, own, at) => {
    ask(own, at);
    await stream.drain();
    piece.set(own);
  });
}

/** A bounce buffer: the program can transfer its own at any time, and so free the memory under the copy engine. */
async function bounce(
  stream: Stream,
  array: Uint8Array,
  move: (piece: Uint8Array, own: Uint8Array, at: number) => Promise<void>,
): Promise<void> {
  const { length } = array;
  const buffer = new Uint8Array(Math.min(length, BOUNCE_BYTES));
  // Where kernels work on host memory, one that is in flight may still be writing this array.
  if (stream.device.found.target.xnack || stream.device.found.integrated) await stream.drain();
  for (let at = 0; at < length; at += BOUNCE_BYTES) {
    const piece = array.subarray(at, at + BOUNCE_BYTES);
    await move(piece, buffer.subarray(0, piece.length), at);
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
