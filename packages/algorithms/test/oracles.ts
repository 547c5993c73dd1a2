/** Seeded inputs, and what plain JavaScript makes of them. Results are compared as bits, so -0 and each NaN count. */
import type { Device, DeviceArray, ElementType, TypedArray } from "@offload-ts/core";
import { arrayOfValues, elementBytes, fromHalfBits, isHalf, reinterpret } from "@offload-ts/core/internal";

export type Value = number | bigint;

export const TYPES = "u8 i8 u8c u16 i16 f16 bf16 u32 i32 f32 u64 i64 f64".split(" ") as ElementType[];

/** A xorshift generator of 32-bit words. */
export function wordsFrom(seed: number): () => number {
  let state = Math.imul(seed + 1, 0x9e3779b1) | 1;
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return state >>> 0;
  };
}

export function bytesOf(array: TypedArray): Uint8Array {
  return new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
}

/** Bytes that make zeros, infinities, NaNs, subnormal numbers and the ends of each range, and many ties. */
const EDGES = [0, 0, 0, 1, 0x7c, 0x7f, 0x80, 0x80, 0xf0, 0xfc, 0xff];

/** Half of the elements are any bits, and the others are made of `EDGES`. */
export function anyBits(type: ElementType, length: number, seed: number): TypedArray {
  const next = wordsFrom(seed);
  const size = elementBytes(type);
  const bytes = new Uint8Array(length * size);
  for (let at = 0; at < length; at++) {
    const isEdge = next() % 2 === 0;
    const isRound = isEdge && next() % 2 === 0;
    for (let byte = isRound ? Math.max(size - 2, 0) : 0; byte < size; byte++) {
      bytes[at * size + byte] = isEdge ? EDGES[next() % EDGES.length]! : next() >>> 24;
    }
  }
  return reinterpret(bytes, type) as TypedArray;
}

export function valuesOf(type: ElementType, array: TypedArray): Value[] {
  return Array.from(array as ArrayLike<Value>, (each) => (isHalf(type) ? fromHalfBits(type, each as number) : each));
}

/** The order of `TypedArray.prototype.sort`. */
function compare(a: Value, b: Value): number {
  if (Number.isNaN(a) || Number.isNaN(b)) return Number(Number.isNaN(a)) - Number(Number.isNaN(b));
  return a < b ? -1 : a > b ? 1 : Number(Object.is(b, -0)) - Number(Object.is(a, -0));
}

/** The indices in the order of a stable sort. */
export function orderOf(type: ElementType, array: TypedArray, descending: boolean): number[] {
  const values = valuesOf(type, array);
  return values.map((_, at) => at).sort((a, b) => (descending ? -1 : 1) * compare(values[a]!, values[b]!));
}

/** The elements at those indices, bit for bit. */
export function pick(type: ElementType, array: TypedArray, indices: readonly number[]): TypedArray {
  const bits = `u${8 * elementBytes(type)}` as ElementType;
  const all = reinterpret(array, bits) as TypedArray;
  return arrayOfValues(
    bits,
    indices.map((at) => all[at]!),
  );
}

export function upload(device: Device, type: ElementType, array: TypedArray): DeviceArray {
  return reinterpret(device.from(array), type) as DeviceArray;
}

/** Throws at the first byte that differs. */
export function expectBits(actual: TypedArray, expected: TypedArray, what: string): void {
  const [found, wanted] = [bytesOf(actual), bytesOf(expected)];
  if (found.length !== wanted.length) throw new Error(`${what}: ${actual.length} elements, not ${expected.length}`);
  if (Buffer.compare(found, wanted) === 0) return;
  const at = Math.floor(found.findIndex((byte, place) => byte !== wanted[place]) / actual.BYTES_PER_ELEMENT);
  throw new Error(`${what}: element ${at} of ${actual.length} is ${actual[at]}, not ${expected[at]}`);
}
