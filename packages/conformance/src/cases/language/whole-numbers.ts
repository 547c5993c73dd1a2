import { helper } from "@offload-ts/compiler";
import { OffloadError } from "@offload-ts/core";
import { test, testIf, topic } from "../../harness/case.ts";
import { rejects, same } from "../../harness/check.ts";
import { f32s, I32_EDGES, i32s, pairs, U32_EDGES, u32s } from "../../harness/data.ts";
import { compiler, f64, ieee } from "../../harness/needs.ts";
import { type Formulas, kernel } from "../../harness/trial.ts";

/** Shows all 53 bits of a whole number through 32-bit results. */
function putWide(put: (result: number) => void, value: number): void {
  put(value % 67108864);
  put(Math.trunc(value / 67108864));
}

const [wideA, wideB] = pairs([...I32_EDGES, 123456789, -987654321], [1, -1, 3, 1000, -65537, 2097151]);

const wideArithmetic: Formulas = helper(
  (put: (result: number) => void, a: number, b: number): void => {
    putWide(put, a * b);
    putWide(put, a * b + a - b);
    putWide(put, -a - 4294967296);
    putWide(put, Math.abs(a * b));
    putWide(put, Math.min(a * b, a, 5000000000));
    putWide(put, Math.max(a * b, b));
    putWide(put, (a * b) % 4294967311);
    putWide(put, b ** 2 + (b % 1000) ** 5);
    put((a * b) % 1000003);
    put((a * b) | 0);
    put((a * b) >>> 7);
    put(a * b);
    put(a * b > 4294967296 ? 1 : a * b === a ? 2 : 3);
  },
  () => [putWide],
);

const roundedQuotients: Formulas = (put, a, b) => {
  put((a / b) | 0);
  put(~~(a / b));
  put((a / b) >>> 0);
  put(Math.floor(a / b));
  put(Math.ceil(a / b));
  put(Math.round(a / b));
  put(Math.trunc(a / b));
  put(a / b);
  put(Math.floor(a / b) > 2147483647 ? 1 : 0);
  put(Math.floor(a / 7));
  put(Math.ceil(a / 256));
  put(Math.round(a / 2));
  put(Math.round(a / -10));
  put((a / 3) | 0);
  put(Math.floor((a * 1000003) / b) % 1000);
  put(Math.ceil((a * 4097) / (b * 4099)));
};

