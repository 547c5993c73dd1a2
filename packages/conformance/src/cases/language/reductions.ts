import { test, testIf, topic } from "../../harness/case.ts";
import { near, rejects, same } from "../../harness/check.ts";
import { f32s, f64s, i32s, scattered, u32s } from "../../harness/data.ts";
import { compiler, f64, ieee } from "../../harness/needs.ts";
import { kernel } from "../../harness/trial.ts";

const everyOperator = () =>
  kernel(
    { x: "i32[]" },
    ({ x }, { i }) => ({
      sum: x[i],
      product: i % 97 === 0 && i < 2000 ? -3 : 1,
      least: x[i],
      most: x[i],
      all: x[i] | 0x0ff0,
      any: x[i] & 0x70f0f0f0,
      parity: x[i],
    }),
    { reduce: { sum: "+", product: "*", least: "min", most: "max", all: "&", any: "|", parity: "^" } },
  );

const realOperators = (type: "f32[]" | "f64[]") =>
  kernel({ x: type }, ({ x }, { i }) => ({ sum: x[i], product: x[i], least: x[i], most: x[i] }), {
    reduce: { sum: "+", product: "*", least: "min", most: "max" },
  });

const realSum = () => kernel({ x: "f32[]" }, ({ x }, { i }) => x[i], { reduce: "+" });

const powersOfTwo = (i: number): number => [2, -0.5, 0.25, 4][i % 4];

