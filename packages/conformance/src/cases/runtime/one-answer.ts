import { test, topic } from "../../harness/case.ts";
import { refuses, rejects, same } from "../../harness/check.ts";
import { f32s, i32s } from "../../harness/data.ts";
import { compiler } from "../../harness/needs.ts";
import { kernel } from "../../harness/trial.ts";
import { add, assign, churn, churned, failIf, total } from "./kernels.ts";

const ones = (): Int32Array => i32s(4, () => 1);

const setOrFail = kernel({ flag: "i32[]", y: "i32[]" }, ({ flag, y }, { i }) => {
  y[i] = flag[flag[0]];
});

/** What a program sees does not depend on whether its device copies. */
export const oneAnswer = topic(
  "one answer on every device",
  [compiler],
  [
    test("an element of a `from` array that no kernel wrote keeps the host's value", async ({ device }) => {
      await device.run(add, 4, { amount: 1, x: i32s(4, () => 1234) });
      const [y, untouched, whole] = [ones(), ones(), ones()];
      await device.data({ from: [y, untouched, whole] }, () => {
        device.run(assign, 1, { from: i32s([7]), to: y });
        device.run(assign, 4, { from: i32s([1, 2, 3, 4]), to: whole });
      });
      same([y, untouched, whole], [[7, 1, 1, 1], ones(), [1, 2, 3, 4]]);
    }),

    test("an `alloc` array starts as zeros, and the host's is left alone", async ({ device }) => {
      await device.run(add, 4, { amount: 1, x: i32s(4, () => 1234) });
      const x = ones();
      const sum = await device.data({ alloc: [x] }, () => {
        device.run(add, 2, { amount: 5, x });
        return device.run(total, 4, { x });
      });
      same([sum, x], [10, ones()]);
      device.enter({ alloc: [x] });
      device.update({ to: [x.subarray(1, 2)] });
      await device.exit({ from: [x] });
      same(x, [0, 1, 0, 0]);
    }),

    test("a first kernel that fails leaves none of an earlier launch's data to be seen", async ({ device }) => {
      await device.run(add, 4, { amount: 1, x: i32s(4, () => 1234) });
      const y = device.alloc("i32", 4);
      await rejects(device.run(setOrFail, 4, { flag: i32s([9]), y }), "BOUNDS");
      same(await y.read(), [0, 0, 0, 0]);
      y.free();
    }),

    test("what any holder asked back comes back when the last one leaves, however that one ends", async ({
      device,
    }) => {
      const thrown = new Error("the holder's own");
      const endings = [() => {}, () => Promise.reject(thrown), () => void device.run(failIf, 1, { flag: ones() })];
      for (const ending of endings) {
        const y = ones();
        const holder = device.data({ to: [y] }, async () => {
          await device
            .queue()
            .data({ tofrom: [y.subarray(1)] }, () => device.run(add, 3, { amount: 1, x: y.subarray(1) }));
          await ending();
        });
        const failed = await holder.then(
          () => false,
          () => true,
        );
        same([failed, y, device.isPresent(y)], [ending !== endings[0], [1, 2, 2, 2], false]);
      }
    }),

    test("`fill` and `copy` of a mapped array see its newest contents, and leave both sides right", async ({
      device,
    }) => {
      const [all, z] = [i32s(6, () => 1), i32s(6)];
      const y = all.subarray(1, 5);
      await device.data({ tofrom: [y] }, async () => {
        device.run(add, 4, { amount: 1, x: y });
        await device.copy(z, all);
        same(z, [1, 2, 2, 2, 2, 1], "a copy of a partly mapped array");
        await device.fill(all.subarray(0, 3), 50);
        same([all[0], all[2], await device.run(total, 4, { x: y })], [50, 50, 104], "after fill");
        await device.copy(y.subarray(1), y.subarray(0, 3));
        same([all[3], all[4], await device.run(total, 4, { x: y })], [50, 2, 152], "after an overlapping copy");
      });
      same(all, [50, 50, 50, 50, 2, 1]);
    }),

    test("`from` takes the contents at the call, and `read` gives a new array", async ({ device }) => {
      const source = i32s([1, 2, 3, 4]);
      device.callback(() => {});
      const x = device.from(source.subarray(1));
      source.fill(0);
      device.run(add, 3, { amount: 10, x });
      const [early, part] = [x.read(), x.subarray(1).read()];
      device.run(add, 3, { amount: 10, x });
      same(
        [await early, await part, await x.read()],
        [
          [12, 13, 14],
          [13, 14],
          [22, 23, 24],
        ],
      );
      const empty = await device.from(f32s(0)).read();
      same([x.type, x.length, empty instanceof Float32Array, empty.length], ["i32", 3, true, 0]);
      x.free();
      await rejects(x.read(), "ARGUMENT", "freed");
      await refuses(() => device.from([1] as never), "ARGUMENT", "typed array");
    }),

    test("`read` waits for every queue's writes, has their errors, and holds back later ones", async (t) => {
      const [first, second, third] = [t.device.queue(), t.device.queue(), t.device.queue()];
      const [x, rounds] = [t.device.alloc("i32", 2), t.size(2e6, 2e4)];
      first.run(churn, 1, { rounds, key: 1, x: x.subarray(0, 1) });
      second.run(churn, 1, { rounds: 1, key: 2, x: x.subarray(1) });
      const contents = x.read();
      await third.fill(x, -1);
      same(await contents, [churned(0, rounds, 1), 2]);
      first.run(setOrFail, 2, { flag: i32s([9]), y: x });
      await rejects(x.read(), "BOUNDS");
      x.free();
    }),

    test("`prepare` compiles, runs nothing and changes no array", async ({ runtime, device }) => {
      const triple = kernel({ x: "i32[]" }, ({ x }, { i }) => void (x[i] *= 3));
      const [x, heard] = [ones(), [] as string[]];
      const unsubscribe = runtime.subscribe(({ type }) => void heard.push(type));
      await device.prepare(triple, 4, { x });
      same([heard.splice(0), x], [["compile"], ones()]);
      await device.run(triple, 4, { x });
      unsubscribe();
      same([heard.includes("compile"), x], [false, [3, 3, 3, 3]]);
      await rejects(device.prepare(triple, 4, { x: 1 as never }), "ARGUMENT");
    }),
  ],
);
