import { isReal, type Operator, type Type } from "@offload-ts/compiler/ir";
import { BITS, literal, TYPE, type Writer } from "./writer.ts";

/** One operation, with its operands already as text. */
export interface Operation {
  readonly op: Operator;
  readonly result: string;
  readonly resultType: Type;
  readonly operands: readonly string[];
  /** Of the last operand, which for `select` is that of the values. */
  readonly type: Type;
}

/** Every real operation names its rounding: ptxas fuses only those that do not. */
const rounded = (name: string) => (type: Type) => `${name}${isReal(type) ? ".rn" : ""}.${TYPE[type]}`;
const typed = (name: string) => (type: Type) => `${name}.${TYPE[type]}`;
const bitwise = (name: string) => (type: Type) => `${name}.${BITS[type]}`;
const toWhole = (mode: string) => (type: Type) => `cvt.${mode}.${type}.${type}`;

type MachineOperator = Exclude<Operator, "toInt32">;

const OPCODES: Readonly<Record<MachineOperator, (type: Type, resultType: Type) => string>> = {
  add: rounded("add"),
  sub: rounded("sub"),
  mul: (type) => `mul.${isReal(type) ? "rn" : "lo"}.${TYPE[type]}`,
  neg: (type) => (type === "u32" ? "neg.s32" : `neg.${TYPE[type]}`),
  abs: (type) => (type === "u32" ? "mov.u32" : `abs.${TYPE[type]}`),
  div: rounded("div"),
  rem: typed("rem"),
  min: (type) => (type === "f32" ? "min.NaN.f32" : `min.${TYPE[type]}`),
  max: (type) => (type === "f32" ? "max.NaN.f32" : `max.${TYPE[type]}`),
  and: bitwise("and"),
  or: bitwise("or"),
  xor: bitwise("xor"),
  not: bitwise("not"),
  shl: bitwise("shl"),
  shr: typed("shr"),
  clz: bitwise("clz"),
  mulHigh: typed("mul.hi"),
  eq: typed("setp.eq"),
  ne: (type) => `setp.${isReal(type) ? "neu" : "ne"}.${TYPE[type]}`,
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
  if (BITS[from] === BITS[to] && isReal(from) === isReal(to)) return `mov.${BITS[to]}`;
  const exact = isReal(from) === isReal(to) && to !== "f32";
  const rounding = exact ? "" : isReal(to) ? ".rn" : ".rzi";
  return `cvt${rounding}.${TYPE[to]}.${TYPE[from]}`;
}

export function emitOperation(writer: Writer, capability: number, operation: Operation): void {
  const { op, result, resultType, type } = operation;
  const [a, b, c] = operation.operands as readonly [string, string, string];
  const opcode = OPCODES[op as MachineOperator](type, resultType);

  if (op === "select" && type === "bool") {
    const yes = writer.define("bool", "and.pred", a, b);
    const no = writer.define("bool", "and.pred", writer.define("bool", "not.pred", a), c);
    writer.emit(`or.pred ${result}, ${yes}, ${no}`);
  } else if (op === "select") {
    writer.emit(`${opcode} ${result}, ${b}, ${c}, ${a}`);
  } else if ((op === "shl" || op === "shr") && type === "i64") {
    writer.emit(`${opcode} ${result}, ${a}, ${writer.define("u32", "cvt.u32.u64", b)}`);
  } else if (
    (op === "min" || op === "max") &&
    (type === "f64" || (type === "f32" && capability < NAN_MIN_CAPABILITY))
  ) {
    const number = writer.define(type, `${op}.${type}`, a, b);
    const unordered = writer.define("bool", `setp.nan.${type}`, a, b);
    writer.emit(`selp.${type} ${result}, ${literal(type, Number.NaN)}, ${number}, ${unordered}`);
  } else {
    writer.emit(`${opcode} ${result}, ${operation.operands.join(", ")}`);
  }
}
