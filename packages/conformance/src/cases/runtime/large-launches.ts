import { test, testIf, topic } from "../../harness/case.ts";
import { rejects, same, word } from "../../harness/check.ts";
import { f32s, i32s, u8s } from "../../harness/data.ts";
import { arrayBytes, compiler, hardwareSpeed } from "../../harness/needs.ts";
import { kernel } from "../../harness/trial.ts";

/** A device runs a launch that fills it by other code than a small one: wider accesses, more threads, more items each. */
export const largeLaunches = topic(
  "large launches",
  [compiler],
  [
    test("a stencil that tests for the edge, on rows of odd and even widths", async (t) => {
      const relax = kernel({ width: "i32", x: "f32[]", y: "f32[]" }, ({ width, x, y }, { i, j }) => {
        const at = i * width + j;
        if (i === 0 || j === 0 || j === width - 1 || at + width >= x.length) y[at] = -x[at];
        else y[at] = 0.25 * (x[at - 1] + x[at + 1] + x[at - width] + x[at + width]);
      });
      const rows = t.size(701, 33);
      for (const width of [1024, 1027]) {
        await t.agrees(relax, [rows, width], {
          width,
          x: f32s(rows * width, (at) => at % 1021),
          y: f32s(rows * width),
        });
      }
    }),

    test("interleaved channels, with a row and column from one index", (t) => {
      const grey = kernel({ width: "u32", rgba: "u8[]", y: "u8c[]" }, ({ width, rgba, y }, { i }) => {
        const fade = (i % width) - Math.floor(i / width) > 100 ? 2 : 1;
        y[i] = (rgba[4 * i] + 2 * rgba[4 * i + 1] + rgba[4 * i + 2]) / (4 * fade);
      });
      const n = t.size(700_003, 34_003);
      return t.agrees(grey, n, { width: 1500, rgba: u8s(4 * n, (at) => at % 251), y: new Uint8ClampedArray(n) });
    }),

    test("the one item in a million that fails is found, wherever it is", async (t) => {
      const gather = kernel({ at: "i32[]", table: "f32[]" }, ({ at, table }, { i }) => table[at[i]], { reduce: "+" });
      const [at, table] = [i32s(t.size(1_000_003, 34_003)), f32s([1])];
      for (const item of [0, 4098, at.length - 4, at.length - 1]) {
        await rejects(
          t.device.run(gather, at.length, { at: at.with(item, item + 1), table }),
          "BOUNDS",
          word(item + 1),
        );
      }
      same(await t.device.run(gather, at.length, { at, table }), at.length);
    }),

    testIf(
      [hardwareSpeed, arrayBytes(2 ** 26)],
      "an output larger than the caches, at an odd offset",
      async ({ device }) => {
        const ramp = kernel({ y: "i32[]" }, ({ y }, { i }) => void (y[i] = i + 1));
        const all = i32s(9_000_021);
        await device.run(ramp, all.length - 8, { y: all.subarray(3) });
        const firstWrong = all.findIndex((value, at) => value !== (at < 3 || at >= all.length - 5 ? 0 : at - 2));
        same(firstWrong, -1, "the index of the first wrong element");
      },
    ),
  ],
);
