/** What each operator takes and means. The verifier, the folder and the interpreter all read this table. */
import { fromHalfBits, toHalfBits } from "@offload-ts/core/internal";
import { isInteger, isReal, machineType, TYPES } from "./scalar-types.ts";
import type { Operator, Type } from "./types.ts";

/** An integer of 64 bits is a bigint, a `bool` is 0 or 1, and the rest are numbers. */
export type Scalar = number | bigint;

/** Unary and binary operators ignore their later operands. */
type Evaluator<T = Scalar> = (a: T, b: T, c: T) => Scalar;

/** Whether these are the types of an operator's operands and result. */
type Signature = (operands: readonly Type[], result: Type) => boolean;

interface OperatorRow {
  readonly signature: Signature;
  readonly commutative?: true;
  /** It takes many cycles, so it is neither speculated nor recomputed. */
  readonly slow?: true;
  /** The exact result, before it is fitted to its type; and the same for `i64`, where that needs other code. */
  readonly exact?: Evaluator<number>;
  readonly wide?: Evaluator<bigint>;
}

const isNumber = (type: Type): boolean => type !== "bool";
const isBits = (type: Type): boolean => !isReal(type);

/** Operands and result have one type. */
function closed(arity: number, allows: (type: Type) => boolean): Signature {
  return (operands, result) => operands.length === arity && allows(result) && operands.every((each) => each === result);
}

const comparison: Signature = ([a, b], result) => a === b && isNumber(a!) && result === "bool";

const narrowing: Signature = ([from], to) => from === "f32" && to === "i32";
const widening: Signature = ([from], to) => from === "i32" && to === "f32";

function roundToOdd(x: number): number {
  const nearest = Float32Array.of(x);
  const bits = new Int32Array(nearest.buffer);
  if (Math.abs(nearest[0]! - x) > 0) bits[0] = (bits[0]! - Number(Math.abs(nearest[0]!) > Math.abs(x))) | 1;
  return nearest[0]!;
}

/** Rounds to a whole number, ties to even. */
export function roundToEven(x: number): number {
  const up = Math.round(x);
  return up - x === 0.5 && up % 2 !== 0 ? up - 1 : up;
}

