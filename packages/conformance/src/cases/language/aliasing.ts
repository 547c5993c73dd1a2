import { test, topic } from "../../harness/case.ts";
import { same } from "../../harness/check.ts";
import { f32s, i32s, scattered } from "../../harness/data.ts";
import { compiler } from "../../harness/needs.ts";
import { kernel } from "../../harness/trial.ts";

const rereads = () =>
  kernel({ x: "f32[]", o: "f32[]" }, ({ x, o }, { i }) => {
    o[i] = x[i] * 2;
    o[i] += x[i];
  });

export const aliasing = topic(
  "aliasing",
  [compiler],
  [
    test("one kernel is launched on separate arrays, then on the same one", async (t) => {
      const twice = rereads();
      const both = f32s([1]);
      await t.agrees(twice, 1, { x: f32s([1]), o: f32s(1) });
      await t.device.run(twice, 1, { x: both, o: both });
      same(both, [4]);
      const long = f32s(203, (i) => i);
      await t.agrees(twice, 203, { x: long, o: long });
      await t.agrees(twice, 203, { x: long, o: new Float32Array(long.buffer) });
      await t.agrees(twice, 100, { x: long.subarray(0, 100), o: long.subarray(100, 200) });
    }),

    test("a field of a record is read back after its neighbours are changed", (t) =>
      t.agrees(
        kernel({ points: "f32[]", y: "f32[]" }, ({ points, y }, { i }) => {
          points[3 * i + 1] = i;
          points[3 * i] += 1;
          points[3 * i + 2] += 5;
          y[i] = points[3 * i + 1];
        }),
        203,
        { points: f32s(3 * 203, scattered(-99, 99)), y: f32s(203) },
      )),

    test("one array is both input and output", async ({ device }) => {
      const both = i32s([2]);
      const times4 = kernel({ inp: "i32[]", out: "i32[]" }, ({ inp, out }) => void (out[0] = inp[0] * 4));
      await device.run(times4, 1, { inp: both, out: both });
      same(both, [8]);
    }),

    test("overlapping views see each other's stores, in loops too", (t) => {
      const shifted = kernel({ low: "i32[]", high: "i32[]" }, ({ low, high }, { i }) => {
        for (let k = 0; k < 3; k++) high[4 * i + k] = low[4 * i + k] * 2 + low[4 * i + 1];
      });
      const all = i32s(4 * 37 + 1, scattered(1, 9));
      return t.agrees(shifted, 37, { low: all.subarray(0, -1), high: all.subarray(1) });
    }),

    test("views of different types share their bytes", (t) => {
      const pun = kernel(
        { reals: "f32[]", words: "u32[]", bytes: "u8[]", y: "f32[]" },
        ({ reals, words, bytes, y }, { i }) => {
          const before = reals[i];
          words[i] ^= 0x80000000;
          bytes[4 * i + 2] |= 0x40;
          y[i] = reals[i] - before;
          reals[i] = 1.5;
          y[i] += words[i] >>> 22;
        },
      );
      const reals = f32s(35, (i) => i + 1);
      const views = { reals, words: new Uint32Array(reals.buffer), bytes: new Uint8Array(reals.buffer) };
      return t.agrees(pun, 35, { ...views, y: f32s(35) });
    }),

    test("two views that overlap only through a third", (t) => {
      const chain = kernel({ first: "i32[]", last: "i32[]", middle: "i32[]" }, ({ first, last, middle }) => {
        const before = middle[0] + middle[3];
        first[2] = 10;
        last[0] = 20;
        middle[1] = middle[0] + middle[3] + before;
      });
      const all = i32s(9, (i) => i);
      return t.agrees(chain, 1, { first: all.subarray(0, 3), last: all.subarray(5, 8), middle: all.subarray(2, 6) });
    }),

    test("the same DeviceArray is passed twice", async ({ device }) => {
      const both = device.alloc("f32", 40);
      const result = f32s(40);
      device.fill(both, 1);
      device.run(rereads(), 30, { x: both.subarray(5), o: both.subarray(5, 35) });
      await device.copy(result, both);
      both.free();
      same(
        result,
        f32s(40, (i) => (i >= 5 && i < 35 ? 4 : 1)),
      );
    }),
  ],
);
