/** `D = A B + C` on a warp's fragments, with the arithmetic of Hopper's tensor cores. */
import * as float from "@offload-ts/sim/float";
import { type ElementName, FRAGMENTS, type Fragment } from "./fragments.ts";
import type { Thread } from "./thread.ts";

/** A thread passes its registers of A, B and C in slots of this size, and gets those of D in the first. */
export const FRAGMENT_BYTES = 32;

export const ROUNDINGS = ["nearest", "zero", "down", "up"] as const;

/** The bits that an aligned term keeps below the largest exponent. */
const FRACTION_BITS = 25;

const READERS: Readonly<Record<ElementName, (view: DataView, at: number) => number>> = {
  f16: (view, at) => float.f16FromBits(view.getUint16(at, true)),
  bf16: (view, at) => float.bf16FromBits(view.getUint16(at, true)),
  tf32: (view, at) => float.f32FromBits(view.getInt32(at, true) & ~0x1fff),
  f32: (view, at) => view.getFloat32(at, true),
  f64: (view, at) => view.getFloat64(at, true),
  s8: (view, at) => view.getInt8(at),
  u8: (view, at) => view.getUint8(at),
  s32: (view, at) => view.getInt32(at, true),
};

function write(view: DataView, at: number, type: ElementName, value: number): void {
  if (type === "f16") view.setUint16(at, float.f16Bits(value), true);
  else if (type === "f64") view.setFloat64(at, value, true);
  else if (type === "s32") view.setInt32(at, value, true);
  else view.setInt32(at, Number.isNaN(value) ? 0x7fffffff : float.f32Bits(value), true);
}

/** A subnormal number counts as having the smallest normal exponent. */
function exponentIn(type: ElementName, value: number): number {
  const { minExponent } = type === "f16" ? float.F16 : float.F32;
  return value === 0 ? -Infinity : Math.max(float.exponentOf(value), minExponent);
}

interface Types {
  readonly factors: ElementName;
  readonly addend: ElementName;
  readonly result: ElementName;
}

/**
 * A fused dot product, which is no chain of IEEE operations. The exact products and the addend are aligned to the largest
 * of their exponents and truncated, then summed exactly. An `f32` result is truncated too, and an `f16` rounded.
 */
export function fusedDot(a: ArrayLike<number>, b: ArrayLike<number>, c: number, types: Types): number {
  let [plain, top] = [c, exponentIn(types.addend, c)];
  for (let k = 0; k < a.length; k++) {
    plain += a[k]! * b[k]!;
    top = Math.max(top, exponentIn(types.factors, a[k]!) + exponentIn(types.factors, b[k]!));
  }
  if (!Number.isFinite(plain)) return plain;
  if (top === -Infinity) return 0;
  const unit = float.powerOfTwo(top - FRACTION_BITS);
  let units = Math.trunc(c / unit);
  for (let k = 0; k < a.length; k++) units += Math.trunc((a[k]! * b[k]!) / unit);
  const sum = units * unit + 0;
  if (types.result === "f16") return float.narrow(sum, float.F16, "nearest");
  return Math.abs(sum) >= float.powerOfTwo(128) ? sum * Infinity : float.narrow(sum, float.F32, "zero");
}

/** `mode` says that integers saturate, or is the position of an `f64`'s rounding. */
function dot(a: Float64Array, b: Float64Array, c: number, types: Types, mode: number): number {
  if (types.result === "f64")
    return a.reduce((sum, x, k) => float.fused(x, b[k]!, sum, float.F64, ROUNDINGS[mode]!), c);
  if (types.factors === "tf32") {
    // It takes two steps, of four products each.
    return fusedDot(a.subarray(4), b.subarray(4), fusedDot(a.subarray(0, 4), b.subarray(0, 4), c, types), types);
  }
  if (types.result !== "s32") return fusedDot(a, b, c, types);
  const exact = a.reduce((sum, x, k) => sum + x * b[k]!, c);
  return mode === 0 ? exact : Math.min(Math.max(exact, -(2 ** 31)), 2 ** 31 - 1);
}

function gather(members: readonly Thread[], fragment: Fragment, slot: number, isRowMajor: boolean): Float64Array {
  const { rows, columns, count, elementBytes, type } = fragment;
  const matrix = new Float64Array(rows * columns);
  for (const { lane, fragments } of members) {
    // Of an element's copies, the first counts.
    for (let position = count - 1; position >= 0; position--) {
      const index = fragment.indexOf(lane, position, isRowMajor, isRowMajor ? columns : rows);
      matrix[index] = READERS[type](fragments, slot * FRAGMENT_BYTES + position * elementBytes);
    }
  }
  return matrix;
}

/** The threads' input `a` has a byte for the position in `FRAGMENTS` of each of A, B, C and D; and `b` has the mode. */
export function multiplyFragments(members: readonly Thread[]): void {
  const { a: chosen, b: mode } = members[0]!;
  const fragmentAt = (byte: number): Fragment => FRAGMENTS[(chosen >> (8 * byte)) & 0xff]!;
  const [a, b, c, d] = [fragmentAt(0), fragmentAt(1), fragmentAt(2), fragmentAt(3)];
  const [left, right, addend] = [
    gather(members, a, 0, true),
    gather(members, b, 1, false),
    gather(members, c, 2, true),
  ];
  const types = { factors: a.type, addend: c.type, result: d.type };
  const line = (matrix: Float64Array, at: number): Float64Array =>
    matrix.subarray(at * a.columns, (at + 1) * a.columns);
  for (const { lane, fragments } of members) {
    for (let position = 0; position < d.count; position++) {
      const index = d.indexOf(lane, position, true, d.columns);
      const [row, column] = [line(left, Math.floor(index / d.columns)), line(right, index % d.columns)];
      write(fragments, position * d.elementBytes, d.type, dot(row, column, addend[index]!, types, mode));
    }
  }
}
