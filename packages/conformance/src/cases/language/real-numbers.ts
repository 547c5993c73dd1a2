import { test, testIf, topic } from "../../harness/case.ts";
import { ok, same } from "../../harness/check.ts";
import { f32s, f64s, i32s, pairs, SPECIAL_REALS } from "../../harness/data.ts";
import { compiler, f64, ieee } from "../../harness/needs.ts";
import { type Formulas, kernel } from "../../harness/trial.ts";

const SAMPLES = [1, -1, 0.1, 1 / 3, -7.25, 3, 1e-20, 12345.678, -1e20];
const HALVES = [0.5, -0.5, 1.5, -1.5, 2.5, -2.5, 0.25, -0.25, 0.75, 8388607.5, -8388607.5, 8388609, 1e30];

/** One rounding each, so that an f32 kernel must match JavaScript's result once that is stored. */
const singleOperations: Formulas = (put, a, b) => {
  put(a + b);
  put(a - b);
  put(a * b);
  put(a / b);
  put(a % b);
  put(a % 1);
  put(a % -8);
  put(a % 0.25);
  put(-a);
  put(Math.abs(a));
  put(Math.sqrt(a));
  put(Math.min(a, b));
  put(Math.max(a, b));
  put(Math.sign(a));
  put(a || b);
  put(a && b);
  put(a * 0);
  put(a + 0);
  put(0 - a);
  put(a - a);
  put(a / a);
};

const roundings: Formulas = (put, a) => {
  put(Math.floor(a));
  put(Math.ceil(a));
  put(Math.trunc(a));
  put(Math.round(a));
  put(Math.fround(a));
  put(Number.isInteger(a) ? 1 : 0);
};

const comparisons: Formulas = (put, a, b) => {
  put((a < b ? 1 : 0) | (a <= b ? 2 : 0) | (a > b ? 4 : 0) | (a >= b ? 8 : 0));
  put((!(a < b) ? 1 : 0) | (!(a <= b) ? 2 : 0) | (!(a > b) ? 4 : 0) | (!(a >= b) ? 8 : 0));
  put((a === b ? 1 : 0) | (a !== b ? 2 : 0) | (a !== a ? 4 : 0) | (a === a ? 8 : 0));
  put((!(a < 1) ? 1 : 0) | (a >= 1 ? 2 : 0) | (a ? 4 : 0) | (!a ? 8 : 0));
  put((Number.isNaN(a) ? 1 : 0) | (Number.isFinite(a) ? 2 : 0) | (Number.isInteger(a) ? 4 : 0));
  put((a === Infinity ? 1 : 0) | (a > -Infinity ? 2 : 0) | (a === Number.NEGATIVE_INFINITY ? 4 : 0));
  if (a < b) put(1);
  else if (a >= b) put(2);
  else put(3);
};

const [left, right] = pairs([...SAMPLES, ...SPECIAL_REALS, 1e-40, 3e38, 5e-324, 1e308]);

