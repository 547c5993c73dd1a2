/** IEEE 754 arithmetic in every format and rounding direction. Operands are numbers of the format. */
import { neighbour } from "./bits.ts";
import { F64, type Format, powerOfTwo, type Rounding } from "./formats.ts";
import { decompose, narrow, roundScaled, sumToOdd } from "./round.ts";

const SPLITTER = powerOfTwo(27) + 1;

/** For terms whose sum is exact. Only when rounding down do opposite terms cancel to -0. */
function exactSum(a: number, b: number, rounding: Rounding): number {
  const sum = a + b;
  return sum === 0 && rounding === "down" ? -(-a - b) : sum;
}

function fusedByIntegers(a: number, b: number, c: number, rounding: Rounding): number {
  if (Number.isNaN(c)) return c + c;
  if (a === 0 || b === 0 || !Number.isFinite(a) || !Number.isFinite(b)) return exactSum(a * b, c, rounding);
  if (!Number.isFinite(c)) return c;
  const [left, leftExponent] = decompose(a);
  const [right, rightExponent] = decompose(b);
  const productExponent = leftExponent + rightExponent;
  const [addend, addendExponent] = c === 0 ? [0n, productExponent] : decompose(c);
  const exponent = Math.min(productExponent, addendExponent);
  const sum = ((left * right) << BigInt(productExponent - exponent)) + (addend << BigInt(addendExponent - exponent));
  return sum === 0n ? exactSum(c, -c, rounding) : roundScaled(sum, exponent, F64, rounding);
}

/** `a * b + c` in doubles, rounded once to nearest, after Boldo and Melquiond's emulation by rounding to odd. */
export function fusedF64(a: number, b: number, c: number): number {
  const product = a * b;
  const largest = Math.abs(a) + Math.abs(b) + Math.abs(c) + Math.abs(product);
  if (!(largest < 1e290 && Math.abs(product) > 1e-270)) return fusedByIntegers(a, b, c, "nearest");
  const aHigh = SPLITTER * a - (SPLITTER * a - a);
  const bHigh = SPLITTER * b - (SPLITTER * b - b);
  const aLow = a - aHigh;
  const bLow = b - bHigh;
  const productError = aHigh * bHigh - product + aHigh * bLow + aLow * bHigh + aLow * bLow;
  const sum = c + product;
  const fromProduct = sum - c;
  const sumError = c - (sum - fromProduct) + (product - fromProduct);
  return sum + sumToOdd(sumError, productError);
}

/** `a * b + c`, rounded once. */
export function fused(a: number, b: number, c: number, format: Format, rounding: Rounding): number {
  if (format === F64) return rounding === "nearest" ? fusedF64(a, b, c) : fusedByIntegers(a, b, c, rounding);
  // A double holds the product of two narrower numbers exactly.
  const sum = sumToOdd(a * b, c);
  return sum === 0 ? exactSum(a * b, c, rounding) : narrow(sum, format, rounding);
}

export function add(a: number, b: number, format: Format, rounding: Rounding): number {
  return fused(a, 1, b, format, rounding);
}

export function multiply(a: number, b: number, format: Format, rounding: Rounding): number {
  return fused(a, b, rounding === "down" ? 0 : -0, format, rounding);
}

export function divide(a: number, b: number, format: Format, rounding: Rounding): number {
  // The quotient of two narrower numbers is never so near a rounding boundary that a double hides its side.
  if (format !== F64) return narrow(a / b, format, rounding);
  if (rounding === "nearest" || a === 0 || b === 0 || !Number.isFinite(a) || !Number.isFinite(b)) return a / b;
  const [dividend, dividendExponent] = decompose(Math.abs(a));
  const [divisor, divisorExponent] = decompose(Math.abs(b));
  const scaled = dividend << 128n;
  const quotient = (scaled / divisor) | (scaled % divisor === 0n ? 0n : 1n);
  return roundScaled(a < 0 === b < 0 ? quotient : -quotient, dividendExponent - divisorExponent - 128, F64, rounding);
}

export function squareRoot(a: number, format: Format, rounding: Rounding): number {
  const root = Math.sqrt(a);
  if (format !== F64) return narrow(root, format, rounding);
  if (rounding === "nearest" || rounding === "away" || !(root > 0 && root < Infinity)) return root;
  // Rounding up keeps even the smallest excess above zero, and rounding down the smallest shortfall below it.
  const excess = fusedByIntegers(root, root, -a, rounding === "up" ? "down" : "up");
  if (rounding === "up") return excess < 0 ? neighbour(root, 1) : root;
  return excess > 0 ? neighbour(root, -1) : root;
}