export const reductions = topic(
  "reductions",
  [compiler],
  [
    test("every operator on whole numbers, over many sizes", async (t) => {
      const all = everyOperator();
      const x = i32s(t.size(200_003, 5003), (i) => Math.imul(i + 1, 0x9e3779b1));
      for (const n of [1, 2, 31, 33, 257, 1025, x.length]) await t.agrees(all, n, { x });
    }),

    test("every operator on f32", async (t) => {
      const all = realOperators("f32[]");
      for (const n of [1, 7, 50]) await t.agrees(all, n, { x: f32s(50, powersOfTwo) });
    }),

    testIf([f64], "every operator on f64", (t) =>
      t.agrees(realOperators("f64[]"), 301, { x: f64s(301, (i) => (i === 200 ? 1 + 2 ** -40 : powersOfTwo(i))) }),
    ),

    test("no work gives the identity", async (t) => {
      await t.agrees(everyOperator(), 0, { x: i32s(0) });
      await t.agrees(realOperators("f32[]"), [3, 0], { x: f32s(0) });
    }),

    test("the identity never wins", async (t) => {
      const most = kernel({ x: "f32[]" }, ({ x }, { i }) => x[i], { reduce: "max" });
      same(await t.device.run(most, 3, { x: f32s([-8, -3, -5]) }), -3);
      await t.agrees(everyOperator(), 3, { x: i32s([-8, -3, -5]) });
      const least = kernel({ x: "u32[]" }, ({ x }, { i }) => x[i], { reduce: "min" });
      same(await t.device.run(least, 2, { x: u32s([2 ** 32 - 1, 2 ** 32 - 2]) }), 2 ** 32 - 2);
    }),

    test("logical reductions give booleans", async (t) => {
      const tests = kernel({ x: "i32[]" }, ({ x }, { i }) => ({ all: x[i] < 700, any: x[i] === 300, count: 1 }), {
        reduce: { all: "&&", any: "||", count: "+" },
      });
      for (const n of [0, 300, 700, 701]) await t.agrees(tests, n, { x: i32s(701, (i) => i) });
    }),

    test("a bare return, or none, adds nothing", async (t) => {
      const some = kernel(
        { x: "i32[]", floor: "i32", seen: "i32[]" },
        ({ x, floor, seen }, { i }) => {
          if (x[i] < floor) return;
          seen[i] = 1;
          for (let k = 0; k < 3; k++) if (x[i] % 5 === k) return { count: 1, least: x[i], half: x[i] * 0.5 };
        },
        { reduce: { count: "+", least: "min", half: "max" } },
      );
      for (const floor of [40, 1000])
        await t.agrees(some, 333, { x: i32s(333, scattered(0, 99)), floor, seen: i32s(333) });
    }),

    test("over two and three dimensions", async (t) => {
      const weighted = kernel({}, (_, { i, j, k }) => i * 10007 + j * 101 + k, { reduce: "+" });
      await t.agrees(
        kernel({}, (_, { i, j }) => i * 10007 + j * 101, { reduce: "+" }),
        [37, 19],
        {},
      );
      await t.agrees(weighted, [5, 3, 67], {});
    }),

    testIf([ieee], "min and max pass NaN on, and tell the zeros apart", async (t) => {
      const extremes = kernel({ x: "f32[]" }, ({ x }, { i }) => ({ least: x[i], most: x[i] }), {
        reduce: { least: "min", most: "max" },
      });
      for (const at of [0, 517, 999]) await t.agrees(extremes, 1000, { x: f32s(1000, (i) => (i === at ? NaN : i)) });
      await t.agrees(extremes, 1000, { x: f32s(1000, (i) => (i % 3 ? 0 : -0)) });
    }),

    testIf([ieee], "a sum passes on infinities and NaN", async (t) => {
      const sum = realSum();
      await t.agrees(sum, 500, { x: f32s(500, (i) => (i === 3 ? Infinity : 1)) });
      await t.agrees(sum, 500, { x: f32s(500, (i) => (i === 3 ? Infinity : i === 400 ? -Infinity : 1)) });
    }),

    test("a whole sum is exact up to 2^53, and OVERFLOW past it", async (t) => {
      const sum = kernel({ x: "u32[]", factor: "i32" }, ({ x, factor }, { i }) => x[i] * factor + 1, { reduce: "+" });
      const x = u32s(8192, () => 2 ** 32 - 1);
      await t.agrees(sum, 2000, { x, factor: 1023 });
      await rejects(t.device.run(sum, 3000, { x, factor: 1023 }), "OVERFLOW");
      // This total is a little under 2^64, so a 64-bit sum would wrap to a small number.
      await rejects(t.device.run(sum, 4096, { x, factor: 2 ** 20 }), "OVERFLOW");
    }),

    test("a whole product past 2^53 is OVERFLOW", async (t) => {
      const product = kernel({ x: "i32[]" }, ({ x }, { i }) => x[i], { reduce: "*" });
      await t.agrees(product, 33, { x: i32s(70, () => 3) });
      await rejects(t.device.run(product, 70, { x: i32s(70, () => 2) }), "OVERFLOW");
    }),

    test("a long f32 sum does not stall", async (t) => {
      const n = t.size(1e8, 1e5);
      const copies = kernel({ x: "f32[]" }, ({ x }, { i }) => x[i & 1], { reduce: "+" });
      near(await t.device.run(copies, n, { x: f32s([0.1, 0.1]) }), n / 10, 1e-6);
    }),

    test("a real sum has the same bits on every run", async (t) => {
      const x = f32s(t.size(1_000_003, 10_003), (i) => scattered(1, 1e6)(i) * 1.1 ** (i % 50));
      const sum = realSum();
      const first = await t.device.run(sum, x.length, { x });
      near(
        first,
        x.reduce((total, value) => total + value, 0),
        1e-6,
      );
      for (let run = 0; run < 5; run++) same(await t.device.run(sum, x.length, { x }), first);
    }),

    test("eight queues reduce at once", async (t) => {
      const n = t.size(500_000, 2000);
      const sum = kernel({ offset: "i32" }, ({ offset }, { i }) => i + offset, { reduce: "+" });
      const offsets = [1, 2, 3, 4, 5, 6, 7, 8];
      const launches = offsets.flatMap((offset) => {
        const queue = t.device.queue();
        return [queue.run(sum, n, { offset }), queue.run(sum, n, { offset: offset + 8 })];
      });
      const total = (offset: number): number => (n * (n - 1)) / 2 + n * offset;
      same(
        await Promise.all(launches),
        offsets.flatMap((offset) => [total(offset), total(offset + 8)]),
      );
    }),
  ],
);
