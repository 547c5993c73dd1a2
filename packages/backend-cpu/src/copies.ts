/** Copies and fills. The calling thread does them, piece by piece, so that its event loop can turn between pieces. */
import { type Awaitable, OffloadError, type Span } from "@offload-ts/core/plugin";
import type { CpuDevice } from "./device.ts";
import { stepInSlices } from "./time-slice.ts";

/** About a millisecond's worth where every page faults. A multiple of every fill pattern's length. */
const PIECE_BYTES = 2 ** 20;
/** A fill copies a block that stays in the cache. `fill` itself goes a byte at a time over shared memory. */
const FILL_BLOCK_BYTES = 64 * 2 ** 10;

function inPieces(total: number, move: (offset: number, bytes: number) => void): Awaitable<void> {
  let offset = 0;
  return stepInSlices(() => {
    move(offset, Math.min(total - offset, PIECE_BYTES));
    offset += PIECE_BYTES;
    return offset < total;
  });
}

function onDevice(device: CpuDevice, span: Span, offset: number, bytes: number): Uint8Array {
  return device.bytes({ memory: span.memory, offset: span.offset + offset, bytes });
}

function onHost(array: Uint8Array, offset: number, bytes: number): Uint8Array {
  if (array.length >= offset + bytes) return bytes === array.length ? array : array.subarray(offset, offset + bytes);
  const message = "An array's buffer was detached while it was copied. Transfer it only after its promise settles.";
  throw new OffloadError("ARGUMENT", message);
}

function repeat(target: Uint8Array, pattern: Uint8Array): void {
  target.set(pattern);
  for (let filled = pattern.length, block = filled; filled < target.length; filled += block) {
    block = Math.min(filled, FILL_BLOCK_BYTES);
    target.copyWithin(filled, 0, block);
  }
}

export function copyIn(device: CpuDevice, to: Span, from: Uint8Array): Awaitable<void> {
  return inPieces(to.bytes, (at, bytes) => onDevice(device, to, at, bytes).set(onHost(from, at, bytes)));
}

export function copyOut(device: CpuDevice, to: Uint8Array, from: Span): Awaitable<void> {
  return inPieces(from.bytes, (at, bytes) => onHost(to, at, bytes).set(onDevice(device, from, at, bytes)));
}

export function copy(device: CpuDevice, to: Span, from: Span): Awaitable<void> {
  return inPieces(to.bytes, (at, bytes) => onDevice(device, to, at, bytes).set(onDevice(device, from, at, bytes)));
}

export function fill(device: CpuDevice, to: Span, pattern: Uint8Array): Awaitable<void> {
  return inPieces(to.bytes, (at, bytes) => repeat(onDevice(device, to, at, bytes), pattern));
}
