import { test, testIf, topic } from "../../harness/case.ts";
import { rejects, same } from "../../harness/check.ts";
import { f32s, f64s, i32s, scattered } from "../../harness/data.ts";
import { compiler, f64, ieee, team } from "../../harness/needs.ts";
import { fold, HASH } from "../../harness/plain.ts";
import { kernel } from "../../harness/trial.ts";

const BASE = 31;

const extremes = (type: "f32[]" | "f64[]") =>
  kernel({ x: type }, ({ x }, { i }) => ({ least: x[i], most: x[i] }), { reduce: { least: "argmin", most: "argmax" } });

export const combiners = topic(
  "reductions of records",
  [compiler, team(64)],
  [
    test("argmin and argmax take the lowest index of a tie, and -1 for no work", async (t) => {
      const both = extremes("f32[]");
      const x = f32s(t.size(300_007, 2503), scattered(-99, 99));
      same((await t.device.run(both, 3, { x: f32s([3, 9, 9]) })).most, { value: 9, index: 1 });
      for (const n of [0, 1, 65, x.length]) await t.agrees(both, n, { x });

      const [values, indices] = [t.device.alloc("f32", 2), t.device.alloc("i32", 2)];
      const at = (place: number) => ({
        value: values.subarray(place, place + 1),
        index: indices.subarray(place, place + 1),
      });
      await t.device.run(both, x.length, { x }, { into: { least: at(0), most: at(1) } });
      same(
        [await values.read(), await indices.read()],
        [
          [-99, 99],
          [x.indexOf(-99), x.indexOf(99)],
        ],
        "with into, the results",
      );
    }),

    testIf([ieee, f64], "they take the first NaN, an infinity, and either zero", async (t) => {
      const both = extremes("f64[]");
      await t.agrees(both, 900, { x: f64s(900, (i) => (i % 350 === 349 ? NaN : i)) });
      await t.agrees(both, 900, { x: f64s(900, () => -Infinity) });
      await t.agrees(both, 900, { x: f64s(900, (i) => (i % 2 ? -0 : 0)) });
    }),

    test("a combiner meets the items in order, beside other reductions, over three axes", async (t) => {
      const all = kernel(
        { x: "i32[]", floor: "i32", seen: "i32[]" },
        ({ x, floor, seen }, { i, j, k }) => {
          const at = (i * 7 + j) * 11 + k;
          if (x[at] < floor) return;
          seen[at]++;
          return { text: { hash: x[at], power: BASE }, most: x[at], sum: x[at], run: [true, x[at] / 4, x[at] / 4] };
        },
        {
          reduce: {
            text: HASH,
            most: "argmax",
            sum: "+",
            // Whether the values rise, with the first and the last of them.
            run: {
              identity: [true, Infinity, -Infinity] as [boolean, number, number],
              combine: (a, b) => {
                if (a[1] === Infinity) return b;
                return b[1] === Infinity ? a : [a[0] && b[0] && a[2] <= b[1], a[1], b[2]];
              },
            },
          },
          uses: () => [BASE],
        },
      );
      const planes = t.size(3501, 33);
      const [x, seen] = [i32s(planes * 77, scattered(0, 999)), i32s(planes * 77)];
      for (const floor of [100, 1000]) await t.agrees(all, [planes, 7, 11], { x, floor, seen });
      for (const count of [0, 1]) await t.agrees(all, [count, 7, 11], { x: i32s(x.length, (i) => i), floor: 5, seen });
    }),

    test("a combiner sees the present outer values, and is checked as a body is", async ({ device }) => {
      const limits = { most: 1000 };
      const capped = kernel({ x: "i32[]" }, ({ x }, { i }) => x[i] * 2 ** 22, {
        reduce: { identity: 0, combine: (a, b) => Math.min(a + b, limits.most * 2 ** 22) },
        uses: () => [limits],
      });
      same(await device.run(capped, 500, { x: i32s(500, () => 3) }), 1000 * 2 ** 22);
      limits.most = 2 ** 31 - 1;
      same(await device.run(capped, 500, { x: i32s(500, () => 3) }), 1500 * 2 ** 22);
      await rejects(device.run(capped, 500, { x: i32s(500, () => 2 ** 30 + 1) }), "OVERFLOW");
    }),

    test("threads with no work bring no identity, whose mean with another would be NaN", async (t) => {
      const mean = kernel({}, (_, { i }) => (i < 100 || i > 1700 ? undefined : { count: 1, mean: 2.5 }), {
        reduce: {
          identity: { count: 0, mean: 0 },
          combine: (a, b) => ({
            count: a.count + b.count,
            mean: a.mean + ((b.mean - a.mean) * b.count) / (a.count + b.count),
          }),
        },
      });
      await t.agrees(mean, 2777, {});
    }),

    test("a team kernel's items are in order of team, and then of thread", async (t) => {
      const reduce = { text: HASH, least: "argmin" } as const;
      const mirror = kernel(
        { x: "i32[]" },
        ({ x }, { team, teams, thread, shared, barrier }) => {
          const [tile, own] = [shared("i32", 15), thread.y * 5 + thread.x];
          tile[own] = x[(team.y * teams.x + team.x) * 15 + own];
          barrier();
          return { text: { hash: tile[14 - own], power: BASE }, least: tile[14 - own] };
        },
        { threads: [5, 3], reduce, uses: () => [BASE] },
      );
      const rows = t.size(700, 3);
      const x = i32s(15 * 7 * rows, scattered(0, 99));
      const given = Array.from(x, (_, at) => x[at - (at % 15) + 14 - (at % 15)]);
      const contributions = given.map((value) => ({ text: { hash: value, power: BASE }, least: value }));
      same(await t.device.run(mirror, { teams: [7, rows] }, { x }), fold(reduce, contributions));
    }),
  ],
);
