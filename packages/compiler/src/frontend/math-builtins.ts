/** `Math`, the tests of `Number`, and the intrinsics of the `Math` library. */
import { roundToHalf } from "@offload-ts/core/internal";
import type { Builder } from "../ir/builder.ts";
import { constant, FALSE, TRUE } from "../ir/fold.ts";
import { roundedToHalf } from "../ir/halves.ts";
import type { MathFunction, Value } from "../ir/types.ts";
import type { Context } from "./context.ts";
import { absolute, combine, roundQuotient } from "./integer-arithmetic.ts";
import * as intrinsics from "./intrinsics.ts";
import { numeric, onReals, someOption, toHalfOperand, toInt32, toOwnReal, toReal, toWhole, whole } from "./numbers.ts";
import { areWhole, binary, folded } from "./operators.ts";
import { fromRounded, speculate } from "./speculation.ts";
import {
  type Builtin,
  bool,
  DOUBLE,
  isKnownNumber,
  isNumeric,
  known,
  type Numeric,
  REAL,
  real,
  UNDEFINED,
  type Val,
} from "./values.ts";

type Lowering = (cx: Context, ...args: Numeric[]) => Val;

const WHOLE_RESULTS = /floor|ceil|trunc|round|imul|clz32/;

/** With constant arguments JavaScript itself gives the answer, as a build tool's folding would. */
function numberFunction(
  key: string,
  original: (...args: number[]) => number,
  arity: number | undefined,
  lower: Lowering,
): Builtin {
  const call = (cx: Context, given: readonly Val[]): Val => {
    if (given.length < (arity ?? 0)) cx.fail(`\`${key}\` takes ${arity} argument(s), but was given ${given.length}.`);
    const args = given.slice(0, arity).map((arg) => numeric(cx, arg));
    if (!args.every(isKnownNumber)) return lower(cx, ...args);
    const value = original(...args.map((arg) => arg.value));
    return WHOLE_RESULTS.test(key) ? known(value) : folded(value, args);
  };
  return { kind: "builtin", key, call };
}

/** `Math.round`. Adding a half and flooring would round twice. */
function halfUp(b: Builder, x: Value): Value {
  const up = b.op("ceil", x);
  return b.select(b.op("lt", x, b.op("sub", up, 0.5)), b.op("sub", up, 1), up);
}

/** A real that is rounded counts as a whole number. It may be NaN or past 2^53, so it is a double and no integer. */
function rounding(mode: "floor" | "ceil" | "trunc" | "round"): Lowering {
  return (cx, number) => {
    const { b } = cx;
    if (number.kind === "quotient") return roundQuotient(cx, number, mode);
    if (number.kind !== "real") return number;
    const rank = number.rank === REAL ? DOUBLE : number.rank;
    const x = mode === "round" ? halfUp(b, number.value) : number.value;
    const type = cx.typeOf(rank);
    // After `halfUp`, the truncation only tells analyses that the result is whole.
    const op = mode === "round" ? "trunc" : mode;
    const again = (): Value => b.op(op, b.convert(x, type));
    if (x.type === type) return real(mode === "round" ? x : again(), rank);
    return { ...real(again(), rank), speculated: fromRounded(mode === "round" ? x : b.op(op, x), again) };
  };
}

function extreme(op: "min" | "max"): Lowering {
  return (cx, ...args) => {
    if (areWhole(...args)) return args.map((arg) => toWhole(cx, arg)).reduce((x, y) => combine(cx, op, x, y));
    const result = onReals(cx, args, DOUBLE, (...reals) => reals.reduce((x, y) => cx.b.op(op, x, y)));
    return speculate(cx, op, args, result);
  };
}

const abs: Lowering = (cx, x) => {
  if (x.kind === "quotient") return { ...x, top: absolute(cx, x.top), bottom: absolute(cx, x.bottom) };
  return areWhole(x) ? absolute(cx, toWhole(cx, x)) : onReals(cx, [x], DOUBLE, (value) => cx.b.op("abs", value));
};

const sign: Lowering = (cx, number) => {
  const { b } = cx;
  if (!areWhole(number))
    return onReals(cx, [number], DOUBLE, (x) => b.select(b.op("lt", 0, x), 1, b.select(b.op("lt", x, 0), -1, x)));
  const x = toWhole(cx, number);
  return { ...x, value: b.op("max", b.op("min", x.value, 1), -1) };
};