export const realNumbers = topic(
  "real numbers",
  [compiler],
  [
    test("arithmetic on short fractions is exact", (t) => {
      const [a, b] = pairs([0.5, -1.25, 3, 100.75], [0.25, -2, 8]);
      return t.evaluates({ a: f32s(a), b: f32s(b), out: "f32" }, (put, a, b) => {
        put(a * b + a - b * 0.125);
        put((a - b) * (a + b));
        put(a ** 2 - b ** 3);
        put((a % 2) + (b % 1));
        put(Math.min(a, b, 1.5) + Math.max(a, b, -1));
        let stepped = a;
        stepped++;
        put(stepped--);
        put(--stepped);
      });
    }),

    testIf([ieee], "each f32 operation rounds correctly, special values and subnormals included", (t) =>
      t.evaluates({ a: f32s(left), b: f32s(right), out: "f32" }, singleOperations),
    ),

    testIf([ieee, f64], "each f64 operation rounds correctly, special values and subnormals included", (t) =>
      t.evaluates({ a: f64s(left), b: f64s(right), out: "f64" }, singleOperations),
    ),

    testIf([ieee], "f32 values round to whole numbers as in JavaScript", (t) =>
      t.evaluates({ a: f32s([...HALVES, ...SPECIAL_REALS, 0.5 - 2 ** -25]), out: "f32" }, roundings),
    ),

    testIf([ieee, f64], "f64 values round to whole numbers as in JavaScript", (t) =>
      t.evaluates(
        { a: f64s([...HALVES, ...SPECIAL_REALS, 0.5 - 2 ** -54, 2 ** 52 + 1, 2 ** 52 - 0.5, 0.1, 1e300]), out: "f64" },
        roundings,
      ),
    ),

    test("a rounded real is an index", (t) =>
      t.agrees(
        kernel({ x: "f32[]", table: "i32[]", y: "i32[]" }, ({ x, table, y }, { i }) => {
          const cell = Math.floor(x[i]);
          y[i] = table[cell] + table[cell + 1] + table[Math.round(x[i])] + table[Math.min(Math.ceil(x[i] * 2), 7)];
        }),
        21,
        { x: f32s(21, (i) => i / 4), table: i32s(8, (i) => 5 ** i), y: i32s(21) },
      )),

    testIf([ieee], "a loaded f32 NaN compares as in JavaScript", (t) => {
      const [a, b] = pairs(SPECIAL_REALS);
      return t.evaluates({ a: f32s(a), b: f32s(b), out: "i32" }, comparisons);
    }),

    testIf([ieee, f64], "a loaded f64 NaN compares as in JavaScript", (t) => {
      const [a, b] = pairs(SPECIAL_REALS);
      return t.evaluates({ a: f64s(a), b: f64s(b), out: "i32" }, comparisons);
    }),

    test("a search for the minimum starts from Infinity", async ({ device }) => {
      const extremes = kernel({ x: "f32[]", whole: "i32[]", y: "f32[]" }, ({ x, whole, y }) => {
        let least = Infinity;
        for (const value of x) if (value < least) least = value;
        let most = -1 / 0;
        for (const value of whole) most = Math.max(most, value);
        y[0] = least;
        y[1] = most;
      });
      const y = f32s(2);
      await device.run(extremes, 1, { x: f32s([4, 2, 9]), whole: i32s([-8, -3, -5]), y });
      same(y, [2, -3]);
    }),

    testIf([ieee, f64], "the constants of Number and Math", (t) =>
      t.evaluates({ a: f64s([1]), out: "f64" }, (put, one) => {
        put(Number.EPSILON * one);
        put(Number.MAX_VALUE * one);
        put(Number.MIN_VALUE * one);
        put(Number.MAX_SAFE_INTEGER);
        put(Number.MIN_SAFE_INTEGER);
        put(Number.POSITIVE_INFINITY);
        put(Number.NaN);
        put(NaN);
        put(Math.PI * one);
        put(Math.E);
        put(Math.LN2);
        put(Math.LN10);
        put(Math.LOG2E);
        put(Math.LOG10E);
        put(Math.SQRT2);
        put(Math.SQRT1_2);
      }),
    ),

    testIf([f64], "a literal keeps its digits in an f64 kernel", async ({ device }) => {
      const tiny = kernel({ x: "f64[]" }, ({ x }) => {
        x[1] = x[0] + 2 ** -40 - 1;
        x[2] = x[0] * 0.1;
        x[3] = Math.sqrt(2);
        x[4] = Math.sqrt(x[0] + 1);
      });
      const x = f64s([1, 0, 0, 0, 0]);
      await device.run(tiny, 1, { x });
      same(x, [1, 2 ** -40, 0.1, Math.SQRT2, Math.SQRT2]);
    }),

    testIf([ieee], "an f32 kernel rounds every step, and never regroups", async ({ device }) => {
      const absorb = kernel({ x: "f32[]" }, ({ x }) => {
        x[2] = x[0] + 2 ** -40 - 1;
        x[3] = x[1] + x[0] - x[1];
        let sum = x[1];
        for (let k = 0; k < 64; k++) sum += x[0];
        x[4] = sum - x[1];
      });
      const x = f32s([1, 2 ** 25, 9, 9, 9]);
      await device.run(absorb, 1, { x });
      same(x.subarray(2), [0, 0, 0]);
    }),

    testIf([f64], "any f64 parameter makes the arithmetic f64, unless `real` says otherwise", async ({ device }) => {
      const body = ({ x }: { x: Float32Array }): void => {
        x[1] = x[0] + 2 ** -40 - 1;
      };
      const x = f32s([1, 9]);
      await device.run(kernel({ x: "f32[]", unused: "f64" }, body), 1, { x, unused: 0 });
      same(x[1], 2 ** -40, "with an f64 scalar, the result");
      await device.run(kernel({ x: "f32[]", unused: "f64" }, body, { real: "f32" }), 1, { x, unused: 0 });
      same(x[1], 0, 'with real: "f32", the result');
      await device.run(kernel({ x: "f32[]" }, body, { real: "f64" }), 1, { x });
      same(x[1], 2 ** -40, 'with real: "f64", the result');
    }),

    test("a multiply and an add round once or twice", async ({ device }) => {
      const x = f32s([1 + 2 ** -12, -1, 9]);
      const fused = kernel({ x: "f32[]" }, ({ x }) => {
        x[2] = x[0] * x[0] + x[1];
      });
      await device.run(fused, 1, { x });
      ok(x[2] === 2 ** -11 || x[2] === 2 ** -11 + 2 ** -24, `2^-11 or 2^-11 + 2^-24, not ${x[2]}`);
    }),
  ],
);
