import { type Case, test, testIf, topic } from "../../harness/case.ts";
import { near } from "../../harness/check.ts";
import { arrayOf, f32s, i32s, pairs, SPECIAL_REALS, scattered } from "../../harness/data.ts";
import { compiler, f64, hasIeeeReals, ieee } from "../../harness/needs.ts";
import { type Formulas, kernel } from "../../harness/trial.ts";
import type { RealType } from "../../harness/ulps.ts";

const ULPS = 4;

const UNARY: Record<string, Formulas> = {
  "trigonometric functions": (put, a) => {
    put(Math.sin(a));
    put(Math.cos(a));
    put(Math.tan(a));
    put(Math.asin(a));
    put(Math.acos(a));
    put(Math.atan(a));
  },
  "exponentials, logarithms and roots": (put, a) => {
    put(Math.exp(a));
    put(Math.expm1(a));
    put(Math.log(a));
    put(Math.log1p(a));
    put(Math.log2(a));
    put(Math.log10(a));
    put(Math.cbrt(a));
    put(Math.sqrt(a));
  },
  "hyperbolic functions": (put, a) => {
    put(Math.sinh(a));
    put(Math.cosh(a));
    put(Math.tanh(a));
    put(Math.asinh(a));
    put(Math.acosh(a));
    put(Math.atanh(a));
  },
};

const binary: Formulas = (put, a, b) => {
  put(Math.atan2(a, b));
  put(a ** b);
  put(Math.hypot(a, b));
  put(Math.hypot(a, b, 2.5));
  put(a ** 0.5);
  put(a ** -2);
};

/** Both signs of: a spread over every exponent, a dense run around 1, and the places where functions change regime. */
function samples(type: RealType): number[] {
  const top = type === "f32" ? 127 : 1023;
  const fraction = (i: number): number => 1 + scattered(0, 1e6)(i) / 1000001;
  const spread = Array.from({ length: 60 }, (_, i) => fraction(i) * 2 ** Math.round(((i - 30) * top) / 30));
  const dense = Array.from({ length: 120 }, (_, i) => fraction(i + 60) * 2 ** ((i % 12) - 6));
  const edges = [
    1 - 2 ** -24,
    1 + 2 ** -23,
    Math.PI / 2,
    Math.PI,
    355,
    1e-40,
    5e-324,
    88.7,
    89.4,
    103,
    709.7,
    710.4,
    745,
  ];
  return [...SPECIAL_REALS, ...[...spread, ...dense, ...edges].flatMap((value) => [value, -value])];
}

function accuracy(type: RealType): Case[] {
  const needs = type === "f64" ? [ieee, f64] : [ieee];
  const make = arrayOf(type);
  const [a, b] = pairs([...SPECIAL_REALS, 2, 3, -3, 0.3, 1.0001, 10, 37.5, -120, 1e-30, 1e30]);
  return [
    ...Object.entries(UNARY).map(([name, formulas]) =>
      testIf(needs, `${type} ${name} are within ${ULPS} ulp`, (t) =>
        t.evaluates({ a: make(samples(type)), out: type, ulps: ULPS }, formulas),
      ),
    ),
    testIf(needs, `${type} functions of two arguments are within ${ULPS} ulp`, (t) =>
      t.evaluates({ a: make(a), b: make(b), out: type, ulps: ULPS }, binary),
    ),
  ];
}

export const math = topic(
  "math",
  [compiler],
  [
    ...accuracy("f32"),
    ...accuracy("f64"),

    test("no function is mistaken for a near relative", async ({ device }) => {
      const relatives = kernel({ x: "f32[]", y: "f32[]" }, ({ x, y }) => {
        y[0] = Math.atan2(1, -1);
        y[1] = Math.atan2(x[0], -x[0]);
        y[2] = Math.log(x[1]) + 10 * Math.log2(x[1]) + 100 * Math.log10(x[1]);
        y[3] = Math.pow(-x[1], 3 * x[0]);
        y[4] = Math.cbrt(-x[1]);
        y[5] = Math.exp(x[0]) + 10 * Math.sin(x[0]) + 100 * Math.tanh(x[0]);
      });
      const y = f32s(6);
      await device.run(relatives, 1, { x: f32s([1, 8]), y });
      const logs = Math.log(8) + 30 + 100 * Math.log10(8);
      const expected = [0.75 * Math.PI, 0.75 * Math.PI, logs, -512, -2, Math.E + 10 * Math.sin(1) + 100 * Math.tanh(1)];
      const tolerance = hasIeeeReals(device) ? 2 ** -20 : 2 ** -10;
      for (const [index, value] of expected.entries()) near(y[index], value, tolerance, `y[${index}]`);
    }),

    testIf([ieee], "functions take whole numbers, and any count of arguments where JavaScript's do", (t) =>
      t.evaluates({ a: i32s([1, 2, 9, 30]), b: i32s([-2, 0, 3, 4]), out: "f32", ulps: ULPS }, (put, a, b) => {
        put(Math.sqrt(a));
        put(a ** b);
        put(2 ** a);
        put(a ** -1);
        put(Math.hypot(b));
        put(Math.min(a));
        put(Math.max());
        put(Math.max(a, b, 2.5, a - b));
      }),
    ),
  ],
);
