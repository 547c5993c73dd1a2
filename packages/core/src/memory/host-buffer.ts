import { lengthOf, type TypedArray } from "../elements.ts";
import { OffloadError } from "../errors.ts";
import { type ByteRange, contains } from "../range-set.ts";
import { Tracked } from "../scheduler/operation.ts";
import type { Home, Storage } from "./storage.ts";

/** The part of a buffer that `allocShared` made for a device that uses it in place. */
export interface SharedRegion extends ByteRange {
  readonly device: Home;
  /** How kernels reach managed memory; undefined for ordinary memory. */
  readonly storage: Storage | undefined;
}

/** What core knows of one `ArrayBuffer`. */
export class HostBuffer extends Tracked {
  readonly buffer: ArrayBufferLike;
  shared: SharedRegion | undefined;

  constructor(buffer: ArrayBufferLike) {
    super();
    this.buffer = buffer;
  }

  /** Defined where the device needs no copy of this range, whatever its mode does with ordinary arrays. */
  sharedWith(device: Home, range: ByteRange): SharedRegion | undefined {
    const { shared } = this;
    return shared?.device === device && contains(shared, range) ? shared : undefined;
  }

  /** The program can transfer a buffer at any time, so work checks before and after it uses one. */
  checkAttached(end: number): void {
    if (this.buffer.byteLength >= end) return;
    throw new OffloadError(
      "ARGUMENT",
      "An array's buffer was detached while an operation had it. Transfer a buffer only after its promise settles.",
    );
  }

  bytes(start: number, end: number): Uint8Array {
    this.checkAttached(end);
    return new Uint8Array(this.buffer, start, end - start);
  }
}

/** Bytes of a host buffer. */
export interface HostRange extends ByteRange {
  readonly owner: HostBuffer;
}

const known = new WeakMap<ArrayBufferLike, HostBuffer>();

/** Undefined for a buffer that is detached or can change its size. */
export function hostBufferOf(array: TypedArray): HostBuffer | undefined {
  const { buffer } = array;
  if (lengthOf(array) === 0 && isDetached(buffer)) return undefined;
  let record = known.get(buffer);
  if (record === undefined) {
    if (isResizable(buffer)) return undefined;
    record = new HostBuffer(buffer);
    known.set(buffer, record);
  }
  return record;
}

/** The record of a buffer that has been detached since it was last used. */
export function detachedBufferOf({ buffer }: TypedArray): HostBuffer | undefined {
  return isDetached(buffer) ? known.get(buffer) : undefined;
}

/** The error for an array that {@link hostBufferOf} refused. */
export function unusableBuffer(what: string, array: TypedArray): OffloadError {
  const problem = isDetached(array.buffer)
    ? "has a detached buffer: it was transferred, and its contents are gone"
    : "has a resizable buffer, which could change under the device. Pass a copy of fixed size, from slice()";
  return new OffloadError("ARGUMENT", `${what} ${problem}.`);
}

function isResizable(buffer: ArrayBufferLike): boolean {
  const { resizable, growable } = buffer as { resizable?: boolean; growable?: boolean };
  return resizable === true || growable === true;
}

/** Node 20 has no `detached`, but no view can be made of such a buffer. */
function isDetached(buffer: ArrayBufferLike): boolean {
  try {
    new Uint8Array(buffer, 0, 0);
    return false;
  } catch {
    return true;
  }
}

/** Sorts the ranges of one call into groups that overlap, directly or through others. */
export function overlapGroups<Owner, T extends ByteRange & { readonly owner: Owner }>(
  ranges: readonly T[],
): RangeGroup<T>[] {
  const byOwner = new Map<Owner, T[]>();
  for (const range of ranges) {
    if (!byOwner.get(range.owner)?.push(range)) byOwner.set(range.owner, [range]);
  }
  const groups: RangeGroup<T>[] = [];
  for (const members of byOwner.values()) {
    let group: RangeGroup<T> | undefined;
    for (const range of members.sort((a, b) => a.start - b.start)) {
      if (group === undefined || range.start >= group.end) {
        group = { owner: range.owner, start: range.start, end: range.end, members: [range] };
        groups.push(group);
      } else {
        group.end = Math.max(group.end, range.end);
        group.members.push(range);
      }
    }
  }
  return groups;
}

export interface RangeGroup<T extends { readonly owner: unknown }> {
  readonly owner: T["owner"];
  readonly start: number;
  end: number;
  readonly members: T[];
}