/** Pairs the arguments off as a tree, so that the errors of many do not add up. */
function hypot(cx: Context, sides: readonly Value[]): Value {
  if (sides.length === 1) return cx.b.op("abs", sides[0]!);
  const half = sides.length >> 1;
  return cx.b.math("hypot", hypot(cx, sides.slice(0, half)), hypot(cx, sides.slice(half)));
}

const LIBRARY_FUNCTIONS = [
  ...["sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh"],
  ...["exp", "expm1", "log", "log1p", "log2", "log10", "cbrt"],
] as MathFunction[];

const MATH: Record<string, Lowering> = {
  abs,
  sign,
  floor: rounding("floor"),
  ceil: rounding("ceil"),
  trunc: rounding("trunc"),
  round: rounding("round"),
  min: extreme("min"),
  max: extreme("max"),
  sqrt: (cx, x) => onReals(cx, [x], REAL, (value) => cx.b.op("sqrt", value)),
  pow: (cx, x, y) => binary(cx, "**", x, y),
  hypot: (cx, ...args) => onReals(cx, args, REAL, (...sides) => hypot(cx, sides)),
  imul: (cx, x, y) => whole(cx, cx.b.op("mul", toInt32(cx, x), toInt32(cx, y))),
  clz32: (cx, x) => whole(cx, cx.b.op("clz", toInt32(cx, x))),
  ...Object.fromEntries(
    LIBRARY_FUNCTIONS.map((fn): [string, Lowering] => [
      fn,
      (cx, ...args) => onReals(cx, args, REAL, (...reals) => cx.b.math(fn, ...reals)),
    ]),
  ),
};

function fround(cx: Context, [arg = UNDEFINED]: readonly Val[]): Val {
  const x = numeric(cx, arg);
  if (isKnownNumber(x)) return { kind: "known", value: Math.fround(x.value), real: true };
  const rounded = toReal(cx, x, "f32");
  return real(cx.b.convert(x.kind === "whole" ? rounded : cx.b.op("fence", rounded), cx.real));
}

/** `Math.f16round`, which kernels have on every engine. */
export const f16round: (x: number) => number = Reflect.get(Math, "f16round") ?? ((x: number) => roundToHalf("f16", x));

function lowerF16round(cx: Context, [arg = UNDEFINED]: readonly Val[]): Val {
  const { b } = cx;
  if (isKnownNumber(arg)) return { kind: "known", value: f16round(arg.value), real: true };
  return real(b.convert(roundedToHalf(b, "f16", toHalfOperand(cx, arg)), cx.real));
}

/** `Number.isNaN` and its like do not convert their argument; the global ones do. */
function test(
  key: string,
  original: (x: number) => boolean,
  converts: boolean,
  lower: (cx: Context, x: Numeric) => Value,
): Builtin {
  const call = (cx: Context, [arg = UNDEFINED]: readonly Val[]): Val =>
    bool(
      someOption(cx, converts ? numeric(cx, arg) : arg, (x) => {
        if (isKnownNumber(x)) return constant("bool", Number(original(x.value)));
        return isNumeric(x) ? lower(cx, x) : FALSE;
      }),
    );
  return { kind: "builtin", key, call };
}

function lowerIsNaN(cx: Context, number: Numeric): Value {
  const x = toOwnReal(cx, number);
  return cx.b.op("ne", x, x);
}

function lowerIsFinite(cx: Context, number: Numeric): Value {
  return cx.b.op("lt", cx.b.op("abs", toOwnReal(cx, number)), Number.POSITIVE_INFINITY);
}

function lowerIsInteger(cx: Context, number: Numeric): Value {
  const { b } = cx;
  if (number.kind === "quotient") {
    const [top, bottom] = [number.top.value, number.bottom.value];
    return b.op("and", b.op("ne", bottom, 0), b.op("eq", b.op("rem", top, bottom), 0));
  }
  if (number.kind === "whole") return number.unless ? b.op("not", number.unless.when) : TRUE;
  const x = toOwnReal(cx, number);
  return b.op("and", lowerIsFinite(cx, number), b.op("eq", b.op("floor", x), x));
}

