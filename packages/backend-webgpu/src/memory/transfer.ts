import type { Awaitable, Span } from "@offload-ts/core/plugin";
import { MAPS_IN_PLACE } from "#platform";
import { MAP_MODE, roundDown, roundUp } from "../constants.ts";
import type { ErrorScope } from "../device.ts";
import type { Stream } from "../stream.ts";
import type { Memory } from "./memory.ts";
import { copyByShader, fillByShader, SHADER_BYTES } from "./shaders.ts";

/** A long copy to or from the host goes in chunks, so that it needs little staging memory and overlaps with itself. */
const CHUNK_BYTES = 4 * 2 ** 20;
const CHUNKS_IN_FLIGHT = 4;

function part({ memory, offset }: Span<Memory>, start: number, end: number): Span<Memory> {
  return { memory, offset: offset + start, bytes: end - start };
}

function* chunks(bytes: number, most: number): Generator<[start: number, end: number]> {
  for (let start = 0; start < bytes; start += most) yield [start, Math.min(bytes, start + most)];
}

/** The whole words that hold a span. */
function wordsAround({ memory, offset, bytes }: Span<Memory>): Span<Memory> {
  const first = roundDown(offset, 4);
  return { memory, offset: first, bytes: roundUp(offset + bytes, 4) - first };
}

function isWholeWords({ offset, bytes }: Span<Memory>): boolean {
  return offset % 4 === 0 && bytes % 4 === 0;
}

async function inChunks(
  stream: Stream,
  bytes: number,
  move: (start: number, end: number, turn: number) => Awaitable<void>,
): Promise<void> {
  const events: ErrorScope[] = [];
  const oldest = async (): Promise<void> => {
    const error = await events.shift();
    if (error !== undefined) throw error;
  };
  try {
    for (const [start, end] of chunks(bytes, CHUNK_BYTES)) {
      if (events.length === CHUNKS_IN_FLIGHT) await oldest();
      await move(start, end, (start / CHUNK_BYTES) % CHUNKS_IN_FLIGHT);
      events.push(stream.record());
    }
    while (events.length > 0) await oldest();
  } finally {
    await Promise.all(events);
  }
}

/** Writes the odd bytes at both ends, and returns the whole words between them, which are left to write. */
function writeEdges(stream: Stream, to: Span<Memory>, from: Uint8Array): [to: Span<Memory>, from: Uint8Array] {
  const start = Math.min(roundUp(to.offset, 4) - to.offset, to.bytes);
  const end = start + roundDown(to.bytes - start, 4);
  if (start > 0) fillByShader(stream, part(to, 0, start), from.subarray(0, start));
  if (end < to.bytes) fillByShader(stream, part(to, end, to.bytes), from.subarray(end));
  return [part(to, start, end), from.subarray(start, end)];
}

function write(stream: Stream, to: Span<Memory>, from: Uint8Array): void {
  if (to.bytes === 0) return;
  // A write goes straight to the queue, ahead of what is only encoded.
  stream.submit();
  const buffer = to.memory.buffer(stream);
  // Dawn for Node crashes on a SharedArrayBuffer.
  const data = from.buffer instanceof ArrayBuffer ? from : new Uint8Array(from);
  stream.watch("Uploading", ({ queue }) => queue.writeBuffer(buffer, to.offset, data));
}

async function writeByMapping(stream: Stream, to: Span<Memory>, from: Uint8Array): Promise<void> {
  const { device } = stream;
  const ring = Array.from({ length: CHUNKS_IN_FLIGHT }, () => device.uploads.take(device, CHUNK_BYTES));
  try {
    await inChunks(stream, to.bytes, async (start, end, turn) => {
      const buffer = ring[turn]!.buffer(stream);
      try {
        await stream.watch("Uploading", () => device.map(buffer, MAP_MODE.WRITE));
      } catch (cause) {
        throw (await stream.record()) ?? (await device.explain("Uploading", cause));
      }
      new Uint8Array(buffer.getMappedRange()).set(from.subarray(start, end));
      buffer.unmap();
      stream.copy(to.memory, to.offset + start, ring[turn]!, 0, end - start);
    });
  } catch (error) {
    for (const staging of ring) staging.free();
    throw error;
  }
  for (const staging of ring) device.uploads.give(staging);
}

function read(stream: Stream, to: Uint8Array, from: Span<Memory>): void {
  const { memory, offset, bytes } = wordsAround(from);
  stream.read(memory, offset, bytes, (data) => to.set(new Uint8Array(data, from.offset - offset, from.bytes)));
}

export function copyIn(stream: Stream, whole: Span<Memory>, bytes: Uint8Array): Promise<void> | void {
  const [to, from] = writeEdges(stream, whole, bytes);
  if (to.bytes <= CHUNK_BYTES) return write(stream, to, from);
  if (MAPS_IN_PLACE) return writeByMapping(stream, to, from);
  return inChunks(stream, to.bytes, (start, end) => write(stream, part(to, start, end), from.subarray(start, end)));
}

export function copyOut(stream: Stream, to: Uint8Array, from: Span<Memory>): Promise<void> | void {
  if (from.bytes <= CHUNK_BYTES) return read(stream, to, from);
  return inChunks(stream, from.bytes, (start, end) => read(stream, to.subarray(start, end), part(from, start, end)));
}

export function copyWithin(stream: Stream, to: Span<Memory>, from: Span<Memory>): void {
  const isPlain = isWholeWords(to) && isWholeWords(from);
  if (isPlain && to.memory !== from.memory) {
    stream.copy(to.memory, to.offset, from.memory, from.offset, to.bytes);
    return;
  }
  for (const [start, end] of chunks(to.bytes, SHADER_BYTES)) {
    const target = part(to, start, end);
    let source = part(from, start, end);
    if (to.memory === from.memory) {
      // One command cannot both read and write a buffer.
      const { offset, bytes } = wordsAround(source);
      const scratch = stream.scratch(bytes);
      stream.copy(scratch, 0, from.memory, offset, bytes);
      source = { memory: scratch, offset: source.offset - offset, bytes: source.bytes };
    }
    if (isPlain) copyWithin(stream, target, source);
    else copyByShader(stream, target, source);
  }
}

export function fill(stream: Stream, to: Span<Memory>, pattern: Uint8Array): void {
  if (isWholeWords(to) && pattern.every((byte) => byte === 0)) {
    stream.encoder().clearBuffer(to.memory.buffer(stream), to.offset, to.bytes);
    return;
  }
  for (const [start, end] of chunks(to.bytes, SHADER_BYTES)) fillByShader(stream, part(to, start, end), pattern);
}
