/** Decides which binding each array of a launch is found in. */
import { OffloadError, type Span } from "@offload-ts/core/plugin";
import { BINDING_ALIGNMENT, roundDown, roundUp } from "../constants.ts";

/** Arrays are copied in whole vectors, so that they keep their alignment. */
const VECTOR_BYTES = 16;

export interface Sized {
  readonly bytes: number;
}

/** The part of a buffer that holds some of a launch's arrays. */
export interface BufferRange<Memory> extends Span<Memory> {
  /** Positions in the launch's list of arrays. */
  readonly arrays: readonly number[];
}

export interface Arrangement<Memory> {
  /** The first bindings: each a buffer, or a window on one that is too large to bind whole. */
  readonly direct: readonly BufferRange<Memory>[];
  /** What has no binding of its own is copied to `at` in a scratch buffer, which is the last binding. */
  readonly gathered: readonly (BufferRange<Memory> & { readonly at: number })[];
  readonly scratchBytes: number;
  /** For each array: its binding, and the bytes before it there. */
  readonly buffers: readonly number[];
  readonly offsets: readonly number[];
}

export interface BindingLimits {
  readonly bindings: number;
  readonly bindingBytes: number;
}

function rangesOf<Memory>(spans: readonly Span<Memory>[]): BufferRange<Memory>[] {
  return [...new Set(spans.map(({ memory }) => memory))].map((memory) => {
    const arrays = spans.flatMap((span, position) => (span.memory === memory ? [position] : []));
    const start = roundDown(Math.min(...arrays.map((at) => spans[at]!.offset)), VECTOR_BYTES);
    const end = roundUp(Math.max(...arrays.map((at) => spans[at]!.offset + spans[at]!.bytes)), VECTOR_BYTES);
    return { memory, offset: start, bytes: end - start, arrays };
  });
}

/** Each buffer is bound once. Throws `UNSUPPORTED` where a binding would be too long. */
export function arrange<Memory extends Sized>(
  spans: readonly Span<Memory>[],
  limits: BindingLimits,
): Arrangement<Memory> {
  const ranges = rangesOf(spans);
  const excess = ranges.length > limits.bindings ? ranges.length - limits.bindings + 1 : 0;
  const smallest = new Set(ranges.toSorted((a, b) => a.bytes - b.bytes).slice(0, excess));

  const direct = ranges
    .filter((range) => !smallest.has(range))
    .map(({ memory, offset, bytes, arrays }) => {
      // A whole buffer's bind group serves every subarray of it.
      if (memory.bytes <= limits.bindingBytes) return { memory, offset: 0, bytes: memory.bytes, arrays };
      const start = roundDown(offset, BINDING_ALIGNMENT);
      checkLength("its arrays in one buffer span", offset + bytes - start, limits);
      return { memory, offset: start, bytes: offset + bytes - start, arrays };
    });
  let scratchBytes = 0;
  const gathered = [...smallest].map((range) => {
    scratchBytes += range.bytes;
    return { ...range, at: scratchBytes - range.bytes };
  });
  checkLength(
    `it has ${ranges.length} buffers for ${limits.bindings} bindings, so the last holds`,
    scratchBytes,
    limits,
  );

  const buffers = spans.map(() => direct.length);
  const offsets = spans.map(({ offset }) => offset);
  for (const [binding, { arrays, offset }] of direct.entries()) {
    for (const array of arrays) [buffers[array], offsets[array]] = [binding, offsets[array]! - offset];
  }
  for (const { arrays, offset, at } of gathered) for (const array of arrays) offsets[array]! += at - offset;
  return { direct, gathered, scratchBytes, buffers, offsets };
}

function checkLength(what: string, bytes: number, { bindingBytes }: BindingLimits): void {
  if (bytes <= bindingBytes) return;
  const message = `${what} ${bytes} bytes, and the device's limit for a binding is ${bindingBytes}. Launch it on subarrays`;
  throw new OffloadError("UNSUPPORTED", message);
}
