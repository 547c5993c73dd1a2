import { describe, expect, test } from "vitest";
import { evaluator } from "../../../compiler/src/ir/operators.ts";
import { constant, execute, globalArray, Lanes } from "./harness.ts";

const REALS = [0, -0, 1, -1, 0.5, -2.5, 3.5, 1e-40, 16777217, 3e9, -3e9, 2 ** 53, Infinity, -Infinity, NaN, 7.25];
const WORDS = [0, 1, -1, 2, 3, -7, 31, 12, 255, 65536, 16777217, 2 ** 31 - 1, -(2 ** 31), -12345678, 5, 1e9];
const SAMPLES = {
  bool: Int32Array.from(WORDS, (word) => word & 1),
  i32: Int32Array.from(WORDS),
  u32: Uint32Array.from(WORDS),
  i64: BigInt64Array.of(...WORDS.slice(0, 12).map(BigInt), -(2n ** 63n), 2n ** 53n + 1n, -(2n ** 40n), 63n),
  f32: Float32Array.from(REALS),
  f64: Float64Array.from(REALS),
};
const INTEGERS = ["i32", "u32", "i64"];
const FLOATS = ["f32", "f64"];
const NUMBERS = [...INTEGERS, ...FLOATS];
const LIMITS = { i32: [-(2 ** 31), 2 ** 31], u32: [0, 2 ** 32], i64: [-(2 ** 63), 2 ** 63] };

const family = (ops, types, arity, result?) =>
  ops.split(" ").flatMap((op) => types.map((type) => [op, new Array(arity).fill(type), result ?? type]));
const CASES = [
  ...family("add sub mul div min max", NUMBERS, 2),
  ...family("neg abs", NUMBERS, 1),
  ...family("rem shl shr", INTEGERS, 2),
  ...family("and or xor", [...INTEGERS, "bool"], 2),
  ...family("not", [...INTEGERS, "bool"], 1),
  ...family("clz", ["i32", "u32"], 1),
  ...family("mulHigh", ["u32"], 2),
  ...family("eq ne lt le", NUMBERS, 2, "bool"),
  ...family("sqrt floor ceil trunc nearest", FLOATS, 1),
  ...family("mulAdd", FLOATS, 3),
  ...[...NUMBERS, "bool"].map((type) => ["select", ["bool", type, type], type]),
  ...NUMBERS.flatMap((to) => family("convert", NUMBERS, 1, to)),
  ...family("bitcast", ["i32", "u32"], 1, "f32"),
  ["bitcast", ["f32"], "u32"],
  ["bitcast", ["i64"], "f64"],
  ["bitcast", ["f64"], "i64"],
];

function isSpecified(op, [type], result, [a, b]) {
  if (op === "shl" || op === "shr") return b >= 0 && b < (type === "i64" ? 64 : 32);
  if (op === "bitcast") return !Number.isNaN(a);
  if (!LIMITS[result]) return true;
  const [low, high] = LIMITS[result];
  if (op === "div" || op === "rem") return Number(b) !== 0 && Number(a) / Number(b) < high;
  return op !== "convert" || !FLOATS.includes(type) || (Math.trunc(a) >= low && a < high);
}

/** Applies an operator to every pair of samples. `literal` stands in for the last operand. */
function check(op, types, result, lanes, literal?) {
  const stored = (type) => (type === "bool" ? "i32" : type);
  const pick = (k, n) => [n % 16, n >> 4, (n * 7) % 16][k];
  const data = [...types, result].map((type, k) => {
    return SAMPLES[type].constructor.from({ length: 256 }, (_, n) => SAMPLES[type][pick(k % 3, n)]);
  });
  const arrays = [...types, result].map((type, k) => globalArray(k, stored(type)));
  const [zero, one] = [constant("i32", 0, lanes), constant("i32", 1, lanes)];
  const b = new Lanes();
  b.repeat(constant("i32", 256 / lanes), (step) => {
    const index = b.compute("mul", "i32", step, constant("i32", lanes));
    const operands = types.map((type, k) => {
      const value = b.load(arrays[k], stored(type), lanes, index);
      return type === "bool" ? b.compute("ne", "bool", value, zero) : value;
    });
    const value = b.compute(op, result, ...(literal ? operands.with(-1, literal) : operands));
    b.store(arrays.at(-1), index, result === "bool" ? b.compute("select", "i32", value, one, zero) : value);
  });
  const actual = execute(b, arrays, data).results.at(-1);
  const evaluate = evaluator(op, types[0], result);
  const expected = actual.map((got, n) => {
    const operands = types.map((_, k) => data[k][n]);
    if (literal) operands[types.length - 1] = literal.type === "i64" ? BigInt(literal.value) : literal.value;
    return isSpecified(op, types, result, operands) ? evaluate(...operands) : got;
  });
  expect(actual).toEqual(expected);
}

describe.each([1, 8])("on %i lanes, the interpreter's answer", (lanes) => {
  test.each(CASES.filter(([op, , type]) => lanes === 1 || FLOATS.includes(type) || (op !== "div" && op !== "rem")))(
    "%s %j to %s",
    (op, types, result) => check(op, types, result, lanes),
  );

  test.each([0, -0, 1, -2.5, NaN, Infinity])("min, max and select against the constant %d", (value) => {
    for (const type of FLOATS) {
      const literal = constant(type, value, lanes);
      for (const op of ["min", "max"]) check(op, [type, type], type, lanes, literal);
      check("select", ["bool", type, type], type, lanes, literal);
    }
  });

  test.each(INTEGERS)("a shift of %s by a scalar", (type) => {
    for (const op of ["shl", "shr"]) check(op, [type, type], type, lanes, constant(type, 5));
  });
});
