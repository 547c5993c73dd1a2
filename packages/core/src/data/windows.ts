/** The part of its data that a shaped array spans, as a flat array. That is what a launch takes. */
import { type DeviceArray, lengthOf, plainView, type TypedArray } from "../elements.ts";
import { type DopeVector, hasGaps, type ShapedArray } from "./shaped.ts";

type Flat = TypedArray | DeviceArray;

/** Enough for the tiles or halos that a loop goes through. */
const REMEMBERED = 16;

/** A launch is recognised by the identity of its arrays, so the same elements must give the same window. */
const recent = new WeakMap<Flat, { readonly array: ShapedArray; readonly window: Flat }[]>();

const sparse = new WeakMap<TypedArray, DopeVector>();

/** For a window of host memory with gaps, the elements that are its own. Only those may come back from a device. */
export function elementsOfWindow(window: TypedArray): DopeVector | undefined {
  return sparse.get(window);
}

function areEqual(a: readonly number[], b: readonly number[]): boolean {
  if (a.length !== b.length) return false;
  for (let at = 0; at < a.length; at++) if (a[at] !== b[at]) return false;
  return true;
}

function newWindow(array: ShapedArray): Flat {
  const { data, type, shape, stride, offset, first, end } = array;
  if (!ArrayBuffer.isView(data)) return data.subarray(first, end);
  // A detached buffer has no views, and is refused when its memory is asked for.
  if (lengthOf(data) === 0) return data;
  const window = plainView(data, type).subarray(first, end);
  if (hasGaps(array)) sparse.set(window, { shape, stride, offset: offset - first });
  return window;
}

export function windowOf(array: ShapedArray): Flat {
  const { data, shape, stride, offset } = array;
  const known = recent.get(data) ?? recent.set(data, []).get(data)!;
  for (const { array: other, window } of known) {
    if (other.offset === offset && areEqual(other.shape, shape) && areEqual(other.stride, stride)) return window;
  }
  const window = newWindow(array);
  if (known.unshift({ array, window }) > REMEMBERED) known.pop();
  return window;
}
