import { type Case, test, testIf, topic } from "../../harness/case.ts";
import { rejects, same } from "../../harness/check.ts";
import { arrayOf, f32s, i32s, scattered, u8s, u32s } from "../../harness/data.ts";
import { compiler, f64, hasIeeeReals, team, teamMemory } from "../../harness/needs.ts";
import { kernel } from "../../harness/trial.ts";

function integerCases(type: "i32" | "u32"): Case[] {
  const make = arrayOf(type);
  const array = `${type}[]` as "i32[]";
  const hashed = (i: number): number => Math.imul(i + 1, 0x9e3779b1);
  return [
    test(`every operation on ${type}, with all work items contending`, (t) => {
      const contend = kernel({ x: array, cells: array }, ({ x, cells }, item) => {
        const value = x[item.i];
        item.atomicAdd(cells, 0, value);
        item.atomicMin(cells, 1, value);
        item.atomicMax(cells, 2, value);
        item.atomicAnd(cells, 3, value | 0x00ff00ff);
        item.atomicOr(cells, 4, value & 0xf000f000);
        item.atomicXor(cells, 5, value);
        if (value & 4) item.atomicAdd(cells, 6 + (value & 1), -1);
      });
      const x = make(t.size(200_001, 2001), hashed);
      return t.agrees(contend, x.length, { x, cells: make([0, 2 ** 31 - 1, 0, -1, 0, 0, 0, 0]) });
    }),

    test(`every operation on ${type} returns the old value`, (t) => {
      const sequence = kernel({ x: array, cells: array, old: "i32[]" }, ({ x, cells, old }, item) => {
        const { i, atomicAdd, atomicMin, atomicMax, atomicAnd, atomicOr, atomicXor } = item;
        let at = 10 * i;
        const keep = (value: number): void => {
          old[at++] = Math.floor(value / 2);
        };
        keep(atomicAdd(cells, i, x[i]));
        keep(atomicMin(cells, i, x[i]));
        keep(atomicMax(cells, i, x[i + 1]));
        keep(atomicAnd(cells, i, ~0xf0));
        keep(atomicOr(cells, i, 0x101));
        keep(atomicXor(cells, i, x[i]));
        keep(item.atomicExchange(cells, i, x[i]));
        keep(item.atomicCompareExchange(cells, i, x[i + (i & 1)], 77));
        keep(cells[i]);
      });
      return t.agrees(sequence, 37, { x: make(38, hashed), cells: make(37, (i) => hashed(i + 99)), old: i32s(370) });
    }),
  ];
}

function realAdd(type: "f32" | "f64"): Case {
  return testIf(type === "f64" ? [f64] : [], `atomicAdd on ${type}`, (t) => {
    const array = `${type}[]` as "f32[]";
    const add = kernel({ sums: array, own: array }, ({ sums, own }, { i, atomicAdd }) => {
      atomicAdd(sums, i % 3, (i & 7) * 0.25);
      atomicAdd(sums, 3, 1);
      own[i] += atomicAdd(own, i, 0.5);
    });
    const n = t.size(100_001, 1001);
    return t.agrees(add, n, { sums: arrayOf(type)(4), own: arrayOf(type)(n, (i) => i) });
  });
}

function realAtomics(type: "f32" | "f64"): Case {
  return testIf(type === "f64" ? [f64] : [], `atomicMin, atomicMax and atomicExchange take ${type}`, (t) => {
    const array = `${type}[]` as "f32[]";
    const update = kernel(
      { x: array, cells: array },
      ({ x, cells }, { i, atomicAdd, atomicMin, atomicMax, atomicExchange }) => {
        atomicMin(cells, i % 2, x[i]);
        atomicMax(cells, 2, x[i]);
        atomicMax(cells, 3, -Math.abs(x[i]) - 0.5);
        atomicAdd(cells, 4, atomicExchange(cells, 5, 0.25));
      },
    );
    const x = arrayOf(type)(t.size(3001, 201), scattered(-999, 999)).map((value) => value / 4);
    if (hasIeeeReals(t.device)) x[77] = NaN;
    return t.agrees(update, x.length, { x, cells: arrayOf(type)([9, 9, -9, -999, 0, 7]) });
  });
}

export const atomics = topic(
  "atomics",
  [compiler],
  [
    ...integerCases("i32"),
    ...integerCases("u32"),
    realAdd("f32"),
    realAdd("f64"),

    test("a counter hands out each ticket once, and an exchange loses no value", async (t) => {
      const n = t.size(100_003, 1003);
      const draw = kernel({ cells: "i32[]", tickets: "i32[]", passed: "i32[]" }, ({ cells, tickets, passed }, item) => {
        tickets[item.atomicAdd(cells, 0, 1)] = item.i;
        passed[item.i] = item.atomicExchange(cells, 1, item.i);
      });
      const [cells, tickets, passed] = [i32s([0, n]), i32s(n), i32s(n + 1)];
      await t.device.run(draw, n, { cells, tickets, passed });
      passed[n] = cells[1];
      same(
        tickets.sort(),
        i32s(n, (i) => i),
        "the sorted tickets",
      );
      same(
        passed.sort(),
        i32s(n + 1, (i) => i),
        "the sorted exchanged values",
      );
    }),

    test("a loop that retries atomicCompareExchange", (t) =>
      t.agrees(
        kernel({ cells: "i32[]" }, ({ cells }, { i, atomicAdd, atomicCompareExchange }) => {
          let seen = atomicAdd(cells, i % 5, 0);
          for (;;) {
            const old = atomicCompareExchange(cells, i % 5, seen, (seen + i) % 1009);
            if (old === seen) break;
            seen = old;
          }
        }),
        t.size(3001, 201),
        { cells: i32s(5) },
      )),

    testIf([team(64), teamMemory(128)], "a histogram gathered in team memory", async ({ device }) => {
      const histogram = kernel(
        { x: "u8[]", bins: "u32[]", weights: "f32[]" },
        ({ x, bins, weights }, { team, teams, thread, shared, barrier, atomicAdd }) => {
          const [counts, halves] = [shared("u32", 16), shared("f32", 16)];
          if (thread.x < 16) counts[thread.x] = halves[thread.x] = 0;
          barrier();
          for (let at = team.x * 64 + thread.x; at < x.length; at += teams.x * 64) {
            atomicAdd(counts, x[at] >> 4, 1);
            atomicAdd(halves, x[at] >> 4, 0.5);
          }
          barrier();
          if (thread.x >= 16) return;
          atomicAdd(bins, thread.x, counts[thread.x]);
          atomicAdd(weights, thread.x, halves[thread.x]);
        },
        { threads: [64] },
      );
      const [x, bins, weights, expected] = [u8s(3001, scattered(0, 255)), u32s(16), f32s(16), u32s(16)];
      for (const value of x) expected[value >> 4]++;
      await device.run(histogram, { teams: [7] }, { x, bins, weights });
      same(bins, expected, "bins");
      same(
        weights,
        f32s(16, (bin) => expected[bin] / 2),
        "weights",
      );
    }),

    realAtomics("f32"),
    realAtomics("f64"),

    test("an atomic's index is checked", async ({ device }) => {
      const count = kernel({ x: "i32[]", bins: "i32[]" }, ({ x, bins }, { i, atomicAdd }) => {
        atomicAdd(bins, x[i], 1);
      });
      const all = i32s(6);
      await rejects(device.run(count, 3, { x: i32s([0, 4, 1]), bins: all.subarray(0, 4) }), "BOUNDS", "bins", "4");
      same(all[4], 0, "the element after bins");
    }),
  ],
);
