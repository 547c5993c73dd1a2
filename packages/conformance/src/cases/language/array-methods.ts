import { test, testIf, topic } from "../../harness/case.ts";
import { refuses, rejects, same } from "../../harness/check.ts";
import { f32s, i32s, scattered } from "../../harness/data.ts";
import { compiler, ieee } from "../../harness/needs.ts";
import { kernel } from "../../harness/trial.ts";

const operands = { a: i32s(67, scattered(-9, 9)), b: i32s(67, (i) => i % 5), out: "f32" } as const;

const WEIGHTS = [1, 4, 6, 4, 1];
const LEVELS = Uint8ClampedArray.of(250, 3, 128, 3);

export const arrayMethods = topic(
  "array methods",
  [compiler],
  [
    test("go through the rows of a parameter, whole or cut short", async (t) => {
      const rows = kernel(
        { x: "f32[]", width: "i32", out: "f32[]" },
        ({ x, width, out }, { i }) => {
          const row = x.subarray(i * width, (i + 1) * width);
          let weighted = 0;
          row.forEach((value, at) => {
            weighted += value * WEIGHTS[at % 5];
          });
          const results = [
            row.reduce((sum, value) => sum + value, 0),
            weighted,
            row.indexOf(3),
            Number(row.some((value) => value > 8)) + 2 * Number(row.every((value) => value > -9)),
            row.at(-2) ?? 0.5,
          ];
          out.set(results, 5 * i);
        },
        { uses: () => [WEIGHTS] },
      );
      await t.agrees(rows, 70, { x: f32s(67 * 19 + 1, scattered(-9, 9)), width: 19, out: f32s(350) });
      await t.agrees(rows, 3, { x: f32s(3 * 700, scattered(-9, 9)), width: 700, out: f32s(15) });
    }),

    test("copy and search private arrays, tuples and outer arrays", async (t) => {
      const mixed = kernel(
        { x: "i32[]", out: "i32[]" },
        ({ x, out }, { i }) => {
          const [window, own] = [x.slice(i, i + 5), out.subarray(12 * i, 12 * i + 12)];
          own.set(window.map((value, at) => value * WEIGHTS[at]).sort());
          own.set(LEVELS.map((level) => level + 3 * x[i]).subarray(i & 1, 3), 5);
          const squares: number[] = [];
          for (let k = 0; k < 3; k++) squares.push(x[i + k] ** 2);
          own[8] = squares.sort((p, q) => q - p).reduce((all, value) => 100 * all + value);
          own[9] = WEIGHTS.lastIndexOf(x[i], x[i + 1]) + 10 * LEVELS.findIndex((level) => level <= x[i]);
          own.fill(window.find((value) => value > 6) ?? -1, -2);
        },
        { uses: () => [WEIGHTS, LEVELS] },
      );
      await t.agrees(mixed, 67, { x: i32s(71, scattered(-9, 9)), out: i32s(12 * 67) });
    }),

    test("`set` copies parts that overlap as if through a temporary", async (t) => {
      const shift = kernel({ x: "i32[]", by: "i32[]" }, ({ x, by }, { i }) => {
        const own = x.subarray(100 * i, 100 * i + 100);
        own.set(own.subarray(10, 60 + i), 10 + by[i]);
        own.set(own.subarray(90, 94), 91 + (by[i] % 3));
      });
      await t.agrees(shift, 20, { x: i32s(2000, (i) => i), by: i32s(20, scattered(-9, 9)) });

      const between = kernel({ to: "i32[]", from: "i32[]" }, ({ to, from }) => to.set(from));
      const x = i32s(100, (i) => i);
      await t.agrees(between, 1, { to: x.subarray(50), from: x.subarray(0, 50) });
      await refuses(
        () => t.device.run(between, 1, { to: x.subarray(1), from: x.subarray(0, 99) }),
        "ARGUMENT",
        "overlap",
      );
    }),

    test("work on team memory, and atomics on a part", async ({ device }) => {
      const halves = kernel(
        { x: "i32[]", totals: "i32[]" },
        ({ x, totals }, { team, thread, shared, barrier, atomicAdd }) => {
          const tile = shared("i32", 32);
          tile.set(x.subarray(32 * team.x + 4 * thread.x, 32 * team.x + 4 * thread.x + 4), 4 * thread.x);
          barrier();
          const half = tile.subarray(16 * (thread.x & 1)).subarray(0, 16);
          const sum = half.reduce((all, value) => all + value);
          atomicAdd(totals.subarray(2 * team.x), thread.x & 1, sum);
        },
        { threads: [8] },
      );
      const totals = i32s(4);
      await device.run(halves, { teams: [2] }, { x: i32s(64, (i) => i), totals });
      same(totals, [480, 1504, 2528, 3552]);
    }),

    testIf([ieee], "`includes` finds NaN, `indexOf` does not, and `sort` puts it last", (t) =>
      t.evaluates({ a: f32s([NaN, -0, 1]), b: f32s([0, NaN, -0]), out: "f32" }, (put, a, b) => {
        const values = Float32Array.of(b, 2, a, 0);
        put(Number(values.includes(a)));
        put(values.indexOf(a));
        put(Number([b, 2].includes(Number.NaN)));
        for (const value of values.sort()) put(1 / value);
      }),
    ),

    test("an index is checked against its part, though the array goes on", async ({ device }) => {
      const peek = kernel({ x: "i32[]", at: "i32" }, ({ x, at }) => x.subarray(2, 5)[at], { reduce: "+" });
      const x = i32s(8, (i) => i);
      same(await device.run(peek, 1, { x, at: 2 }), 4);
      for (const at of [3, -1]) await rejects(device.run(peek, 1, { x, at }), "BOUNDS", `index ${at} `);
    }),

    test("an element that the program tests for is undefined outside its array", async (t) => {
      const blur = kernel({ x: "f32[]", y: "f32[]" }, ({ x, y }, { i }) => {
        y[i] = (x[i - 1] ?? 0) + 2 * x[i] + (x[i + 1] ?? x[0]);
      });
      await t.agrees(blur, 131, { x: f32s(131, scattered(-99, 99)), y: f32s(131) });
      await t.evaluates(operands, (put, a, b) => {
        const [own, rows] = [Int32Array.of(5, 0, b), [[1, 2], [b]]];
        put(own[a] ?? 0.5);
        put(own[a / 2] || 7);
        put(rows[a]?.[b] ?? -1);
        put(Number(own[a * 0.5] === undefined));
      });
    }),

    test("a count that starts from a default loses nothing", async (t) => {
      const histogram = kernel({ key: "i32[]", first: "i32[]", second: "i32[]" }, ({ key, first, second }, { i }) => {
        first[key[i]] = (first[key[i]] ?? 0) + 1;
        const old = second[key[i]] ?? 0;
        second[key[i]] = old + 2;
      });
      const n = t.size(20_000, 300);
      await t.agrees(histogram, n, { key: i32s(n, scattered(0, 3)), first: i32s(4), second: i32s(4) });
    }),
  ],
);
