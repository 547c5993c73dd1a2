import type { Device, DeviceArray } from "@offload-ts/core";
import { arrayOfValues } from "@offload-ts/core/internal";
import { test, testIf, topic } from "../../harness/case.ts";
import { everyElement, rejects, same } from "../../harness/check.ts";
import { f32s, f64s, i32s } from "../../harness/data.ts";
import { compiler, f64 } from "../../harness/needs.ts";
import { kernel } from "../../harness/trial.ts";
import { add, total } from "./kernels.ts";

const survey = kernel(
  { x: "f32[]", k: "i32[]" },
  ({ x, k }, { i }) => ({ sum: x[i], least: k[i], count: k[i] & 255, parity: k[i] }),
  { reduce: { sum: "+", least: "min", count: "+", parity: "^" } },
);

const sum = kernel({ x: "f32[]" }, ({ x }, { i }) => x[i], { reduce: "+" });

/** Adds what a reduction has left on the device. */
const addTotal = kernel({ amount: "i32[]", x: "i32[]" }, ({ amount, x }, { i }) => {
  x[i] += amount[0];
});

const checkedTotal = kernel({ at: "i32[]", x: "i32[]" }, ({ at, x }, { i }) => x[at[i]], { reduce: "+" });

async function onlyElement(array: DeviceArray): Promise<unknown> {
  return (await array.read())[0];
}

function scalar(device: Device, value = 0): DeviceArray<"i32"> {
  return device.from(i32s([value]));
}

export const into = topic(
  "reductions into device arrays",
  [compiler],
  [
    test("a record's totals have the bits that the promise gives, however many teams there are", async (t) => {
      const { device } = t;
      const most = t.size(300_007, 4700);
      using x = device.from(f32s(most, (i) => Math.sin(i) * 2 ** (i % 23)));
      using k = device.from(i32s(most, (i) => Math.imul(i + 1, 0x9e3779b1)));
      using doubles = device.from(f64s(6, () => 7));
      const [sum, least, count, parity] = [1, 2, 3, 4].map((at) => doubles.subarray(at, at + 1));
      for (const n of [most, 2200, 1, 0]) {
        const expected = await device.run(survey, n, { x, k });
        same(await device.run(survey, n, { x, k }, { into: { sum, least, count, parity } }), undefined);
        const wanted = [7, expected.sum, expected.least, expected.count, expected.parity, 7];
        same(await doubles.read(), wanted, `over ${n}, the totals`);
      }
    }),

    test("a total is stored as a typed array would store it, and its neighbours stay", async ({ device }) => {
      using x = device.alloc("f32", 2);
      for (const type of ["f32", "u32", "f16", "u8c"] as const) {
        using all = device.alloc(type, 3);
        device.fill(all, 9);
        for (const pair of [
          [-70_000.5, 0.25],
          [2 ** 40, 129.5],
          [2, 0.5],
          [1, 2 ** -24 + 2 ** -30],
        ]) {
          device.copy(x, f32s(pair));
          const expected = await device.run(sum, 2, { x });
          device.run(sum, 2, { x }, { into: all.subarray(1, 2) });
          same(await all.read(), arrayOfValues(type, [9, expected, 9]), `${expected} as ${type}`);
        }
      }
    }),

    testIf([f64], "an f64 sum of teams keeps its bits", async (t) => {
      const { device } = t;
      const teamSum = kernel({ x: "f64[]" }, ({ x }, { team, thread }) => x[team.x * 2 + thread.x], {
        reduce: "+",
        threads: [2],
      });
      const teams = [t.size(5000, 70)] as const;
      using x = device.from(f64s(2 * teams[0], (i) => Math.cos(i) * 2 ** (i % 50)));
      using result = device.alloc("f64", 1);
      device.run(teamSum, { teams }, { x }, { into: result });
      same(await onlyElement(result), await device.run(teamSum, { teams }, { x }));
    }),

    test("the next kernel reads the total, which may replace one of the launch's own elements", async ({ device }) => {
      using x = device.from(i32s(300, () => 1));
      using amount = scalar(device);
      const { bytesFromDevice } = device.stats();
      device.run(total, 300, { x }, { into: amount });
      device.run(addTotal, 300, { amount, x });
      await device.run(total, 300, { x }, { into: x.subarray(0, 1) });
      same(device.stats().bytesFromDevice, bytesFromDevice, "the bytes copied back");
      same(await x.subarray(0, 2).read(), [90_300, 301]);
      await device.run(total, 3, { x: i32s([1, 2, 3]) }, { into: amount, signal: new AbortController().signal });
      same(await onlyElement(amount), 6);
    }),

    test("a launch that fails stores nothing, and stops the readers of its total", async ({ device }) => {
      using x = device.from(i32s([1, 2, 3]));
      using at = device.from(i32s([0, 99]));
      using amount = scalar(device, 5);
      using other = scalar(device);
      await device.run(checkedTotal, 1, { at, x }, { into: other });
      const failing = rejects(device.run(checkedTotal, 2, { at, x }, { into: amount }), "BOUNDS", "99");
      const reading = rejects(device.run(addTotal, 3, { amount, x }), "BOUNDS");
      await Promise.all([failing, reading, device.run(checkedTotal, 1, { at, x: other }, { into: other })]);
      same([await onlyElement(amount), await onlyElement(other), await x.read()], [5, 1, [1, 2, 3]]);
    }),

    test("a whole total past 2^53 is an OVERFLOW", async ({ device }) => {
      const product = kernel({ x: "i32[]" }, ({ x }, { i }) => x[i], { reduce: "*" });
      using x = device.from(i32s(3, () => 2 ** 20));
      using result = device.alloc("f64", 1);
      await device.run(product, 2, { x }, { into: result });
      await rejects(device.run(product, 3, { x }, { into: result }), "OVERFLOW");
      same(await onlyElement(result), 2 ** 40);
    }),

    test("a wrong `into` is refused before anything runs", async ({ device }) => {
      using x = device.alloc("i32", 4);
      using reals = device.alloc("f32", 4);
      const [one, freed] = [x.subarray(0, 1), scalar(device)];
      await device.run(total, 4, { x }, { into: freed });
      device.run(total, 4, { x }, { into: freed });
      freed.free();
      const run = (into: unknown) => device.run(total, 4, { x }, { into: into as never });
      await rejects(run(freed), "ARGUMENT", "freed");
      await rejects(run(x), "ARGUMENT", "one element");
      await rejects(run(i32s(1)), "ARGUMENT", "DeviceArray");
      using bigints = device.alloc("i64", 1);
      await rejects(run(bigints), "ARGUMENT", "BigInt");
      await rejects(run({ sum: one }), "ARGUMENT", "one number");
      await rejects(run({ a: one, b: one }), "ARGUMENT", "same element");
      await rejects(device.run(survey, 4, { x: reals, k: x }, { into: one as never }), "ARGUMENT", "parity");
      await rejects(device.run(add, 4, { amount: 1, x }, { into: one as never }), "ARGUMENT", "reduce");
      everyElement(await x.read(), 0, "x");
    }),
  ],
);
