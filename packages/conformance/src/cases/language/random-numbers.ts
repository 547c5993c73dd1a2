import { test, testIf, topic } from "../../harness/case.ts";
import { ok, refuses, same } from "../../harness/check.ts";
import { f32s, f64s, i32s } from "../../harness/data.ts";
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
function wander(put: (column: number, value: number) => void, i: number): void {
  put(0, Math.random());
  if (i % 3 === 0) put(1, Math.random());
  let most = 0;
  for (let k = 0; k < i % 7; k++) most = Math.max(most, Math.random());
  put(2, most);
  let tries = 0;
  while (Math.random() < 0.75) tries++;
  put(3, tries);
  put(4, Math.random() < 0.5 ? Math.random() : -Math.random());
}

function wandered(seed: number, x: Float32Array | Float64Array): Float32Array | Float64Array {
  for (let i = 0; i < x.length / 5; i++) {
    const put = (column: number, value: number): void => {
      x[5 * i + column] = value;
    };
    withRandom(randomOf(seed, i, x instanceof Float32Array ? "f32" : "f64"), () => wander(put, i));
  }
  return x;
}

const wanderer = (type: "f32[]" | "f64[]") =>
  kernel(
    { x: type },
    ({ x }, { i }) =>
      wander((column, value) => {
        x[5 * i + column] = value;
      }, i),
    { uses: () => [wander] },
  );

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
      const resident = device.alloc("f32", 8);
      const fresh = [1, 2, 3].map(() => {
        void device.run(filling, 8, { x: resident });
        return resident.read();
      });
      same(new Set((await Promise.all(fresh)).map(String)).size, 3, "the number of distinct fills");
      for (const seed of [0.5, 2 ** 53, "1"])
        await refuses(() => device.run(filling, 1, { x }, { seed: seed as number }), "ARGUMENT", "seed");
    }),

    test("calls in branches and loops take the work item's numbers in turn", async ({ device }) => {
      const x = f32s(5 * 301);
      await device.run(wanderer("f32[]"), 301, { x }, { seed: 7 });
      same(x, wandered(7, f32s(x.length)), "x");
    }),

    testIf([f64], "an f64 kernel gets 53 bits", async ({ device }) => {
      const x = f64s(5 * 77);
      await device.run(wanderer("f64[]"), 77, { x }, { seed: -12345 });
      same(x, wandered(-12345, f64s(x.length)), "x");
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

    test("a random index is in range, and its updates are not lost", async ({ device }) => {
      const roll = kernel({ counts: "i32[]" }, ({ counts }) => {
        for (let k = 0; k < 10; k++) counts[Math.floor(Math.random() * counts.length)]++;
      });
      const counts = i32s(6);
      await device.run(roll, 600, { counts }, { seed: 3 });
      same(
        counts.reduce((sum, count) => sum + count),
        6000,
      );
      ok(
        counts.every((count) => Math.abs(count - 1000) < 100),
        `about 1000 of each, not ${counts}`,
      );
    }),
  ],
);
