import { helper } from "@offload-ts/compiler";
import { test, topic } from "../../harness/case.ts";
import { same } from "../../harness/check.ts";
import { f32s, i32s, scattered, u8s } from "../../harness/data.ts";
import { compiler } from "../../harness/needs.ts";
import { kernel } from "../../harness/trial.ts";
import * as library from "./library.ts";
import triple, { boundedSquare, clamp, GRAVITY, PRIMES, square as renamed } from "./library.ts";

const operands = { a: i32s(37, scattered(-9, 9)), b: i32s(37, (i) => i % 5), out: "f32" } as const;

type Output = { y: Int32Array };

export const functions = topic(
  "functions",
  [compiler],
  [
    test("inner functions of every spelling", (t) =>
      t.evaluates(operands, (put, a, b) => {
        const sq = (v: number): number => v * v;
        const cube = function (v: number): number {
          return v * sq(v);
        };
        put(sq(3));
        put(cube(a));
        put(hoisted(a, b));
        function hoisted(p: number, q: number): number {
          return p - q;
        }
        put(((v: number): number => v + b)(a));
        put(
          (function (): number {
            for (let k = 0; k < 9; k++) if (k * k > a) return k;
            return -1;
          })(),
        );
        const scaled = (v: number, factor = 2, offset = factor + 1): number => v * factor + offset;
        put(scaled(a) + scaled(a, 3) + scaled(a, b, 1));
      })),

    test("closures read and write the variables around them", (t) =>
      t.evaluates(operands, (put, a, b) => {
        let state = a;
        const next = (): number => (state = (state * 5 + 3) & 63);
        put(next() - next());
        if (b > 1) next();
        for (let k = 0; k < b; k++) if (next() > 40) break;
        put(state + next());
        const bump = (value: number): number => {
          value += 1;
          return value;
        };
        put(bump(state) * 100 + state);
        const counter = (step: number): (() => number) => {
          let count = 0;
          return () => (count += step);
        };
        const [ones, tens] = [counter(1), counter(10)];
        put(ones() + tens() + ones() + tens());
      })),

    test("functions are specialised for each call, and take and return functions", (t) =>
      t.evaluates(operands, (put, a, b) => {
        const twice = (f: (v: number) => number, v: number): number => f(f(v));
        const adder =
          (amount: number) =>
          (v: number): number =>
            v + amount;
        put(twice(adder(b), a));
        put(twice(adder(0.25), a));
        put(twice(adder(16777217), a) - 33554434);
        put(twice(Math.abs, a));
        put(twice((v) => twice((w) => w * 2 + 1, v), b));
        const { max } = Math;
        put(max(a, b));
      })),

    test("functions take and return arrays", (t) =>
      t.agrees(
        kernel({ x: "f32[]", bytes: "u8[]", y: "f32[]" }, ({ x, bytes, y }, { i }) => {
          const total = (array: ArrayLike<number>): number => {
            let sum = 0;
            for (let k = 0; k < array.length; k++) sum += array[k];
            return sum;
          };
          const ramp = (start: number): Float32Array => {
            const made = new Float32Array(3);
            for (let k = 0; k < 3; k++) made[k] = start + k;
            return made;
          };
          const store = (array: Float32Array, at: number, value: number): void => {
            array[at] = value;
          };
          const [low, high] = [ramp(i), ramp(100)];
          store(low, 1, 0.5);
          store(y, i, total(x) + total(bytes) + total(low) * 2 + total(high) + total([i, 1]));
        }),
        19,
        { x: f32s([0.5, 1.25]), bytes: u8s([200, 100, 7]), y: f32s(19) },
      )),

    test("a body may be an arrow, a method or a function", async ({ device }) => {
      const holder = {
        method({ y }: Output): void {
          y[0] = 1;
        },
      };
      function declared({ y }: Output): void {
        y[1] = 2;
      }
      const expression = function (args: Output): void {
        const { y } = args;
        y[2] = 3;
      };
      const y = i32s(4);
      for (const body of [holder.method, declared, expression, ({ y: out }: Output) => void (out[3] = 4)]) {
        await device.run(kernel({ y: "i32[]" }, body), 1, { y });
      }
      same(y, [1, 2, 3, 4]);
    }),

    test("imported functions and constants, by any kind of import", (t) =>
      t.agrees(
        kernel(
          { x: "f32[]", y: "f32[]" },
          ({ x, y }, { i }) => {
            y[4 * i] = clamp(x[i], -1, 2) * GRAVITY;
            y[4 * i + 1] = renamed(x[i]) + triple(i) + PRIMES[i % PRIMES.length];
            y[4 * i + 2] = library.square(i) + library.GRAVITY;
            y[4 * i + 3] = boundedSquare(x[i]);
          },
          { uses: () => [clamp, GRAVITY, renamed, triple, PRIMES, library.square, library.GRAVITY, boundedSquare] },
        ),
        11,
        { x: f32s(11, (i) => i - 4.5), y: f32s(44) },
      )),

    test("`uses` lists numbers, booleans, tables and objects", (t) => {
      const [count, half, enabled] = [16777217, 0.5, true];
      const bytes = Uint8Array.of(250, 3, 128);
      const weights = [0.25, 0.5, 0.25];
      const grid = [
        [1, 2],
        [3, 4],
      ];
      const settings = { gain: 3, inner: { taps: [1, -1] }, shape: (v: number): number => v * v };
      const listed = kernel(
        { y: "f32[]" },
        ({ y }, { i }) => {
          let sum = enabled ? (count % 10) * half : 0;
          for (let k = 0; k < weights.length; k++) sum += weights[k] * bytes[(i + k) % bytes.length];
          for (const [p, q] of grid) sum += p * q;
          y[i] = sum + settings.shape(settings.gain + i) + settings.inner.taps[i & 1] + grid[i & 1][(i >> 1) & 1];
        },
        { uses: () => [count, half, enabled, bytes, weights, grid, settings] },
      );
      return t.agrees(listed, 9, { y: f32s(9) });
    }),

    test("listed values need not exist until the launch", async ({ device }) => {
      const table = i32s([1]);
      const read = kernel({ y: "i32[]" }, ({ y }, { i }) => void (y[i] = table[0] + late), {
        uses: () => [table, late],
      });
      let late = 10;
      table[0] = 2;
      const [first, second] = [i32s(1), i32s(5000)];
      await device.run(read, 1, { y: first });
      table[0] = 3;
      late = 20;
      await device.run(read, [5000, 1], { y: second });
      same([first[0], second[4999]], [12, 23]);
    }),

    test("one text with different captures gives different kernels", async ({ device }) => {
      const apply = (f: (v: number) => number, table: Int32Array) =>
        kernel({ y: "i32[]" }, ({ y }) => void (y[0] = f(y[0]) + table[y[1]]), { uses: () => [f, table] });
      const times = (factor: number) =>
        helper(
          (v: number): number => v * factor,
          () => [factor],
        );
      const results: number[] = [];
      for (let round = 0; round < 2; round++) {
        const [none, some] = [i32s([0, 0]), i32s([5, 0])];
        const kernels = [
          apply((v) => v + 1, none),
          apply((v) => v * 10, none),
          apply(times(7), none),
          apply(times(8), none),
          apply(times(8), some),
        ];
        for (const made of kernels) {
          const y = i32s([3, 0]);
          await device.run(made, 1, { y });
          results.push(y[0]);
        }
      }
      same(results, [4, 30, 21, 24, 29, 4, 30, 21, 24, 29]);
    }),

    test("`helper` returns its function, and takes outer names as a record", async ({ device }) => {
      // Made from text, as no build tool renames the names of code that it does not process.
      const foreign = new Function("scale", "dot", "return (v) => scale * dot(v, v)");
      const dot = (p: number, q: number): number => p * q;
      const norm: (v: number) => number = foreign(3, dot);
      same(helper(norm, { scale: 3, dot }), norm, "what helper returns");
      const y = i32s([5]);
      await device.run(
        kernel({ y: "i32[]" }, ({ y }) => void (y[0] = norm(y[0])), { uses: () => [norm] }),
        1,
        { y },
      );
      same(y, [75]);
    }),
  ],
);
