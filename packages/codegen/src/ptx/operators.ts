import {
  type HalfConversion,
  isReal,
  type Operator,
  type StatementOf,
  TYPES,
  type Type,
} from "@offload-ts/compiler/ir";
import { bitsOf, literal, suffixOf, type Writer } from "./writer.ts";

/** Every real operation names its rounding: ptxas fuses only those that do not. */
const rounded = (name: string) => (type: Type) => `${name}${isReal(type) ? ".rn" : ""}.${suffixOf(type)}`;
const typed = (name: string) => (type: Type) => `${name}.${suffixOf(type)}`;
const bitwise = (name: string) => (type: Type) => `${name}.${bitsOf(type)}`;
const toWhole = (mode: string) => (type: Type) => `cvt.${mode}.${type}.${type}`;

type MachineOperator = Exclude<Operator, "toInt32" | "toOddF32" | HalfConversion>;

const OPCODES: Readonly<Record<MachineOperator, (type: Type, resultType: Type) => string>> = {
  add: rounded("add"),
  sub: rounded("sub"),
  mul: (type) => `mul.${isReal(type) ? "rn" : "lo"}.${suffixOf(type)}`,
  neg: (type) => (type === "u32" ? "neg.s32" : `neg.${suffixOf(type)}`),
  abs: (type) => (type === "u32" ? "mov.u32" : `abs.${suffixOf(type)}`),
  div: rounded("div"),
  rem: typed("rem"),
  min: (type) => `min${isReal(type) ? ".NaN" : ""}.${suffixOf(type)}`,
  max: (type) => `max${isReal(type) ? ".NaN" : ""}.${suffixOf(type)}`,
  and: bitwise("and"),
  or: bitwise("or"),
  xor: bitwise("xor"),
  not: bitwise("not"),
  shl: bitwise("shl"),
  shr: typed("shr"),
  clz: bitwise("clz"),
  mulHigh: typed("mul.hi"),
  eq: typed("setp.eq"),
  ne: (type) => `setp.${isReal(type) ? "neu" : "ne"}.${suffixOf(type)}`,
  lt: typed("setp.lt"),
  le: typed("setp.le"),
  select: typed("selp"),
  convert: conversion,
  bitcast: bitwise("mov"),
  sqrt: rounded("sqrt"),
  floor: toWhole("rmi"),
  ceil: toWhole("rpi"),
  trunc: toWhole("rzi"),
  nearest: toWhole("rni"),
  fence: typed("mov"),
  mulAdd: rounded("fma"),
};

/** The first generation with a minimum and a maximum that pass NaN on. */
export const NAN_MIN_CAPABILITY = 80;

export function conversion(from: Type, to: Type): string {
  if (bitsOf(from) === bitsOf(to) && isReal(from) === isReal(to)) return `mov.${bitsOf(to)}`;
  const exact = isReal(from) === isReal(to) && (!isReal(to) || TYPES[to].bits > TYPES[from].bits);
  const rounding = exact ? "" : isReal(to) ? ".rn" : ".rzi";
  return `cvt${rounding}.${suffixOf(to)}.${suffixOf(from)}`;
}

/** A half is converted in a register of its own size. */
const HALF_OPCODES: Partial<Record<Operator, readonly [toHalf: string, fromHalf: string]>> = {
  toF16: ["cvt.rn.f16.f32", "cvt.u32.u16"],
  toBF16: ["cvt.rn.bf16.f32", "cvt.u32.u16"],
  fromF16: ["cvt.u16.u32", "cvt.f32.f16"],
};

/** One instruction from the table, or a few where PTX lacks it. */
export function emitCompute(writer: Writer, { op, args, results }: StatementOf<"compute">): void {
  const { type } = args.at(-1)!;
  const result = writer.register(results[0]);
  const operands = args.map((arg) => writer.operand(arg));
  const [a, b, c] = operands as [string, string, string];
  const steps = HALF_OPCODES[op];
  if (steps) {
    writer.emit(`${steps[1]} ${result}, ${writer.define("half", steps[0], writer.inRegister(args[0]!))}`);
    return;
  }
  const opcode = OPCODES[op as MachineOperator](type, results[0].type);
  const passesNaN = type === "f32" && writer.capability >= NAN_MIN_CAPABILITY;

  if (op === "select" && type === "bool") {
    const yes = writer.define("bool", "and.pred", a, b);
    const no = writer.define("bool", "and.pred", writer.define("bool", "not.pred", a), c);
    writer.emit(`or.pred ${result}, ${yes}, ${no}`);
  } else if (op === "select") {
    writer.emit(`${opcode} ${result}, ${b}, ${c}, ${a}`);
  } else if ((op === "shl" || op === "shr") && type === "i64") {
    writer.emit(`${opcode} ${result}, ${a}, ${writer.define("u32", "cvt.u32.u64", b)}`);
  } else if (op === "div" && isReal(type) && a === literal(type, 1)) {
    writer.emit(`rcp.rn.${type} ${result}, ${b}`);
  } else if ((op === "min" || op === "max") && isReal(type) && !passesNaN) {
    const number = writer.define(type, `${op}.${type}`, a, b);
    const unordered = writer.define("bool", `setp.nan.${type}`, a, b);
    writer.emit(`selp.${type} ${result}, ${literal(type, Number.NaN)}, ${number}, ${unordered}`);
  } else {
    writer.emit(`${opcode} ${result}, ${operands.join(", ")}`);
  }
}

/** Adding this rounds an `f32` to a whole number, and leaves that plus the exponent's bias in the low bits. */
const ROUNDER = 1.5 * 2 ** 23 + 127;
const LOG2E_HIGH = Math.fround(Math.LOG2E);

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
