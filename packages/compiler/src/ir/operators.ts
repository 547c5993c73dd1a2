/** What each operator means. The interpreter and the constant folder both use it. */
import type { Operator, Type } from "./types.ts";

/** An `i64` is a bigint, a `bool` is 0 or 1, and the rest are numbers. */
export type Scalar = number | bigint;

/** Unary and binary operators ignore their later operands. */
type Evaluator<T = Scalar> = (a: T, b: T, c: T) => Scalar;

export function isReal(type: Type): boolean {
  return type === "f32" || type === "f64";
}

export function isComparison(op: Operator): boolean {
  return op === "eq" || op === "ne" || op === "lt" || op === "le";
}

/** Rounds to a whole number, ties to even. */
export function roundToEven(x: number): number {
  const up = Math.round(x);
  return up - x === 0.5 && up % 2 !== 0 ? up - 1 : up;
}

const ON_NUMBERS: Partial<Record<Operator, Evaluator<number>>> = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  div: (a, b) => a / b,
  rem: (a, b) => a % b,
  neg: (a) => -a,
  abs: (a) => Math.abs(a),
  min: (a, b) => Math.min(a, b),
  max: (a, b) => Math.max(a, b),
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
  not: (a) => ~a,
  shl: (a, b) => a << b,
  shr: (a, b) => Math.floor(a / 2 ** (b & 31)),
  clz: (a) => Math.clz32(a),
  mulHigh: (a, b) => Number((BigInt(a) * BigInt(b)) >> 32n),
  sqrt: (a) => Math.sqrt(a),
  floor: (a) => Math.floor(a),
  ceil: (a) => Math.ceil(a),
  trunc: (a) => Math.trunc(a),
  nearest: roundToEven,
  fence: (a) => a,
  toInt32: (a) => a,
};

const ON_BIGINTS: Partial<Record<Operator, Evaluator<bigint>>> = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  div: (a, b) => (b === 0n ? 0n : a / b),
  rem: (a, b) => (b === 0n ? 0n : a % b),
  neg: (a) => -a,
  abs: (a) => (a < 0n ? -a : a),
  min: (a, b) => (a - b < 0n ? a : b),
  max: (a, b) => (a - b > 0n ? a : b),
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
  not: (a) => ~a,
  shl: (a, b) => a << (b & 63n),
  shr: (a, b) => a >> (b & 63n),
};

const ON_ANY: Partial<Record<Operator, Evaluator>> = {
  eq: (a, b) => Number(a === b),
  ne: (a, b) => Number(a !== b),
  lt: (a, b) => Number(a < b),
  le: (a, b) => Number(a <= b),
  select: (condition, yes, no) => (condition ? yes : no),
};

/** Brings an exact result into its type. */
const FIT: Record<Type, (value: Scalar) => Scalar> = {
  bool: (value) => (value as number) & 1,
  i32: (value) => (value as number) | 0,
  u32: (value) => (value as number) >>> 0,
  i64: (value) => BigInt.asIntN(64, value as bigint),
  f32: (value) => Math.fround(value as number),
  f64: (value) => value,
};

const scratch = new ArrayBuffer(8);
const VIEWS: Partial<Record<Type, Record<number, Scalar>>> = {
  i32: new Int32Array(scratch),
  u32: new Uint32Array(scratch),
  i64: new BigInt64Array(scratch),
  f32: new Float32Array(scratch),
  f64: new Float64Array(scratch),
};

function bitcast(from: Type, to: Type): Evaluator {
  const [source, target] = [VIEWS[from]!, VIEWS[to]!];
  return (a) => {
    source[0] = a;
    return target[0]!;
  };
}

/** Going through a double would round twice, so the bits that a double drops are kept as one sticky bit. */
function bigintToF32(value: bigint): number {
  const magnitude = value < 0n ? -value : value;
  const kept = magnitude >> 53n && magnitude & 0x7ffn ? (magnitude & ~0x7ffn) | 0x800n : magnitude;
  return Math.fround(Number(value < 0n ? -kept : kept));
}

function convert(from: Type, to: Type): Evaluator {
  const fit = FIT[to];
  if (from === to) return (a) => a;
  if (to === "i64") return (a) => (Number.isFinite(a) ? fit(BigInt(Math.trunc(a as number))) : 0n);
  if (from !== "i64") return fit;
  if (to === "f32") return (a) => bigintToF32(a as bigint);
  return to === "f64" ? (a) => Number(a) : (a) => fit(Number(BigInt.asIntN(32, a as bigint)));
}

/** The function for an operator, given the types of its first operand and of its result. */
export function evaluator(op: Operator, from: Type, to: Type): Evaluator {
  if (op === "convert") return convert(from, to);
  if (op === "bitcast") return bitcast(from, to);
  const fit = FIT[to];
  if (op === "mulAdd") return (a, b, c) => fit((fit((a as number) * (b as number)) as number) + (c as number));
  if (op === "mul" && (to === "i32" || to === "u32")) return (a, b) => fit(Math.imul(a as number, b as number));
  const untyped = ON_ANY[op];
  if (untyped) return untyped;
  const exact = (to === "i64" ? ON_BIGINTS : ON_NUMBERS)[op] as Evaluator | undefined;
  if (!exact) throw new TypeError(`The IR has no ${op} on ${to}`);
  return (a, b, c) => fit(exact(a, b, c));
}
