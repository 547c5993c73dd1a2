import { type RealType, TYPES } from "./samples.ts";

const scratch = new DataView(new ArrayBuffer(8));

/** A finite number as `whole * 2 ** exponent`. */
function exactly(x: number): [whole: bigint, exponent: number] {
  scratch.setFloat64(0, Math.abs(x));
  const field = scratch.getUint16(0) >> 4;
  const size = BigInt.asUintN(52, scratch.getBigUint64(0)) + (field > 0 ? 1n << 52n : 0n);
  return [x < 0 ? -size : size, Math.max(field, 1) - 1075];
}

/** `a * b + c`, rounded once. */
export function fusedMulAdd(type: RealType, a: number, b: number, c: number): number {
  const { precision, bias, round } = TYPES[type];
  if (a === 0 || b === 0 || !Number.isFinite(a) || !Number.isFinite(b)) return a * b + c;
  if (!Number.isFinite(c)) return c;
  const [[wholeA, exponentA], [wholeB, exponentB], [wholeC, exponentC]] = [exactly(a), exactly(b), exactly(c)];
  const exponent = Math.min(exponentA + exponentB, exponentC) - precision;
  const sum =
    ((wholeA * wholeB) << BigInt(exponentA + exponentB - exponent)) + (wholeC << BigInt(exponentC - exponent));
  if (sum === 0n) return 0;

  const size = sum < 0n ? -sum : sum;
  const unit = Math.max(exponent + size.toString(2).length - precision, 2 - bias - precision);
  const dropped = BigInt(unit - exponent);
  const tiesToEven = (1n << (dropped - 1n)) - 1n + ((size >> dropped) & 1n);
  return round((sum < 0n ? -1 : 1) * Number((size + tiesToEven) >> dropped) * 2 ** unit);
}