export const OPERATORS: Readonly<Record<Operator, OperatorRow>> = {
  add: { signature: closed(2, isNumber), commutative: true, exact: (a, b) => a + b },
  sub: { signature: closed(2, isNumber), exact: (a, b) => a - b },
  mul: { signature: closed(2, isNumber), commutative: true, exact: (a, b) => a * b },
  div: { signature: closed(2, isNumber), slow: true, exact: (a, b) => a / b, wide: (a, b) => (b ? a / b : 0n) },
  rem: { signature: closed(2, isInteger), slow: true, exact: (a, b) => a % b, wide: (a, b) => (b ? a % b : 0n) },
  neg: { signature: closed(1, isNumber), exact: (a) => -a },
  abs: { signature: closed(1, isNumber), exact: (a) => Math.abs(a), wide: (a) => (a < 0n ? -a : a) },
  min: {
    signature: closed(2, isNumber),
    commutative: true,
    exact: (a, b) => Math.min(a, b),
    wide: (a, b) => (a - b < 0n ? a : b),
  },
  max: {
    signature: closed(2, isNumber),
    commutative: true,
    exact: (a, b) => Math.max(a, b),
    wide: (a, b) => (a - b > 0n ? a : b),
  },
  and: { signature: closed(2, isBits), commutative: true, exact: (a, b) => a & b },
  or: { signature: closed(2, isBits), commutative: true, exact: (a, b) => a | b },
  xor: { signature: closed(2, isBits), commutative: true, exact: (a, b) => a ^ b },
  not: { signature: closed(1, isBits), exact: (a) => ~a },
  shl: { signature: closed(2, isInteger), exact: (a, b) => a << b, wide: (a, b) => a << (b & 63n) },
  shr: {
    signature: closed(2, isInteger),
    exact: (a, b) => Math.floor(a / 2 ** (b & 31)),
    wide: (a, b) => a >> (b & 63n),
  },
  clz: { signature: closed(1, isInteger), exact: (a) => Math.clz32(a) },
  mulHigh: {
    signature: closed(2, isInteger),
    exact: (a, b) => Number((BigInt(a) * BigInt(b)) >> 32n),
    wide: (a, b) => (a * b) >> 64n,
  },
  eq: { signature: comparison, commutative: true, exact: (a, b) => Number(a === b) },
  ne: { signature: comparison, commutative: true, exact: (a, b) => Number(a !== b) },
  lt: { signature: comparison, exact: (a, b) => Number(a < b) },
  le: { signature: comparison, exact: (a, b) => Number(a <= b) },
  select: {
    signature: ([condition, yes, no], result) => condition === "bool" && yes === result && no === result,
    exact: (condition, yes, no) => (condition ? yes : no),
  },
  convert: { signature: ([from], to) => isNumber(from!) && isNumber(to) },
  toInt32: { signature: ([from], to) => isReal(from!) && to === "i32", exact: (a) => a },
  toOddF32: { signature: ([from], to) => isReal(from!) && to === "f32", exact: roundToOdd },
  toF16: { signature: narrowing, exact: (a) => toHalfBits("f16", a) },
  toBF16: { signature: narrowing, exact: (a) => toHalfBits("bf16", a) },
  fromF16: { signature: widening, exact: (a) => fromHalfBits("f16", a) },
  fromBF16: { signature: widening, exact: (a) => fromHalfBits("bf16", a) },
  bitcast: { signature: ([from], to) => isReal(from!) !== isReal(to) && TYPES[from!].bits === TYPES[to].bits },
  sqrt: { signature: closed(1, isReal), slow: true, exact: (a) => Math.sqrt(a) },
  floor: { signature: closed(1, isReal), exact: (a) => Math.floor(a) },
  ceil: { signature: closed(1, isReal), exact: (a) => Math.ceil(a) },
  trunc: { signature: closed(1, isReal), exact: (a) => Math.trunc(a) },
  nearest: { signature: closed(1, isReal), exact: roundToEven },
  fence: { signature: closed(1, isNumber), exact: (a) => a },
  mulAdd: { signature: closed(3, isReal) },
};

export function isComparison(op: Operator): boolean {
  return OPERATORS[op].signature === comparison;
}

/** Brings an exact result into its type. */
const FIT: Partial<Record<Type, (value: Scalar) => Scalar>> = {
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
  const fit = FIT[to]!;
  if (from === to) return (a) => a;
  if (to === "i64") return (a) => (Number.isFinite(a) ? fit(BigInt(Math.trunc(a as number))) : 0n);
  if (from !== "i64") return fit;
  if (to === "f32") return (a) => bigintToF32(a as bigint);
  return to === "f64" ? (a) => Number(a) : (a) => fit(Number(BigInt.asIntN(32, a as bigint)));
}

/** The function for an operator, given the types of its first operand and of its result. */
export function evaluator(op: Operator, from: Type, to: Type): Evaluator {
  if (from === "b64" || to === "b64") return evaluator(op, machineType(from), machineType(to));
  if (op === "convert") return convert(from, to);
  if (op === "bitcast") return bitcast(from, to);
  const fit = FIT[to]!;
  if (op === "mulAdd") return (a, b, c) => fit((fit((a as number) * (b as number)) as number) + (c as number));
  if (op === "mul" && (to === "i32" || to === "u32")) return (a, b) => fit(Math.imul(a as number, b as number));
  const { exact, wide = exact } = OPERATORS[op];
  // JavaScript's own operators take bigints too.
  const run = (to === "i64" ? wide : exact) as Evaluator;
  return (a, b, c) => fit(run(a, b, c));
}
