import type { Span } from "@offload-ts/core/plugin";
import type { Address } from "../driver/api.ts";
import type { Stream } from "../stream.ts";
import { isPinned } from "./host.ts";
import { lock, unlock } from "./locks.ts";

const PATTERN_BYTES = 4096;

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

export function copyIn(stream: Stream, to: Span<Address>, from: Uint8Array): void {
  eachRun(stream, from, (address, offset, bytes) => stream.copy("in", addressOf(to) + offset, address, bytes));
}

export function copyOut(stream: Stream, to: Uint8Array, from: Span<Address>): void {
  eachRun(stream, to, (address, offset, bytes) => stream.copy("out", address, addressOf(from) + offset, bytes));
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
