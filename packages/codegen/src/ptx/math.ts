import type { MathFunction, Type } from "@offload-ts/compiler/ir";
import { literal, type Writer } from "./writer.ts";

/** Adding this rounds an `f32` to a whole number, and leaves that plus the exponent's bias in the low bits. */
const ROUNDER = 1.5 * 2 ** 23 + 127;
const LOG2E_HIGH = Math.fround(Math.LOG2E);

/** The hardware's other approximations lose more than 4 units in the last place somewhere in their range. */
export function hasInstruction(fn: MathFunction, type: Type): boolean {
  return fn === "exp" && type === "f32";
}

/**
 * e^x is 2^n times 2^r, where n is whole and r is small, so that the approximate 2^r keeps its 2 units in the last
 * place. Past the normal exponents n stops and r takes the rest, which gives subnormals, 0 and infinity with no branch.
 */
export function emitExp(writer: Writer, result: string, x: string): void {
  const step = (opcode: string, ...operands: (string | number)[]): string =>
    writer.define("f32", opcode, ...operands.map((each) => (typeof each === "number" ? literal("f32", each) : each)));
  const rounded = step("fma.rn.f32", x, LOG2E_HIGH, ROUNDER);
  const biased = step("min.f32", step("max.f32", rounded, ROUNDER - 126), ROUNDER + 127);
  const rough = step("fma.rn.f32", x, LOG2E_HIGH, step("sub.rn.f32", ROUNDER, biased));
  const power = step("ex2.approx.ftz.f32", step("fma.rn.f32", x, Math.LOG2E - LOG2E_HIGH, rough));
  const scale = step("mov.b32", writer.define("u32", "shl.b32", writer.define("u32", "mov.b32", biased), 23));
  writer.emit(`mul.rn.f32 ${result}, ${power}, ${scale}`);
}
