import type { Operator, Type } from "@offload-ts/compiler/ir";
import { isWide, lowWord } from "./values.ts";

type Rules = Partial<Record<Operator, (a: string, b: string, c: string) => string>>;

const infix = (symbol: string) => (a: string, b: string) => `${a} ${symbol} ${b}`;
const call =
  (name: string) =>
  (...operands: string[]) =>
    `${name}(${operands.join(", ")})`;

const COMMON: Rules = {
  add: infix("+"),
  sub: infix("-"),
  mul: infix("*"),
  div: infix("/"),
  rem: infix("%"),
  neg: (a) => `-${a}`,
  abs: call("abs"),
  min: call("min"),
  max: call("max"),
  and: infix("&"),
  or: infix("|"),
  xor: infix("^"),
  not: (a) => `~${a}`,
  shl: infix("<<"),
  shr: infix(">>"),
  clz: call("countLeadingZeros"),
  mulHigh: call("mul_high"),
  mulAdd: (a, b, c) => `${a} * ${b} + ${c}`,
  eq: infix("=="),
  ne: infix("!="),
  lt: infix("<"),
  le: infix("<="),
  select: (condition, yes, no) => `select(${no}, ${yes}, ${condition})`,
};

const BY_TYPE: Partial<Record<Type, Rules>> = {
  bool: { xor: infix("!="), not: (a) => `!${a}` },
  u32: { neg: (a) => `0u - ${a}` },
  f32: {
    div: (a, b) => (a === "1f" ? `invert_real(${b})` : `divide_real(${a}, ${b})`),
    sqrt: call("root_real"),
    min: call("min_real"),
    max: call("max_real"),
    floor: call("floor"),
    ceil: call("ceil"),
    trunc: call("trunc"),
    nearest: call("round"),
    fence: call("opaque"),
    mulAdd: call("fma"),
    // Drivers take any number to equal itself, and some take NaN not to differ from another.
    eq: (a, b) => (a === b ? `!is_nan(${a})` : `${a} == ${b}`),
    ne: (a, b) => (a === b ? `is_nan(${a})` : `!(${a} == ${b})`),
  },
  f64: {
    add: call("add_double"),
    sub: (a, b) => `add_double(${a}, neg_double(${b}))`,
    mul: call("mul_double"),
    div: call("div_double"),
    neg: call("neg_double"),
    abs: call("size_double"),
    min: call("min_double"),
    max: call("max_double"),
    sqrt: call("sqrt_double"),
    floor: call("floor_double"),
    ceil: call("ceil_double"),
    trunc: call("trunc_double"),
    nearest: call("nearest_double"),
    fence: (a) => a,
    mulAdd: (a, b, c) => `add_double(mul_double(${a}, ${b}), ${c})`,
    eq: call("eq_double"),
    ne: (a, b) => `!eq_double(${a}, ${b})`,
    lt: call("lt_double"),
    le: call("le_double"),
  },
  i64: {
    add: call("add_wide"),
    sub: call("sub_wide"),
    mul: call("mul_wide"),
    div: call("div_wide"),
    rem: call("rem_wide"),
    neg: call("neg_wide"),
    abs: call("abs_wide"),
    min: call("min_wide"),
    max: call("max_wide"),
    shl: call("shl_wide"),
    shr: call("shr_wide"),
    mulAdd: (a, b, c) => `add_wide(mul_wide(${a}, ${b}), ${c})`,
    eq: (a, b) => `all(${a} == ${b})`,
    ne: (a, b) => `any(${a} != ${b})`,
    lt: call("lt_wide"),
    le: (a, b) => `!lt_wide(${b}, ${a})`,
  },
};

export function conversion(text: string, from: Type, to: Type): string {
  if (from === to) return text;
  if (from === "f64")
    return to === "f32" ? `double_to_real(${text})` : conversion(`double_to_wide(${text})`, "i64", to);
  if (to === "f64") {
    if (from === "u32") return `scaled_to_double(0u, ${text}, 0)`;
    return `${from === "f32" ? "real" : from === "i32" ? "signed" : "wide"}_to_double(${text})`;
  }
  if (to === "i64") {
    if (from === "f32") return `real_to_wide(${text})`;
    return from === "i32" ? `widen(${text})` : `vec2u(${lowWord(text, from)}, 0u)`;
  }
  if (to === "f32" && from === "u32") return `unsigned_to_real(${text})`;
  if (from !== "i64") return `${to}(${text})`;
  return to === "f32" ? `wide_to_real(${text})` : conversion(`${text}.x`, "u32", to);
}

/** `type` is that of the last operand. Each operand is a name, a literal or a call. */
export function operation(op: Operator, type: Type, operands: readonly string[], result: Type = type): string {
  const [a, b] = operands as [string, string];
  if (op === "convert") return conversion(a, type, result);
  if (op === "bitcast") return isWide(result) ? a : `bitcast<${result}>(${a})`;
  const rule = (BY_TYPE[type]?.[op] ?? COMMON[op]) as (...operands: readonly string[]) => string;
  return op === "shl" || op === "shr" ? rule(a, lowWord(b, type)) : rule(...operands);
}
