/** Decides which binding each array of a launch is found in. */
import { OffloadError, type Span } from "@offload-ts/core/plugin";
import { BINDING_ALIGNMENT, roundDown, roundUp } from "../flags.ts";

/** Arrays are copied in whole vectors, so that they keep their alignment. */
const VECTOR_BYTES = 16;

export interface Sized {
  readonly bytes: number;
}

/** The part of a buffer that holds some of a launch's arrays. */
export interface Stretch<Memory> extends Span<Memory> {
  /** Positions in the launch's list of arrays. */
  readonly arrays: readonly number[];
}

export interface Arrangement<Memory> {
  /** The first bindings: each a buffer, or a window on one that is too large to bind whole. */
  readonly direct: readonly Stretch<Memory>[];
  /** What has no binding of its own is copied to `at` in a scratch buffer, which is the last binding. */
  readonly gathered: readonly (Stretch<Memory> & { readonly at: number })[];
  readonly scratchBytes: number;
  /** For each array: its binding, and the bytes before it there. */
  readonly buffers: readonly number[];
  readonly offsets: readonly number[];
}

export interface Room {
  readonly bindings: number;
  readonly bindingBytes: number;
}

function stretchesOf<Memory>(spans: readonly Span<Memory>[]): Stretch<Memory>[] {
  return [...new Set(spans.map(({ memory }) => memory))].map((memory) => {
    const arrays = spans.flatMap((span, position) => (span.memory === memory ? [position] : []));
    const start = roundDown(Math.min(...arrays.map((at) => spans[at]!.offset)), VECTOR_BYTES);
    const end = roundUp(Math.max(...arrays.map((at) => spans[at]!.offset + spans[at]!.bytes)), VECTOR_BYTES);
    return { memory, offset: start, bytes: end - start, arrays };
  });
}

/** Each buffer is bound once. Throws `UNSUPPORTED` where a binding would be too long. */
export function arrange<Memory extends Sized>(spans: readonly Span<Memory>[], room: Room): Arrangement<Memory> {
  const stretches = stretchesOf(spans);
  const excess = stretches.length > room.bindings ? stretches.length - room.bindings + 1 : 0;
  const smallest = new Set(stretches.toSorted((a, b) => a.bytes - b.bytes).slice(0, excess));

  const direct = stretches
    .filter((stretch) => !smallest.has(stretch))
    .map(({ memory, offset, bytes, arrays }) => {
      // A whole buffer's bind group serves every subarray of it.
      if (memory.bytes <= room.bindingBytes) return { memory, offset: 0, bytes: memory.bytes, arrays };
      const start = roundDown(offset, BINDING_ALIGNMENT);
      checkLength("its arrays in one buffer span", offset + bytes - start, room);
      return { memory, offset: start, bytes: offset + bytes - start, arrays };
    });
  let scratchBytes = 0;
  const gathered = [...smallest].map((stretch) => {
    scratchBytes += stretch.bytes;
    return { ...stretch, at: scratchBytes - stretch.bytes };
  });
  checkLength(
    `it has ${stretches.length} buffers for ${room.bindings} bindings, so the last holds`,
    scratchBytes,
    room,
  );

  const buffers = spans.map(() => direct.length);
  const offsets = spans.map(({ offset }) => offset);
  for (const [binding, { arrays, offset }] of direct.entries()) {
    for (const array of arrays) [buffers[array], offsets[array]] = [binding, offsets[array]! - offset];
  }
  for (const { arrays, offset, at } of gathered) for (const array of arrays) offsets[array]! += at - offset;
  return { direct, gathered, scratchBytes, buffers, offsets };
}

function checkLength(what: string, bytes: number, { bindingBytes }: Room): void {
  if (bytes <= bindingBytes) return;
  const message = `${what} ${bytes} bytes, and the device's limit for a binding is ${bindingBytes}. Launch it on subarrays`;
  throw new OffloadError("UNSUPPORTED", message);
}
