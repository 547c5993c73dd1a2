import { test, testIf, topic } from "../../harness/case.ts";
import { refuses, same } from "../../harness/check.ts";
import { f32s, f64s } from "../../harness/data.ts";
import { compiler, f64, team } from "../../harness/needs.ts";
import { randomOf, withRandom } from "../../harness/philox.ts";
import { kernel } from "../../harness/trial.ts";

const fill = () =>
  kernel({ x: "f32[]" }, ({ x }, { i }) => {
    x[i] = Math.random();
  });

function firstNumbers(seed: number, count: number): Float32Array {
  return f32s(count, (item) => randomOf(seed, item, "f32")());
}

/** Its calls lie in a row, in branches, and in loops whose trips differ between work items. */
function wander(x: Float32Array, i: number): void {
  x[5 * i] = Math.random();
  if (i % 3 === 0) x[5 * i + 1] = Math.random();
  let most = 0;
  for (let k = 0; k < i % 7; k++) most = Math.max(most, Math.random());
  x[5 * i + 2] = most;
  let tries = 0;
  while (Math.random() < 0.75) tries++;
  x[5 * i + 3] = tries;
  x[5 * i + 4] = Math.random() < 0.5 ? Math.random() : -Math.random();
}

export const randomNumbers = topic(
  "Math.random",
  [compiler],
  [
    test("a seed fixes the numbers, and without one each launch has its own", async ({ device }) => {
      const [filling, x] = [fill(), f32s(4099)];
      for (const seed of [0, 1, -1, 2 ** 32, Number.MAX_SAFE_INTEGER]) {
        await device.run(filling, x.length, { x }, { seed });
        same(x, firstNumbers(seed, x.length), `with the seed ${seed}, x`);
        // The first word of Random123's known answer for a counter and a key of zeros.
        if (seed === 0) same(x[0], 0x6627e8 / 2 ** 24);
      }
      const resident = device.alloc("f32", x.length);
      const fresh = [1, 2, 3].map(() => {
        void device.run(filling, x.length, { x: resident });
        return resident.read();
      });
      same(new Set((await Promise.all(fresh)).map(String)).size, 3, "the number of distinct fills");
      for (const seed of [0.5, 2 ** 53, "1"])
        await refuses(() => device.run(filling, 1, { x }, { seed: seed as number }), "ARGUMENT", "seed");
    }),

    test("calls in branches and loops take the work item's numbers in turn", async ({ device }) => {
      const wandering = kernel({ x: "f32[]" }, ({ x }, { i }) => wander(x, i), { uses: () => [wander] });
      const [x, expected] = [f32s(5 * 301), f32s(5 * 301)];
      await device.run(wandering, 301, { x }, { seed: 7 });
      for (let i = 0; i < 301; i++) withRandom(randomOf(7, i, "f32"), () => wander(expected, i));
      same(x, expected, "x");
    }),

    testIf([f64], "an f64 kernel gets 53 bits", async ({ device }) => {
      const rows = kernel({ x: "f64[]", n: "i32" }, ({ x, n }, { i }) => {
        for (let k = 0; k < n; k++) x[i * n + k] = Math.random();
      });
      const x = f64s(5 * 77);
      await device.run(rows, 77, { x, n: 5 }, { seed: -12345 });
      const expected = Array.from({ length: 77 }, (_, i) => [...f64s(5, randomOf(-12345, i, "f64"))]);
      same(x, expected.flat(), "x");
    }),

    testIf([team(8, 4)], "the numbers do not depend on how work items are grouped", async ({ device }) => {
      const nested = kernel({ x: "f32[]" }, ({ x }, { i, j, k }) => {
        x[(i * 4 + j) * 24 + k] = Math.random();
      });
      const inTeams = kernel(
        { x: "f32[]" },
        ({ x }, { team, thread }) => {
          x[(team.y * 4 + thread.y) * 24 + team.x * 8 + thread.x] = Math.random();
        },
        { threads: [8, 4] },
      );
      const [x, y] = [f32s(288), f32s(288)];
      await device.run(nested, [3, 4, 24], { x }, { seed: 2 });
      await device.run(inTeams, { teams: [3, 3] }, { x: y }, { seed: 2 });
      same([x, y], [firstNumbers(2, 288), firstNumbers(2, 288)]);
    }),
  ],
);
