import { test, testIf, topic } from "../../harness/case.ts";
import { everyElement, refuses, rejects, same } from "../../harness/check.ts";
import { i32s } from "../../harness/data.ts";
import { compiler, copies, memory } from "../../harness/needs.ts";
import type { Trial } from "../../harness/trial.ts";
import { add, assign, churn, churned, total } from "./kernels.ts";

async function bytesMoved({ device }: Trial, work: () => Promise<unknown>): Promise<[up: number, down: number]> {
  const before = device.stats();
  await work();
  const after = device.stats();
  return [after.bytesToDevice - before.bytesToDevice, after.bytesFromDevice - before.bytesFromDevice];
}

export const residentData = topic(
  "resident data",
  [compiler],
  [
    test("each clause of `data` moves what it says", async ({ device }) => {
      const [input, scratch, output, both] = [i32s([1, 2, 3]), i32s(3), i32s(3), i32s([10, 20, 30])];
      await device.data({ to: [input], alloc: [scratch], from: [output], tofrom: [both] }, async () => {
        device.run(assign, 3, { from: input, to: scratch });
        device.run(add, 3, { amount: 4, x: scratch });
        device.run(assign, 3, { from: scratch, to: output });
        device.run(add, 3, { amount: 1, x: both });
      });
      same(
        [input, output, both],
        [
          [1, 2, 3],
          [5, 6, 7],
          [11, 21, 31],
        ],
      );
    }),

    test("`update` moves parts of a mapped array both ways", async ({ device }) => {
      const x = i32s(100);
      const [head, tail] = [x.subarray(1, 11), x.subarray(90)];
      await device.enter({ to: [x] });
      await device.update({ to: [head.fill(5)] });
      same(await device.run(total, 100, { x }), 50);
      device.run(add, 10, { amount: 2, x: tail });
      await device.update({ from: [tail] });
      everyElement(tail, 2, "the tail");
      await device.exit({ from: [x] });
      same(
        x,
        i32s(100, (i) => (i >= 90 ? 2 : i >= 1 && i < 11 ? 5 : 0)),
      );
    }),

    test("merged arrays get the union of their directions", async ({ device }) => {
      const x = i32s([1, 2, 3]);
      await device.data({ to: [x], from: [x] }, () => device.run(add, 3, { amount: 1, x }));
      same(x, [2, 3, 4]);
    }),

    test("an array that a kernel writes in part keeps the rest", async ({ device }) => {
      const to = i32s(1000, (i) => i);
      await device.run(assign, 2, { from: i32s([-1, -2]), to });
      same(
        to,
        i32s(1000, (i) => (i < 2 ? -1 - i : i)),
      );
    }),

    test("an argument that overlaps a mapped range is a MAPPING error", async ({ device }) => {
      const all = i32s(8);
      await device.data({ to: [all.subarray(0, 4)] }, async () => {
        await refuses(() => device.run(add, 8, { amount: 1, x: all }), "MAPPING");
      });
      everyElement(all, 0, "the array");
    }),

    testIf([copies], "a launch uploads what it reads, and downloads only what it writes", async (t) => {
      const [from, to] = [i32s(256, (i) => i), i32s(512)];
      same(await bytesMoved(t, () => t.device.run(assign, 256, { from, to })), [3072, 2048], "the bytes up and down");
    }),

    testIf([copies], "launches on mapped arrays copy nothing", async (t) => {
      const x = i32s(256);
      const region = () =>
        t.device.data({ tofrom: [x] }, async () => {
          for (let step = 0; step < 10; step++) await t.device.run(add, 256, { amount: step, x });
        });
      same(await bytesMoved(t, region), [1024, 1024], "the bytes up and down");
      everyElement(x, 45, "x");
    }),

    testIf([memory("shared")], "a device that shares the host's memory copies nothing", async (t) => {
      const x = i32s(256);
      const work = async (): Promise<void> => {
        await t.device.run(add, 256, { amount: 1, x });
        await t.device.data({ tofrom: [x] }, () => t.device.run(add, 256, { amount: 1, x }));
      };
      same(await bytesMoved(t, work), [0, 0], "the bytes up and down");
      everyElement(x, 2, "x");
    }),

    test("a queue that finds a range present waits for its upload", async (t) => {
      const [first, second] = [t.device.queue(), t.device.queue()];
      const x = i32s(t.size(1_000_000, 1000), () => 3);
      first.run(churn, 1, { rounds: t.size(3e6, 3e4), key: 1, x: i32s(1) });
      first.enter({ to: [x] });
      same(await second.run(total, x.length, { x }), 3 * x.length);
      await first.exit({ release: [x] });
    }),

    test("launches that only read never conflict", async ({ device }) => {
      const all = i32s(100, () => 1);
      const views = [all.subarray(0, 60), all.subarray(40), all, all];
      same(await Promise.all(views.map((x) => device.queue().run(total, x.length, { x }))), [60, 60, 100, 100]);
    }),

    test("unordered write-backs to overlapping ranges are refused, and separate ones are not", async (t) => {
      const [first, second] = [t.device.queue(), t.device.queue()];
      const [all, rounds] = [i32s(8), t.size(3e6, 3e4)];
      const slow = first.run(churn, 1, { rounds, key: 1, x: all.subarray(0, 4) });
      await rejects(second.run(add, 1, { amount: 1, x: all.subarray(3) }), "MAPPING", "subarray");
      await Promise.all([slow, second.run(add, 4, { amount: 2, x: all.subarray(4) })]);
      same(all, [churned(0, rounds, 1), 0, 0, 0, 2, 2, 2, 2]);
    }),

    test("ordered launches on overlapping views see each other's results", async ({ device }) => {
      const all = i32s(6);
      const other = device.queue();
      device.run(add, 4, { amount: 1, x: all.subarray(0, 4) });
      device.run(add, 4, { amount: 10, x: all.subarray(2) });
      other.waitFor(device.run(add, 6, { amount: 100, x: all }));
      await other.run(add, 2, { amount: 1000, x: all.subarray(1, 3) });
      same(all, [101, 1101, 1111, 111, 110, 110]);
    }),
  ],
);
