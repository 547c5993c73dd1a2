/**
 * A driver gets host memory only if it is pinned: it would block the event loop for any other, and the program may
 * transfer an ordinary array, and so have it freed, at any time. The rest is staged in pinned blocks, double-buffered.
 */
import type { Awaitable } from "@offload-ts/core/plugin";
import { yieldTurn } from "../poll.ts";
import type { Address, Block } from "./block-pool.ts";
import type { GpuDevice } from "./device.ts";
import { PIN_ON_REUSE_BYTES, type PinnedMemory } from "./registrations.ts";
import type { GpuEvent, GpuStream } from "./stream.ts";

const CHUNK_BYTES = 4 * 2 ** 20;
/** Under a millisecond on PCIe 5, and about three on PCIe 3. */
const SYNCHRONOUS_BYTES = 32 * 2 ** 20;
const PATTERN_BYTES = 4096;

/** Whether the program can have this array's memory freed while a copy is in flight. */
function isTransferable({ reachable }: GpuDevice, { buffer }: Uint8Array): boolean {
  return !reachable.has(buffer) && Object.prototype.toString.call(buffer) === "[object ArrayBuffer]";
}

/** The array where it lies; undefined if its copy is to be staged. */
function pin(device: GpuDevice, bytes: Uint8Array): PinnedMemory | undefined {
  if (device.reachable.has(bytes.buffer)) return { address: device.addressOf(bytes), bytes, release: () => {} };
  return device.keepsRegisteredPages || !isTransferable(device, bytes)
    ? device.registrations.acquire(bytes)
    : undefined;
}

export function copyIn(stream: GpuStream, to: Address, from: Uint8Array): Awaitable<void> {
  if (from.length === 0) return;
  const pinned = pin(stream.device, from);
  if (pinned !== undefined) return stream.upload(to, stream.hold(pinned), from.length);
  const isQuick = from.length <= CHUNK_BYTES && !stream.isHostStale && stream.device.pinned.hasRoom(from.length);
  return isQuick ? stream.write(to, from) : uploadStaged(stream, to, from);
}

export function copyOut(stream: GpuStream, to: Uint8Array, from: Address): Awaitable<void> {
  if (to.length === 0) return;
  const mayBeFreed = isTransferable(stream.device, to);
  const pinned = mayBeFreed && to.length < PIN_ON_REUSE_BYTES ? undefined : pin(stream.device, to);
  if (pinned === undefined) return downloadStaged(stream, to, from);
  if (mayBeFreed) return downloadSynchronously(stream, pinned, from).finally(() => pinned.release());
  stream.download(stream.hold(pinned), from, to.length);
  stream.noteHostWrite();
}

/** Repeats a pattern of 1, 2, 4 or 8 bytes: by the driver's memset, or else by recursive doubling. */
export function fill(stream: GpuStream, to: Address, pattern: Uint8Array, bytes: number): void {
  if (bytes === 0) return;
  if (stream.memset !== undefined && pattern.every((byte, at) => byte === pattern[at % 4])) {
    stream.memset(to, pattern.subarray(0, 4), bytes);
    return;
  }
  const page = new Uint8Array(Math.min(bytes, PATTERN_BYTES));
  for (let at = 0; at < page.length; at += pattern.length) page.set(pattern, at);
  stream.write(to, page);
  for (let done = page.length; done < bytes; done *= 2) stream.copy(to + done, to, Math.min(done, bytes - done));
}

async function uploadStaged(stream: GpuStream, to: Address, from: Uint8Array): Promise<void> {
  if (stream.isHostStale || !stream.device.pinned.hasRoom(Math.min(from.length, CHUNK_BYTES))) await stream.drain();
  const sent: GpuEvent[] = [];
  try {
    for (let offset = 0; offset < from.length; offset += CHUNK_BYTES) {
      if (sent.length === 2) {
        await stream.wait(sent[0]!);
        stream.release(sent.shift()!);
        await yieldTurn();
      }
      stream.write(to + offset, from.subarray(offset, offset + CHUNK_BYTES));
      sent.push(stream.record(false));
    }
  } finally {
    for (const event of sent) stream.release(event);
  }
}

/** Settles when the bytes are in `to`, so that whatever follows in the stream sees them. */
async function downloadStaged(stream: GpuStream, to: Uint8Array, from: Address): Promise<void> {
  const asked: { readonly target: Uint8Array; readonly block: Block; arrived?: GpuEvent }[] = [];
  const ask = (offset: number): void => {
    if (offset >= to.length) return;
    const target = to.subarray(offset, offset + CHUNK_BYTES);
    const block = stream.device.pinned.take(target.length);
    asked.push({ target, block });
    stream.download(block, from + offset, target.length);
    asked.at(-1)!.arrived = stream.record(false);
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
      block.release();
      if (asked.length > 0) await yieldTurn();
    }
  } finally {
    // After a failure the GPU may still write these blocks, so the stream keeps them.
    for (const { block, arrived } of asked) {
      stream.hold(block);
      if (arrived !== undefined) stream.release(arrived);
    }
  }
}

/**
 * Only this thread can transfer the array, so the GPU may write it while the thread spins. That goes in slices, and only
 * while the GPU has no other work, since a driver may put a copy behind another stream's kernel. The rest is staged.
 */
async function downloadSynchronously(stream: GpuStream, to: PinnedMemory, from: Address): Promise<void> {
  if (stream.isBusy) await stream.drain();
  const { length } = to.bytes;
  for (let offset = 0; offset < length; offset += SYNCHRONOUS_BYTES) {
    if (offset > 0) await yieldTurn();
    if (to.bytes.length === 0) return;
    if ([...stream.device.streams].some(({ isBusy }) => isBusy)) {
      return downloadStaged(stream, to.bytes.subarray(offset), from + offset);
    }
    const bytes = to.bytes.subarray(offset, offset + SYNCHRONOUS_BYTES);
    stream.download({ ...to, address: to.address + offset, bytes }, from + offset, bytes.length);
    const arrived = stream.record(false);
    try {
      while (!stream.hasReached(arrived));
    } finally {
      stream.release(arrived);
    }
  }
}
