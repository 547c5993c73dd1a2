/** Tests on what a load is about to read. Each gives the offset of the first bad element, or -1. */
import { type Region, SAME_AS_HOST, UNSET } from "../memory/region.ts";
import type { Site } from "../site.ts";

/** The host array that part of a region is a copy of. */
export interface Mirror {
  readonly host: DataView;
  /** Where it starts in the region. */
  readonly offset: number;
  readonly bytes: number;
}

/** An element counts only if none of its bytes is set, since compilers copy a structure with its padding. */
export function findUnset(states: Uint8Array, offset: number, site: Site): number {
  const { bytes, elementBytes, unusedElements } = site;
  for (let at = offset, element = 0; at < offset + bytes; at += elementBytes, element++) {
    if (states[at] !== UNSET || (unusedElements >> element) & 1) continue;
    let unset = 1;
    while (unset < elementBytes && states[at + unset] === UNSET) unset++;
    if (unset === elementBytes) return at;
  }
  return -1;
}

/** A byte that was the same on both sides, and that the device has not written since, now differs. */
export function findStale(region: Region, mirror: Mirror, offset: number, bytes: number): number {
  const { view, states } = region;
  const { host } = mirror;
  const shift = mirror.offset;
  const end = Math.min(offset + bytes, shift + mirror.bytes);
  let at = Math.max(offset, shift);
  while (at + 4 <= end && view.getInt32(at, true) === host.getInt32(at - shift, true)) at += 4;
  for (; at < end; at++) {
    if (states![at] === SAME_AS_HOST && view.getUint8(at) !== host.getUint8(at - shift)) return at;
  }
  return -1;
}
