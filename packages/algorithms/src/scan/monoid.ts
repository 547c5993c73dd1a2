/** A scan's operator, as functions in the kernel language. */
// biome-ignore-all lint/complexity/useMathMinMax: Math.min takes no BigInts
import { helper } from "@offload-ts/compiler";
import type { ElementType } from "@offload-ts/core";
import { elementBytes, isBigIntType } from "@offload-ts/core/internal";

export const OPERATORS = ["+", "*", "min", "max", "&", "|", "^", "&&", "||"] as const;

export type Operator = (typeof OPERATORS)[number];

/** The type in which totals are kept. */
export type Accumulator = "i32" | "u32" | "i64" | "u64" | "f32" | "f64";

/** Kernels are typed as if every value were a number, though those of 64-bit integers are BigInts. */
type Unary = (value: number) => number;
type Binary = (earlier: number, later: number) => number;

export interface Custom {
  readonly identity: number;
  readonly combine: Binary;
}

export interface Monoid {
  readonly identity: () => number;
  /** Makes a total of one element. A total stays as it is. */
  readonly lift: Unary;
  readonly combine: Binary;
}

export function isReal(type: ElementType): boolean {
  return ["f64", "f32", "f16", "bf16"].includes(type);
}

export function accumulatorFor(out: ElementType, input: ElementType): Accumulator {
  if (isReal(out)) return out === "f64" || input === "f64" ? "f64" : "f32";
  return isBigIntType(out) || out === "u32" ? out : "i32";
}

/** What a store to an array of this type, and a load from it, make of a value. */
function conversionTo(type: ElementType): Unary {
  const unused = 32 - 8 * elementBytes(type);
  switch (type) {
    case "f32":
      return helper(
        (value: number) => Math.fround(value),
        () => [],
      );
    case "f64":
      return helper(
        (value: number) => new Float64Array([value])[0]!,
        () => [],
      );
    case "i64":
      return helper(
        (value: number) => BigInt.asIntN(64, BigInt(value)) as never,
        () => [],
      );
    case "u64":
      return helper(
        (value: number) => BigInt.asUintN(64, BigInt(value)) as never,
        () => [],
      );
    case "u8c":
      return helper(
        (value: number) => new Uint8ClampedArray([value])[0]!,
        () => [],
      );
    case "i8":
    case "i16":
    case "i32":
      return helper(
        (value: number) => (value << unused) >> unused,
        () => [unused],
      );
    default:
      return helper(
        (value: number) => (value << unused) >>> unused,
        () => [unused],
      );
  }
}

function rangeOf(type: ElementType): readonly [number, number] {
  if (isReal(type)) return [-Infinity, Infinity];
  const count = 1n << BigInt(8 * elementBytes(type));
  const ends = type.startsWith("i") ? [-count / 2n, count / 2n - 1n] : [0n, count - 1n];
  return (isBigIntType(type) ? ends : ends.map(Number)) as never;
}

function identityOf(op: Operator, type: ElementType): number {
  const [least, greatest] = rangeOf(type);
  if (op === "min" || op === "max") return op === "min" ? greatest : least;
  if (op === "&") return type.startsWith("i") ? -1 : greatest;
  return op === "*" || op === "&&" ? 1 : 0;
}

function operationOf(op: Operator, type: ElementType): Binary {
  const isBig = isBigIntType(type);
  const isWord = !isBig && !isReal(type);
  switch (op) {
    case "+":
      return helper(
        (a: number, b: number) => a + b,
        () => [],
      );
    case "*":
      return helper(
        (a: number, b: number) => (isWord ? Math.imul(a, b) : a * b),
        () => [isWord],
      );
    case "min":
    case "&&":
      return helper(
        (a: number, b: number) => (isBig ? (b < a ? b : a) : Math.min(a, b)),
        () => [isBig],
      );
    case "max":
    case "||":
      return helper(
        (a: number, b: number) => (isBig ? (b > a ? b : a) : Math.max(a, b)),
        () => [isBig],
      );
    case "&":
      return helper(
        (a: number, b: number) => a & b,
        () => [],
      );
    case "|":
      return helper(
        (a: number, b: number) => a | b,
        () => [],
      );
    case "^":
      return helper(
        (a: number, b: number) => a ^ b,
        () => [],
      );
  }
}

/** `type` is that of the totals: the output's for integers, which wrap at each step, and the accumulator's for reals. */
export function monoidOf(op: Operator | Custom, type: ElementType): Monoid {
  const convert = conversionTo(type);
  const neutral = typeof op === "string" ? identityOf(op, type) : op.identity;
  const operation = typeof op === "string" ? operationOf(op, type) : op.combine;
  const isLogical = op === "&&" || op === "||";
  return {
    identity: helper(
      () => convert(neutral),
      () => [convert, neutral],
    ),
    lift: helper(
      (value: number) => convert(isLogical ? (value ? 1 : 0) : value),
      () => [convert, isLogical],
    ),
    // Arithmetic on reals gives reals, and a sum that is not rounded again may be regrouped.
    combine:
      typeof op === "string" && isReal(type)
        ? operation
        : helper(
            (earlier: number, later: number) => convert(operation(earlier, later)),
            () => [convert, operation],
          ),
  };
}
