import { test, testIf, topic } from "../../harness/case.ts";
import { near, same } from "../../harness/check.ts";
import {
  f32s,
  f64s,
  I32_EDGES,
  i32s,
  pairs,
  SPECIAL_REALS,
  scattered,
  U32_EDGES,
  u8s,
  u32s,
} from "../../harness/data.ts";
import { compiler, f64 } from "../../harness/needs.ts";
import { type Formulas, kernel } from "../../harness/trial.ts";

const [edgesA, edgesB] = pairs([...I32_EDGES, 1735689674, 2000000039, 40001, 123456789], [0, 1, -1, 3, 60, -65537]);

const quotients: Formulas = (put, a, b) => {
  put(Math.floor((a / 60) % 60));
  put(Math.floor(a / 10 / 3));
  put(Math.round((a / b) * 7) % 1000);
  put((a / 2) * (b + 1) + 1);
  put(Math.ceil(a / 3 - a / b));
  put(Math.floor(a * 0.1));
  put(Math.trunc(Math.abs(a / 7 - b) * 1e6));
  put(a / 3 === a / b ? 1 : a / 3 < (a - 1) / 3 + 0.25 ? 2 : 3);
  put(Number.isInteger(a / 4 + 0.5) ? 1 : 0);
  put(Math.floor(b > 0 ? a / b : a / 5));
  put(Math.ceil(b > 0 ? 2 ** 32 / (2 ** 31 - 1) : 0));
};

/** A whole number that is 0 may be -0, which shows once it is divided by or stored as a real. */
const signsOfZero: Formulas = (put, a, b) => {
  put(-a);
  put(a * b);
  put(a % 2);
  put(-a - b * 0);
  put(-a + a * -1);
  put(Math.ceil(a / 7));
  put(Math.floor(-a / 7));
  put(Math.round(a / -5));
  put(Math.min(a * b, 0));
  put(Math.max(-a, -b));
  put(Math.sign(a * b));
  put(1 / (a * b) > 0 ? 1 : 2);
  let product = 1;
  for (let k = 0; k < 3; k++) product *= k === 1 ? a : b;
  put(product);
};

const SPECIAL_DOUBLES = [
  ...SPECIAL_REALS,
  1.5,
  2.5,
  2 ** 52 + 1,
  2 ** 52 - 0.5,
  2 ** -1022,
  5e-324,
  3e-310,
  1e-40,
  1.7e308,
];

/** Pairs of doubles: special ones, any bits at all, and near neighbours, whose sums cancel and tie. */
function doublePairs(): [Float64Array, Float64Array] {
  const [specialA, specialB] = pairs(SPECIAL_DOUBLES);
  const any = new Float64Array(u32s(1600, (i) => Math.imul(scattered(0, 2 ** 29 - 1)(i), 40503 * 65537)).buffer);
  const ordinary = (i: number): number => (scattered(-1e8, 1e8)(i) / 3) * 2 ** scattered(-60, 30)(i + 1);
  const near = (i: number): number => -ordinary(i) * (1 + scattered(-3, 3)(i) * 2 ** -scattered(1, 56)(i + 2));
  return [
    f64s([...specialA, ...any.subarray(0, 400), ...f64s(800, (i) => ordinary(i % 400))]),
    f64s([...specialB, ...any.subarray(400), ...f64s(400, near), ...f64s(400, (i) => ordinary(i + 999))]),
  ];
}

