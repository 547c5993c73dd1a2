import type { Type } from "@offload-ts/compiler/ir";
import { TYPE, type Writer } from "./writer.ts";

/**
 * Emits the quotient of an integer by a constant of magnitude 2 or more, and returns its register. ptxas would divide
 * in full; this multiplies by the reciprocal, as in Granlund and Montgomery's method.
 */
export function quotientByConstant(writer: Writer, type: Type, dividend: string, divisor: number): string {
  const suffix = TYPE[type];
  const width = type === "i64" ? 64n : 32n;
  const magnitude = BigInt(Math.abs(divisor));
  const bits = BigInt((magnitude - 1n).toString(2).length);
  const step = (opcode: string, ...operands: (string | bigint)[]): string =>
    writer.define(type, `${opcode}.${suffix}`, ...operands.map(String));

  if (type === "u32") {
    if (magnitude === 1n << bits) return step("shr", dividend, bits);
    const high = step("mul.hi", dividend, (1n << (width + bits)) / magnitude + 1n - (1n << width));
    const half = step("add", step("shr", step("sub", dividend, high), 1n), high);
    return step("shr", half, bits - 1n);
  }
  const high = step("mul.hi", dividend, (1n << (width + bits - 1n)) / magnitude + 1n - (1n << width));
  const floor = step("shr", step("add", high, dividend), bits - 1n);
  const sign = step("shr", dividend, width - 1n);
  return divisor > 0 ? step("sub", floor, sign) : step("sub", sign, floor);
}
