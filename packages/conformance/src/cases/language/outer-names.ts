import { helper } from "@offload-ts/compiler";
import { test, topic } from "../../harness/case.ts";
import { same } from "../../harness/check.ts";
import { f32s, f64s, i32s } from "../../harness/data.ts";
import { compiler } from "../../harness/needs.ts";
import { kernel } from "../../harness/trial.ts";

export const outerNames = topic(
  "outer names",
  [compiler],
  [
    test("each launch sees the present value of a number", async (t) => {
      let gain = 1;
      const amplify = kernel(
        { x: "i32[]", y: "i32[]" },
        ({ x, y }, { i }) => {
          y[i] = x[i] * gain * 4;
        },
        { uses: () => [gain] },
      );
      for (const next of [1, 2, -7, 0.1, 2 ** 31 + 1, 1e-300, 1]) {
        gain = next;
        await t.agrees(amplify, 3, { x: i32s([1, -1000, 99999]), y: i32s(3) });
      }
    }),

    test("a queued launch keeps the values of its call", async ({ device }) => {
      const [state, table] = [{ offset: 0 }, i32s(3)];
      const record = kernel(
        { at: "i32", y: "i32[]" },
        ({ at, y }) => {
          y[at] = state.offset + table[at % 3];
        },
        { uses: () => [state, table] },
      );
      const y = i32s(6);
      const launches = Array.from(y, (_, at) => {
        state.offset = 100 * at;
        table.fill(at);
        return device.run(record, 1, { at, y });
      });
      table.fill(-1);
      await Promise.all(launches);
      same(y, [0, 101, 202, 303, 404, 505]);
    }),

    test("each launch sees the present contents of tables, objects and helpers", async (t) => {
      const [weights, exact, list] = [
        f32s([1, 2, 4]),
        f64s([0.1, 2 ** 40 + 1]),
        Array.from({ length: 300 }, (_, at) => at),
      ];
      let [shift, flipped, options] = [0, false, { scale: [1, 2] }];
      const shifted = helper(
        (value: number): number => value + shift,
        () => [shift],
      );
      let finish = (value: number): number => value;
      const mix = kernel(
        { y: "i32[]" },
        ({ y }, { i }) => {
          y[i] = finish(shifted(weights[i % 3] * options.scale[i & 1])) + (flipped ? -list[i * 50] : list[i * 50]);
          y[i + 6] = (exact[i & 1] * 30) % 1000;
        },
        { uses: () => [weights, exact, list, options, flipped, shifted, finish] },
      );
      const changes = [
        () => {},
        () => {
          [weights[1], exact[1], list[100], shift, options.scale[1]] = [8, 2 ** 41 + 3, -5, 3, 6];
        },
        () => {
          [weights[2], exact[0], list[50], shift, options] = [16, 0.7, 77, 4, { scale: [5, 7] }];
        },
        () => {
          [flipped, finish] = [true, (value) => 3 * value];
        },
      ];
      for (const change of changes) {
        change();
        await t.agrees(mix, 6, { y: i32s(12) });
      }
    }),
  ],
);