export const doubles = topic(
  "whole numbers and literals",
  [compiler],
  [
    test("quotients that are computed with give JavaScript's value", async (t) => {
      await t.evaluates({ a: i32s(edgesA), b: i32s(edgesB), out: "i32" }, quotients);
      const [a, b] = pairs(U32_EDGES);
      await t.evaluates({ a: u32s(a), b: u32s(b), out: "u32" }, quotients);
    }),

    test("small whole numbers are not rounded to the wrong side of an integer", (t) =>
      t.evaluates({ a: u8s(256, (i) => i), b: u8s(256, scattered(1, 255)), out: "i32" }, (put, a, b) => {
        put(Math.floor((a / 49) * 49));
        put(Math.ceil((a / b) * b));
        put((a / 255) * 255);
        put(a / 3 + b / 3);
        put((a / 10 / 3) * 30 === a ? 1 : 0);
      })),

    test("small whole numbers that grow large are rounded once, when they are stored", (t) =>
      t.evaluates({ a: u8s(64, scattered(1, 255)), b: u8s(64, (i) => i + 1), out: "f32" }, (put, a, b) => {
        put(((a * 100) / (b / 100)) ** 2);
        put(2 ** b + 1 - 2 ** b);
        let grown = a / 3;
        for (let k = 0; k < (b & 7); k++) grown = grown * 31 + 1;
        put(grown);
        put(grown + 1 - grown);
      })),

    test("powers, digits and triangular numbers are exact", (t) =>
      t.evaluates({ a: i32s(64, (k) => k - 6), b: i32s(64, (k) => 40001 + 97 * k), out: "i32" }, (put, k, n) => {
        put(2 ** k - 1);
        put(Math.floor(123456789 / 10 ** k) % 10);
        put(3 ** k % 1000);
        put(n * 0.5 ** k);
        put((n * (n + 1)) / 2 + 1);
        put((k & 7) ** (n & 15) % 1000003);
        put(Math.pow(-3, k & 31) + 1);
      })),

    test("loops keep a whole number whole through divisions", (t) =>
      t.evaluates({ a: i32s([1, 27, 9663, 77671, 159487]), out: "i32" }, (put, start) => {
        let [n, steps, peak] = [start, 0, 0];
        for (; n !== 1; steps++) {
          n = n % 2 === 0 ? n / 2 : 3 * n + 1;
          peak = Math.max(peak, n);
        }
        put(steps);
        put(peak % 1000003);
        let ways = 1;
        for (let k = 0; k < 20; k++) ways = (ways * (40 + (start & 7) - k)) / (k + 1);
        put(ways % 1000003);
        let seed = start;
        for (let k = 0; k < 9; k++) seed = (seed * 16807) % 2147483647;
        seed /= 2147483647;
        put(seed * 1e9);
      })),

    test("a start of Infinity or Number.MAX_VALUE makes nothing real", async (t) => {
      const extremes = kernel({ x: "i32[]", real: "f32[]", y: "i32[]" }, ({ x, real, y }, { i }) => {
        let [least, most, smallest, closest] = [Infinity, -Infinity, Number.MAX_VALUE, Number.MAX_VALUE];
        for (let k = 0; k < i; k++) {
          least = Math.min(least, x[k]);
          if (x[k] > most) most = x[k];
          if (x[k] < smallest) smallest = x[k];
          closest = Math.min(closest, real[k]);
        }
        y[4 * i] = least === Infinity ? -1 : least;
        y[4 * i + 1] = most + 2;
        y[4 * i + 2] = smallest === Number.MAX_VALUE ? -1 : smallest;
        y[4 * i + 3] = closest < Infinity ? Math.min(closest * 4, 1000) : -1;
      });
      await t.agrees(extremes, 4, { x: i32s([16777219, 16777217, 16777221]), real: f32s([3.5, 1.25, 9]), y: i32s(16) });
    }),

    test("a reduction keeps them exact", async (t) => {
      const x = i32s(300, (i) => 16777217 + ((i * 7) % 300) * 2);
      const totals = kernel(
        { x: "i32[]" },
        ({ x }, { i }) => ({ least: i % 3 === 1 ? x[i] : Infinity, halves: x[i] / 2, steps: ((i * (i + 1)) / 2) * 15 }),
        { reduce: { least: "min", halves: "+", steps: "+" } },
      );
      await t.agrees(totals, 300, { x });
      await t.agrees(totals, 1, { x });
    }),

    test("a rounded real counts as a whole number", (t) => {
      const [a, b] = pairs([5.5, -5.5, 0.25, 1234.75, 16777215, 3e9, 1e30], [2.5, -77.25]);
      return t.evaluates({ a: f32s(a), b: f32s(b), out: "i32" }, (put, x, y) => {
        put((Math.floor(x) * 73856093) % 1000);
        put((Math.floor(x) * 73856093) ^ (Math.round(y) * 19349663));
        put(Math.ceil(x) * 4097 + Math.trunc(y));
        put(Math.round(x) + 1);
      });
    }),

    test("rounded reals make an exact index, small or not", (t) =>
      t.agrees(
        kernel({ x: "f32[]", table: "i32[]", width: "i32", y: "i32[]" }, ({ x, table, width, y }, { i }) => {
          const [row, other] = [Math.floor(x[i]), Math.round(x[i] - 0.5)];
          y[i] = table[(row + 1) * width + Math.min(i, 3) - other * width];
        }),
        6,
        { x: f32s([0.5, 2.5, 4095.5, 4096.5, 1e6 + 0.5, -77.5]), table: i32s(4200, (i) => i), width: 4097, y: i32s(6) },
      )),

    test("random bits over 2^32 stay below 1", (t) =>
      t.evaluates({ a: u32s([4294967295, 4294967168, 2 ** 31, 123456789]), out: "f32", ulps: 6 }, (put, bits) => {
        put(Math.log(1 - bits / 2 ** 32));
        put(1 - bits / 4294967296);
        put(bits / 4294967296);
      })),

    test("a constant keeps its meaning", (t) =>
      t.evaluates({ a: f32s([1, 0.5, 0, 3e38]), out: "f32", ulps: 6 }, (put, u) => {
        put(Math.log(1 - Math.min(u, 1 - Number.EPSILON)));
        put(Math.log(Math.max(u, 1e-300)));
        put(u * 1e-50 * 1e45);
        put((u * 1e300) / 1e299 / 100);
        put(u + Number.MIN_VALUE > 0 ? 1 : 2);
        put(u < 1 + 1e-10 ? 1 : 2);
        put(u / (u + 1e-60));
        put([1e-70, 1e-80, 1e-90, 1e-60, 1e-50][u > 0 ? 1 : 4] * Math.sqrt(u + 1) * 1e60);
      })),

    test("tables and a private Float64Array hold what f32 cannot", (t) =>
      t.evaluates({ a: i32s([16777217, -2147483647, 5, 6]), out: "i32" }, (put, a) => {
        const kept = new Float64Array(3);
        kept[a & 1] = a * 4097;
        kept[2] = a / 3;
        put(kept[a & 1] % 1000003);
        put(kept[2] * 3);
        put(a * [0.1, 0.25, 1e10 + 1, 1 / 3, 7][a & 3]);
      })),

    test("each operation on doubles rounds as JavaScript's does, with or without f64 hardware", (t) => {
      const [left, right] = doublePairs();
      const operate = kernel(
        { y: "f64[]" },
        ({ y }, { i }) => {
          const [a, b] = [left[i], right[i]];
          const flags = (a < b ? 1 : 0) + (a <= b ? 2 : 0) + (a === b ? 4 : 0);
          const rounded = [
            Math.floor(a),
            Math.ceil(a),
            Math.trunc(b),
            Math.round(b),
            Uint8ClampedArray.of(b)[0],
            a | 0,
          ];
          const results = [
            a + b,
            a - b,
            a * b,
            a / b,
            a % b,
            Math.sqrt(a),
            Math.min(a, b),
            Math.max(a, b),
            Math.fround(a),
          ];
          let at = 16 * i;
          for (const result of [...results, ...rounded, flags]) y[at++] = result;
        },
        { real: "f32", uses: () => [left, right] },
      );
      return t.agrees(operate, left.length, { y: f64s(16 * left.length) });
    }),

    test("the sign of a zero is JavaScript's", (t) => {
      const [a, b] = pairs([0, 1, -1, -4, 6]);
      return t.evaluates({ a: i32s(a), b: i32s(b), out: "f32" }, signsOfZero);
    }),

    test("a launch's bits do not depend on the launches before it", async ({ device }) => {
      const ramp = () =>
        kernel({ step: "i32", y: "f32[]" }, ({ step, y }, { i }) => {
          y[i] = (i * 0.1 + step / 7) * 0.3;
        });
      const [fresh, used, alone, after] = [ramp(), ramp(), f32s(200), f32s(200)];
      for (const step of [1, 2 ** 30, 77, -(2 ** 31), 2 ** 20]) await device.run(used, 200, { step, y: after });
      await device.run(used, 200, { step: 3, y: after });
      await device.run(fresh, 200, { step: 3, y: alone });
      same(after, alone);
      near(alone[199], (19.9 + 3 / 7) * 0.3, 1e-6);
    }),

    testIf([f64], "past 2^53 they round in an f64 kernel", async (t) => {
      await t.evaluates(
        { a: i32s([0, 18, 25, 171]), b: i32s([3, 2 ** 31 - 1, 94906267, -5]), out: "f64" },
        (put, n, b) => {
          let factorial = 1;
          for (let k = 2; k <= n; k++) factorial *= k;
          put(factorial);
          put(factorial % 1000003);
          put(b * b + 1);
          put((b * b * b - n) | 0);
          put(Math.floor((b * b) / 3));
          put(b * b * 3 - (b * b - 1) * 3);
        },
      );
      const totals = kernel(
        { x: "u32[]", unused: "f64[]" },
        ({ x }, { i }) => ({ sum: x[i] * 2 ** 20, product: x[i] }),
        {
          reduce: { sum: "+", product: "*" },
        },
      );
      await t.agrees(totals, 8, { x: u32s(8, () => 2 ** 31), unused: f64s(1) });
    }),
  ],
);
