import { test, testIf, topic } from "../../harness/case.ts";
import { everyElement, rejects, same, word } from "../../harness/check.ts";
import { f32s, i32s, u32s } from "../../harness/data.ts";
import { compiler, ieee } from "../../harness/needs.ts";
import { kernel } from "../../harness/trial.ts";

const lookUp = (index: "i32[]" | "u32[]" | "f32[]") =>
  kernel({ table: "i32[]", at: index, y: "i32[]" }, ({ table, at, y }, { i }) => {
    y[i] = table[at[i]];
  });

export const faults = topic(
  "faults",
  [compiler],
  [
    test("a load outside its array is BOUNDS, with the array and the index", async (t) => {
      const gather = lookUp("i32[]");
      const table = i32s(10, (i) => i * i);
      for (const [item, index] of [
        [0, 10],
        [17, -1],
        [66, 2 ** 31 - 1],
        [40, -(2 ** 31)],
        [3, 2 ** 30],
      ]) {
        const at = i32s(67, (i) => (i === item ? index : i % 10));
        await rejects(t.device.run(gather, 67, { table, at, y: i32s(67) }), "BOUNDS", word("table"), word(index));
      }
      await rejects(t.device.run(gather, 1, { table: i32s(0), at: i32s(1), y: i32s(1) }), "BOUNDS", word("table"));
      await t.agrees(gather, 67, { table, at: i32s(67, (i) => i % 10), y: i32s(67) });
    }),

    test("a store outside its array touches nothing", async ({ device }) => {
      const shift = kernel({ by: "i32", target: "i32[]" }, ({ by, target }, { i }) => {
        target[i + by] = 1;
      });
      for (const [n, by, index] of [
        [51, 0, 50],
        [50, 1, 50],
        [50, -1, -1],
      ]) {
        const all = i32s(150);
        // The whole buffer is mapped, so that a stray store would come back from a device that works on a copy.
        await device.data({ tofrom: [all] }, async () => {
          await rejects(
            device.run(shift, n, { by, target: all.subarray(50, 100) }),
            "BOUNDS",
            word("target"),
            word(index),
          );
        });
        everyElement(all.subarray(0, 50), 0, "before the array, all");
        everyElement(all.subarray(100), 0, "after the array, all");
      }
    }),

    test("an index does not wrap into range at 2^32", async ({ device }) => {
      const scaled = kernel({ table: "i32[]", at: "u32[]" }, ({ table, at }, { i }) => table[at[i] * 65536 + 1], {
        reduce: "+",
      });
      await rejects(device.run(scaled, 2, { table: i32s(4), at: u32s([0, 65536]) }), "BOUNDS", word(2 ** 32 + 1));
      const args = { table: i32s(4), at: u32s([2 ** 32 - 1]), y: i32s(1) };
      await rejects(device.run(lookUp("u32[]"), 1, args), "BOUNDS", word(2 ** 32 - 1));
    }),

    testIf([ieee], "a real index must be a whole number in range", async ({ device }) => {
      const floored = kernel({ table: "i32[]", at: "f32[]" }, ({ table, at }, { i }) => table[Math.floor(at[i])], {
        reduce: "+",
      });
      const table = i32s([5, 6]);
      same(await device.run(floored, 3, { table, at: f32s([-0, 0.5, 1.5]) }), 16);
      for (const index of [-0.5, 2, 2 ** 32, 1e30, Infinity, NaN]) {
        await rejects(device.run(floored, 1, { table, at: f32s([index]) }), ["BOUNDS", "OVERFLOW"]);
      }
      await rejects(device.run(lookUp("f32[]"), 1, { table, at: f32s([0.5]), y: i32s(1) }), ["BOUNDS", "COMPILE"]);
    }),

    test("private arrays and listed tables are checked too", async (t) => {
      const listed = Int32Array.of(1, 2, 3);
      const local = kernel(
        { at: "i32[]" },
        ({ at }) => {
          const own = new Int32Array(4);
          own[at[0]] = 5;
          return own[3] + listed[at[1]] + [10, 20][at[2]];
        },
        { reduce: "+", uses: () => [listed] },
      );
      await t.agrees(local, 1, { at: i32s([3, 2, 1]) });
      for (const at of [
        [4, 0, 0],
        [-1, 0, 0],
        [0, 3, 0],
        [0, 0, 2],
      ]) {
        await rejects(t.device.run(local, 1, { at: i32s(at) }), "BOUNDS");
      }
    }),

    test("the guarded side does not run", (t) =>
      t.agrees(
        kernel({ n: "i32", a: "i32[]", y: "i32[]" }, ({ n, a, y }, { i }) => {
          let found = i < n && a[i] > 0 ? 1 : 0;
          if (i >= a.length || a[i] < 0) found += 2;
          found += i > 0 && i <= n ? a[i - 1] : 0;
          for (let k = n; k < i - 100; k++) found += a[n];
          if (n > 1000) found += a[-1];
          if (i >= n) {
            y[i] = found;
            return;
          }
          y[i] = found + a[i];
        }),
        40,
        { n: 21, a: i32s(21, (i) => (i % 3) - 1), y: i32s(40) },
      )),

    test("a loop that ends before its last index is no error", async (t) => {
      const search = kernel({ x: "i32[]", y: "i32[]" }, ({ x, y }, { i }) => {
        for (let k = 0; k < 1000; k++) {
          if (x[k] >= i) break;
          y[i]++;
        }
      });
      const x = i32s(20, (i) => i);
      await t.agrees(search, 20, { x, y: i32s(21) });
      await rejects(t.device.run(search, 21, { x, y: i32s(21) }), "BOUNDS", word(20));
    }),

    test("a check that one launch did not need is made for the next", async (t) => {
      const stencil = kernel({ width: "i32", x: "f32[]", y: "f32[]" }, ({ width, x, y }, { i, j }) => {
        y[i * width + j] = x[(i + 1) * width + j + 1];
      });
      const launch = (rows: number, width: number, length: number) =>
        t.device.run(stencil, [rows, 9], { width, x: f32s(length), y: f32s(200) });
      await launch(7, 10, 80);
      await rejects(launch(7, 10, 79), "BOUNDS", word(79));
      await rejects(launch(8, 10, 80), "BOUNDS");
      await rejects(launch(7, 11, 80), "BOUNDS");
      await rejects(launch(7, -1, 80), "BOUNDS");
      await launch(7, 10, 80);
    }),

    test("`throw` rejects with THROWN and its text", async (t) => {
      const validate = kernel({ x: "f32[]" }, ({ x }, { i }) => {
        const positive = (value: number): number => {
          if (value < 0) throw new Error('a "negative" value: 100%s \\ é');
          return value;
        };
        if (x[i] > 1000) throw new Error("too large");
        x[i] = positive(x[i]) + 1;
      });
      const run = (bad: number) => t.device.run(validate, 300, { x: f32s(300, (i) => (i === 271 ? bad : i)) });
      await rejects(run(-1), "THROWN", 'a "negative" value: 100%s \\ é');
      await rejects(run(2000), "THROWN", "too large");
      await t.agrees(validate, 300, { x: f32s(300, (i) => i) });
    }),

    test("when every work item fails there is one error", async (t) => {
      const always = kernel({}, () => {
        throw new Error("always");
      });
      await rejects(t.device.run(always, t.size(1e6, 1e3), {}), "THROWN", "always");
      await t.device.run(always, 0, {});
    }),

    test("an unchecked kernel gives the same answers in range", (t) =>
      t.agrees(
        kernel({ x: "i32[]", y: "i32[]" }, ({ x, y }, { i }) => void (y[i] = (x[x[i]] * 2147483647) % 1000), {
          unchecked: true,
        }),
        50,
        { x: i32s(50, (i) => 49 - i), y: i32s(50) },
      )),
  ],
);