function lowerIsSafeInteger(cx: Context, number: Numeric): Value {
  const size = number.kind === "whole" ? number.value : toOwnReal(cx, number);
  return cx.b.op("and", lowerIsInteger(cx, number), cx.b.op("lt", cx.b.op("abs", size), 2 ** 53));
}

function bitsOfDouble(cx: Context, x: Val): Value {
  return cx.b.bitcast(toReal(cx, x, "f64"), "i64");
}

function changeBits(cx: Context, x: Val, change: (bits: Value) => Value): Val {
  return real(cx.b.bitcast(change(cx.b.bitcast(toReal(cx, x), cx.real === "f32" ? "i32" : "i64")), cx.real));
}

/** Intrinsics are never folded, as JavaScript would fold them at the wrong precision. */
const INTRINSICS: Record<keyof typeof intrinsics, (cx: Context, ...args: Val[]) => Val> = {
  mulAdd: (cx, ...args) => real(cx.b.op("mulAdd", ...args.map((arg) => toReal(cx, arg)))),
  nearest: (cx, x) => real(cx.b.op("nearest", toReal(cx, x))),
  toInt: (cx, x) => whole(cx, cx.b.convert(toReal(cx, x), "i32")),
  bitsOf: (cx, x) => whole(cx, cx.b.bitcast(toReal(cx, x, "f32"), "i32")),
  fromBits: (cx, bits) => real(cx.b.convert(cx.b.bitcast(toInt32(cx, bits), "f32"), cx.real)),
  highWord: (cx, x) => whole(cx, cx.b.convert(cx.b.op("shr", bitsOfDouble(cx, x), 32), "i32")),
  lowWord: (cx, x) => whole(cx, cx.b.convert(bitsOfDouble(cx, x), "i32")),
  fromWords: (cx, high, low) => {
    const { b } = cx;
    const upper = b.op("shl", b.convert(toInt32(cx, high), "i64"), 32);
    return real(b.bitcast(b.op("or", upper, b.convert(b.convert(toInt32(cx, low), "u32"), "i64")), "f64"));
  },
  clearBits: (cx, x, count) =>
    changeBits(cx, x, (bits) => cx.b.op("and", bits, cx.b.op("shl", -1, cx.b.convert(toInt32(cx, count), bits.type)))),
  shiftBits: (cx, x, count) =>
    changeBits(cx, x, (bits) => cx.b.op("shl", bits, cx.b.convert(toInt32(cx, count), bits.type))),
  flipSign: (cx, x, y) =>
    changeBits(cx, x, (bits) => {
      const signBit = cx.b.op("shl", constant(bits.type, -1), bits.type === "i32" ? 31 : 63);
      return cx.b.op("xor", bits, cx.b.op("and", cx.b.bitcast(toReal(cx, y), bits.type), signBit));
    }),
};

/** These built-ins, by the JavaScript function that each stands for. */
export function numberBuiltins(): [unknown, Builtin][] {
  const math = Object.entries(MATH).map(([name, lower]): [unknown, Builtin] => {
    const original = Math[name as "max"];
    const arity = ["min", "max", "hypot"].includes(name) ? undefined : original.length;
    return [original, numberFunction(`Math.${name}`, original, arity, lower)];
  });
  const machine = Object.entries(INTRINSICS).map(([key, lower]): [unknown, Builtin] => [
    Reflect.get(intrinsics, key),
    { kind: "builtin", key, call: (cx, args) => lower(cx, ...args) },
  ]);
  return [
    ...math,
    ...machine,
    [Math.fround, { kind: "builtin", key: "Math.fround", call: fround }],
    [f16round, { kind: "builtin", key: "Math.f16round", call: lowerF16round }],
    [Number.isNaN, test("Number.isNaN", Number.isNaN, false, lowerIsNaN)],
    [Number.isFinite, test("Number.isFinite", Number.isFinite, false, lowerIsFinite)],
    [Number.isInteger, test("Number.isInteger", Number.isInteger, false, lowerIsInteger)],
    [Number.isSafeInteger, test("Number.isSafeInteger", Number.isSafeInteger, false, lowerIsSafeInteger)],
    [Reflect.get(globalThis, "isNaN"), test("isNaN", Number.isNaN, true, lowerIsNaN)],
    [Reflect.get(globalThis, "isFinite"), test("isFinite", Number.isFinite, true, lowerIsFinite)],
  ];
}
