import type { TypedArrays } from "@offload-ts/core/internal";
import { test, testIf, topic } from "../../harness/case.ts";
import { everyElement, same } from "../../harness/check.ts";
import { arrayOf, f32s, f64s } from "../../harness/data.ts";
import { compiler, f64 } from "../../harness/needs.ts";
import { kernel, untypedKernel, untypedRun } from "../../harness/trial.ts";

type Row = { x: Float32Array; y: Float32Array; s: number };

const SOFTMAXES: Record<string, (row: Row) => void> = {
  "the maximum of the products": ({ x, y, s }) => {
    let m = -Infinity;
    for (let k = 0; k < x.length; k++) m = Math.max(m, x[k] * s);
    for (let k = 0; k < x.length; k++) y[k] = Math.exp(x[k] * s - m);
  },
  "the product of the maximum": ({ x, y, s }) => {
    let m = x[0];
    for (const value of x) if (value > m) m = value;
    for (let k = 0; k < x.length; k++) y[k] = Math.exp(s * x[k] - m * s);
  },
  "products that are stored": ({ x, y, s }) => {
    const scaled = Float32Array.of(x[0] * s, x[1] * s, x[2] * s);
    const m = Math.max(scaled[0], scaled[1], scaled[2]);
    for (let k = 0; k < x.length; k++) y[k] = Math.exp(-m + s * x[k]);
  },
};

const fractions = <T extends "f32" | "f64">(type: T, step: number): TypedArrays[T] =>
  arrayOf(type)(97, (i) => 1 + ((i * step) % 97) / 97);

export const contraction = topic(
  "fusing",
  [compiler],
  [
    test("nothing is fused across Math.fround", async (t) => {
      const formulas = (put: (result: number) => void, a: number, b: number): void => {
        put(Math.fround(a * a) - b);
        put(b - Math.fround(a * (a + 0)));
        put(Math.fround(b + 1) - b);
      };
      await t.evaluates({ a: f32s([4097]), b: f32s([16785408]), out: "f32" }, formulas);
    }),

    test("a product that is also used rounded is not fused", async ({ device }) => {
      for (const [spelling, body] of Object.entries(SOFTMAXES)) {
        const y = f32s(3);
        await untypedRun(device, untypedKernel({ x: "f32[]", y: "f32[]", s: "f32" }, body), 1, {
          x: f32s([1, 5e10, 2]),
          y,
          s: 0.3,
        });
        same(y, [0, 1, 0], `with ${spelling}, the softmax`);
      }
    }),

    test("a product minus itself is 0", async ({ device }) => {
      const difference = kernel({ x: "f32[]", at: "f32[]", y: "f32[]" }, ({ x, at, y }, { i }) => {
        y[i] = x[i] * x[96 - i] - x[96 - at[i]] * x[at[i]];
      });
      const y = f32s(97).fill(9);
      await device.run(difference, 97, { x: fractions("f32", 31), at: f32s(97, (i) => i), y });
      everyElement(y, 0, "y");
    }),

    test('with arithmetic: "strict", each f32 operation rounds', async ({ device }) => {
      const [a, b, y] = [fractions("f32", 5), fractions("f32", 31), f32s(97)];
      const strict = kernel(
        { a: "f32[]", b: "f32[]", y: "f32[]" },
        ({ a, b, y }, { i }) => {
          y[i] = (a[i] * b[i] - 1.5 + a[i]) * 3 + b[i];
        },
        { arithmetic: "strict" },
      );
      await device.run(strict, 97, { a, b, y });
      const { fround: f } = Math;
      same(
        y,
        a.map((each, i) => f(f(f(f(each * b[i]) - 1.5) + each) * 3) + b[i]),
      );
    }),

    testIf([f64], 'with arithmetic: "strict", f64 gives JavaScript\'s bits', (t) =>
      t.agrees(
        kernel(
          { a: "f64[]", b: "f64[]", y: "f64[]" },
          ({ a, b, y }, { i }) => {
            let sum = 0.1;
            for (let k = 0; k < a.length; k++) sum += a[k] * b[i] - Math.sqrt(b[k]) / a[i];
            y[i] = sum * a[i] + b[i];
          },
          { arithmetic: "strict" },
        ),
        97,
        { a: fractions("f64", 5), b: fractions("f64", 31), y: f64s(97) },
      ),
    ),
  ],
);