export const wholeNumbers = topic(
  "whole numbers",
  [compiler],
  [
    test("arithmetic is exact past 32 bits", (t) =>
      t.evaluates({ a: i32s(wideA), b: i32s(wideB), out: "i32" }, wideArithmetic)),

    test("unsigned arithmetic is exact past 32 bits", (t) => {
      const [a, b] = pairs(U32_EDGES, [1, 2, 65535, 1048575]);
      return t.evaluates({ a: u32s(a), b: u32s(b), out: "i32" }, wideArithmetic);
    }),

    testIf([f64], "a large whole is stored exactly as f64", (t) =>
      t.evaluates({ a: i32s(wideA), b: i32s(wideB), out: "f64", real: "f32" }, (put, a, b) => {
        put(a * b + 1);
        put(9007199254740991 - Math.abs(a));
      }),
    ),

    test("no integer passes through f32", (t) =>
      t.evaluates({ a: i32s([0x01000000]), b: i32s([1]), out: "i32" }, (put, a, b) => {
        put(0x01000000 | 1);
        put(a | b);
        put(a + b);
        put(a + 1.0);
        put(Math.ceil((2 ** 25 + 1) / 256));
        put(Math.ceil((a * 2 + b) / 256));
        put(Math.floor(a + b));
        put(Math.round(a + b) + Math.trunc(b) + Math.ceil(b));
      })),

    test("a whole meets a real by being converted once", (t) =>
      t.evaluates({ a: i32s([10001, 46341, 3000000]), b: i32s([10000, 46340, 2999999]), out: "f32" }, (put, a, b) => {
        put(10001 * 10001 - 10000 * 10002);
        put(a * a - b * (b + 2));
        put((a * a - b * (b + 2)) * 0.5);
        put(a * a * 31 + 1);
      })),

    test("Math.fround makes a whole real", (t) =>
      t.evaluates({ a: i32s([16777217, -16777219, 2147483647, 5]), out: "i32" }, (put, a) => {
        put(Math.fround(a));
        put(Math.fround(a) - 16777216);
        put(Math.fround(a) * Math.fround(a) * Math.fround(a) > 1e20 ? 1 : 0);
      })),

    test("a Lehmer generator and a hash give JavaScript's sequences", (t) =>
      t.evaluates({ a: i32s([1, 42, 2147483646, 123456789]), out: "u32" }, (put, seed) => {
        let s = seed;
        for (let k = 0; k < 100; k++) s = (s * 16807) % 2147483647;
        put(s);
        let lcg = seed;
        for (let k = 0; k < 20; k++) lcg = (lcg * 1664525 + 1013904223) % 4294967296;
        put(lcg);
        let h = 2166136261;
        for (let k = 0; k < 9; k++) h = Math.imul(h ^ (seed + k), 16777619) >>> 0;
        put(h);
        let fibonacci = seed & 1;
        let next = 1;
        for (let k = 0; k < 75; k++) [fibonacci, next] = [next, fibonacci + next];
        put(fibonacci % 1000000007);
      })),

    test("an index does not make a product or a quotient whole", async ({ device }) => {
      const y = f32s(24);
      const fractions = kernel({ y: "f32[]" }, ({ y }, { i }) => {
        y[i] = i * 0.25;
        y[8 + i] = 0.25 * i;
        y[16 + i] = i / 2;
      });
      await device.run(fractions, 8, { y });
      same([y[3], y[8 + 3], y[16 + 7]], [0.75, 0.75, 3.5]);
    }),

    test("a variable is real when anything assigned to it is", (t) =>
      t.evaluates({ a: i32s([0, 1, 2, 7]), out: "f32" }, (put, a) => {
        let sum = 0;
        for (let k = 0; k < a; k++) sum += 0.5;
        put(sum);
        let halved = a;
        halved /= 2;
        put(halved);
        let first = 1;
        let second = 1;
        for (let k = 0; k < a; k++) {
          first = second;
          second = first * 1.5;
        }
        put(first);
        put(a > 1 ? a : 0.25);
      })),

    test("every rounding of a signed quotient is exact", (t) => {
      const [a, b] = pairs([...I32_EDGES, 5, -5, 2 ** 25 + 1], [1, -1, 2, -2, 3, -7, 10, 256, 65537, -(2 ** 31)]);
      return t.evaluates({ a: i32s(a), b: i32s(b), out: "i32" }, roundedQuotients);
    }),

    test("every rounding of an unsigned quotient is exact", (t) => {
      const [a, b] = pairs(U32_EDGES, U32_EDGES.slice(1));
      return t.evaluates({ a: u32s(a), b: u32s(b), out: "u32" }, roundedQuotients);
    }),

    test("a quotient stored in a clamped array is rounded exactly", (t) => {
      const [a, b] = pairs([-3, 1, 3, 5, 509, 511, 2 ** 30 + 1, 2 ** 30 + 2 ** 23 + 1], [1, 2, -2, 2 ** 24]);
      return t.evaluates({ a: i32s(a), b: i32s(b), out: "u8c" }, (put, a, b) => put(a / b));
    }),

    test("naming a subexpression or passing it to a function changes nothing", (t) =>
      t.evaluates(
        { a: i32s([2 ** 25 + 1, 2 ** 31 - 1, -(2 ** 30) - 1]), b: i32s([256, 3, 2]), out: "i32" },
        (put, a, b) => {
          const quotient = a / b;
          put(Math.ceil(quotient));
          put(quotient | 0);
          let named = a / b;
          put(Math.floor(named));
          named = (a - 1) / b;
          put(Math.floor(named));
          const divide = (p: number, q: number): number => p / q;
          const roundUp = (value: number): number => Math.ceil(value);
          put(roundUp(divide(a, b)));
          const { ratio } = { ratio: a / b };
          put(Math.round(ratio));
          const product = a * b;
          put((product + 1) % 1000);
        },
      )),

    test("a quotient by zero truncates to 0", (t) =>
      t.evaluates({ a: i32s([5, -5, 0, 6]), b: i32s([0, 0, 0, 3]), out: "i32" }, (put, a, b) => {
        put(((a / b) | 0) + 1);
        put(a / b);
        put(b === 0 ? -1 : a % b);
        put(b !== 0 && Math.floor(a / b) > 1 ? 1 : 2);
      })),

    testIf([ieee], "a division by zero gives JavaScript's answer or an error", async (t) => {
      const byZero: Formulas[] = [(put, a, b) => put(a % b), (put, a, b) => put(Math.floor(a / b))];
      for (const formulas of byZero) {
        await t.evaluates({ a: i32s([5, -5, 0]), b: i32s(3), out: "f32" }, formulas).catch((error) => {
          if (!(error instanceof OffloadError && /zero/.test(error.message))) throw error;
        });
      }
      await t.evaluates({ a: i32s([5, -5, 0]), b: i32s(3), out: "f32" }, (put, a, b) => put(a / b));
    }),

    test("past 2^53 a launch rejects with OVERFLOW, and suggests Math.imul", async (t) => {
      const multiply = kernel({ a: "i32[]", b: "i32[]", y: "i32[]" }, ({ a, b, y }, { i }) => {
        y[i] = (a[i] * b[i]) | 0;
      });
      await t.agrees(multiply, 2, { a: i32s([94906265, -94906265]), b: i32s([94906265, 94906265]), y: i32s(2) });
      for (const sign of [1, -1]) {
        const args = { a: i32s(37, (i) => (i === 29 ? sign * 94906267 : 1)), b: i32s(37, () => 94906267), y: i32s(37) };
        await rejects(t.device.run(multiply, 37, args), "OVERFLOW", "Math.imul");
      }
    }),

    test("a product past 2^64 and a sum that grows past 2^53 are OVERFLOW too", async (t) => {
      const grow = kernel({ x: "u32[]", doublings: "i32[]", y: "i32[]" }, ({ x, doublings, y }, { i }) => {
        const wide = x[i] * 65536;
        let value = wide * wide + 1;
        for (let k = 0; k < doublings[i]; k++) value += value;
        y[i] = value % 1000;
      });
      await t.agrees(grow, 2, { x: u32s([0, 1000]), doublings: i32s([52, 0]), y: i32s(2) });
      await rejects(t.device.run(grow, 2, { x: u32s([0, 65536]), doublings: i32s(2), y: i32s(2) }), "OVERFLOW");
      await rejects(t.device.run(grow, 2, { x: u32s(2), doublings: i32s([1, 70]), y: i32s(2) }), "OVERFLOW");
    }),

    test("an overflow on a path that is not taken is no error", (t) =>
      t.evaluates({ a: i32s([3, 2 ** 31 - 1, -5, -(2 ** 31)]), out: "i32" }, (put, a) => {
        put(Math.abs(a) < 1000 ? a * a * a : 0);
        for (let k = 0; k < 10 - Math.abs(a); k++) put(a * a * a * a + k);
      })),

    test("one kernel stays exact as its scalars grow", async (t) => {
      const scale = kernel({ factor: "i32", offset: "u32", y: "i32[]" }, ({ factor, offset, y }, { i }) => {
        y[i] = Math.floor((i * factor + offset) / 1024) % 1000003;
      });
      for (const [factor, offset] of [
        [3, 0],
        [2 ** 31 - 1, 5],
        [-(2 ** 31), 2 ** 32 - 1],
        [3, 1],
      ]) {
        await t.agrees(scale, 70, { factor, offset, y: i32s(70) });
      }
    }),
  ],
);
