import { type Case, test, testIf, topic } from "../../harness/case.ts";
import { rejects, same } from "../../harness/check.ts";
import { f32s, f64s, i32s, scattered } from "../../harness/data.ts";
import { compiler, f64, team, teamMemory } from "../../harness/needs.ts";
import { forEachIndex } from "../../harness/plain.ts";
import { kernel } from "../../harness/trial.ts";

/** An inclusive scan in each team, with two barriers in a loop and a value that lives across them. */
function scan(size: number): Case {
  return testIf([team(size), teamMemory(4 * size)], `a scan in teams of ${size}`, async ({ device }) => {
    const prefixSums = kernel(
      { x: "i32[]" },
      ({ x }, { team, thread, threads, shared, barrier }) => {
        const sums = shared("i32", size);
        const at = team.x * threads.x + thread.x;
        sums[thread.x] = x[at];
        for (let step = 1; step < threads.x; step *= 2) {
          barrier();
          const earlier = thread.x >= step ? sums[thread.x - step] : 0;
          barrier();
          sums[thread.x] += earlier;
        }
        x[at] = sums[thread.x];
      },
      { threads: [size], uses: () => [size] },
    );
    const x = i32s(3 * size, scattered(-99, 99));
    const expected = x.slice();
    for (let at = 0; at < x.length; at++) if (at % size > 0) expected[at] += expected[at - 1];
    await device.run(prefixSums, { teams: [3] }, { x });
    same(x, expected, "x");
  });
}

export const teams = topic(
  "teams",
  [compiler, team(64), teamMemory(1024)],
  [
    testIf([team(5, 3, 2)], "team, thread, teams and threads, with x the fastest", async ({ device }) => {
      const identify = kernel(
        { y: "i32[]" },
        ({ y }, item) => {
          const { team, teams, threads } = item;
          const { x: tx, y: ty, z: tz } = item.thread;
          const which = (team.z * teams.y + team.y) * teams.x + team.x;
          const at = which * threads.x * threads.y * threads.z + (tz * threads.y + ty) * threads.x + tx;
          y[at] += teams.z * 1e6 + team.z * 1e5 + team.y * 1e4 + team.x * 1e3 + tz * 100 + ty * 10 + tx;
        },
        { threads: [5, 3, 2] },
      );
      for (const teams of [[4, 3, 2], [2, 5], [3]] as const) {
        const [x, y = 1, z = 1] = teams;
        const expected: number[] = [];
        forEachIndex([z, y, x], (c, b, a) =>
          forEachIndex([2, 3, 5], (tz, ty, tx) => expected.push(Number([z, c, b, a, tz, ty, tx].join("")))),
        );
        const out = i32s(expected.length);
        await device.run(identify, { teams }, { y: out });
        same(out, expected, `over ${teams}, y`);
      }
    }),

    test("a barrier after branches that diverge", async ({ device }) => {
      const reverse = kernel(
        { y: "i32[]" },
        ({ y }, { team, thread: { x: t }, shared, barrier }) => {
          const s = shared("i32", 64);
          if (t & 1) s[t] = t;
          else for (let k = 0; k <= t; k++) s[t] = k;
          barrier();
          y[team.x * 64 + t] = s[63 - t];
        },
        { threads: [64] },
      );
      const y = i32s(5 * 64);
      await device.run(reverse, { teams: [5] }, { y });
      same(
        y,
        i32s(y.length, (at) => 63 - (at % 64)),
        "y",
      );
    }),

    test("team arrays of any type do not overlap", async ({ device }) => {
      const neighbours = kernel(
        { y: "f32[]" },
        ({ y }, { thread, shared, barrier }) => {
          const [bytes, first, second] = [shared("i8", 3), shared("f32", 3), shared("f32", 3)];
          const shorts = shared("u16", 3);
          bytes[thread.x] = 200 + thread.x;
          first[thread.x] = 11;
          second[thread.x] = 22;
          shorts[thread.x] = -1;
          barrier();
          const other = (thread.x + 1) % first.length;
          y[thread.x] = first[other];
          y[3 + thread.x] = second[other];
          y[6 + thread.x] = bytes[other] + shorts[other];
        },
        { threads: [3] },
      );
      const y = f32s(9);
      await device.run(neighbours, { teams: [1] }, { y });
      same(y, [11, 11, 11, 22, 22, 22, 65480, 65481, 65479], "y");
    }),

    scan(1),
    scan(37),
    scan(256),
    scan(1024),

    testIf([team(8, 8)], "a tiled matrix product whose edges are not whole tiles", async ({ device }) => {
      const multiply = kernel(
        { n: "i32", a: "f32[]", b: "f32[]", c: "f32[]" },
        ({ n, a, b, c }, { team, thread, shared, barrier }) => {
          const [left, right] = [shared("f32", 64), shared("f32", 8 * 8)];
          const [row, column] = [team.y * 8 + thread.y, team.x * 8 + thread.x];
          let sum = 0;
          for (let start = 0; start < n; start += 8) {
            left[thread.y * 8 + thread.x] = row < n && start + thread.x < n ? a[row * n + start + thread.x] : 0;
            right[thread.y * 8 + thread.x] =
              column < n && start + thread.y < n ? b[(start + thread.y) * n + column] : 0;
            barrier();
            for (let k = 0; k < 8; k++) sum += left[thread.y * 8 + k] * right[k * 8 + thread.x];
            barrier();
          }
          if (row >= n || column >= n) return;
          c[row * n + column] = sum;
        },
        { threads: [8, 8] },
      );
      const n = 19;
      const [a, b, c, expected] = [
        f32s(n * n, scattered(1, 9)),
        f32s(n * n, (at) => (at % 7) / 2),
        f32s(n * n),
        f32s(n * n),
      ];
      forEachIndex([n, n, n], (i, j, k) => void (expected[i * n + j] += a[i * n + k] * b[k * n + j]));
      await device.run(multiply, { teams: [3, 3] }, { n, a, b, c });
      same(c, expected, "c");
    }),

    test("barriers in a helper, and under conditions that a whole team shares", async ({ device }) => {
      const rotate = kernel(
        { rounds: "i32[]", y: "i32[]" },
        ({ rounds, y }, { team, thread, shared, barrier }) => {
          if (team.x === 1) return;
          const ring = shared("i32", 16);
          const fromNext = (value: number): number => {
            ring[thread.x] = value;
            barrier();
            const next = ring[(thread.x + 1) % 16];
            barrier();
            return next;
          };
          const own = new Int32Array(2);
          own[thread.x & 1] = 1000;
          let value = thread.x;
          for (let round = 0; ; round++) {
            if (round === rounds[team.x]) break;
            if (round === 2) continue;
            value = fromNext(value);
          }
          y[team.x * 16 + thread.x] = (team.x === 3 ? fromNext(value) : value) + own[0];
        },
        { threads: [16] },
      );
      const y = i32s(64);
      await device.run(rotate, { teams: [4] }, { rounds: i32s([0, 9, 5, 1]), y });
      const turns = [0, 0, 4, 2];
      same(
        y,
        i32s(64, (at) => (at >> 4 === 1 ? 0 : ((at + turns[at >> 4]) % 16) + (at & 1 ? 0 : 1000))),
        "y",
      );
    }),

    test("a barrier orders a team's stores to a parameter", async ({ device }) => {
      const exchange = kernel(
        { scratch: "i32[]", y: "i32[]" },
        ({ scratch, y }, { team, thread, barrier }) => {
          const base = team.x * 64;
          const before = scratch[base + 63 - thread.x];
          barrier();
          scratch[base + thread.x] = base + thread.x;
          barrier();
          y[base + thread.x] = scratch[base + 63 - thread.x] + before;
        },
        { threads: [64] },
      );
      const y = i32s(192);
      await device.run(exchange, { teams: [3] }, { scratch: i32s(192, () => 1000), y });
      same(
        y,
        i32s(192, (at) => 1000 + (at ^ 63)),
        "y",
      );
    }),

    test("a team kernel reduces", async ({ device }) => {
      const total = kernel(
        { x: "i32[]" },
        ({ x }, { team, thread, shared, barrier }) => {
          const s = shared("i32", 48);
          s[thread.x] = team.x * 48 + thread.x;
          barrier();
          const at = s[47 - thread.x];
          if (at >= x.length) return;
          return { sum: x[at], most: x[at] * 0.5 };
        },
        { threads: [48], reduce: { sum: "+", most: "max" } },
      );
      const x = i32s(1000, (at) => at);
      same(await device.run(total, { teams: [21] }, { x }), { sum: 499500, most: 499.5 });
      same(await device.run(total, { teams: [0] }, { x }), { sum: 0, most: -Infinity });
    }),

    testIf([f64, teamMemory(32768)], "32 KiB of f64 team memory", async ({ device }) => {
      const large = kernel(
        { y: "f64[]" },
        ({ y }, { team, thread, shared, barrier }) => {
          const s = shared("f64", 4096);
          for (let at = thread.x; at < s.length; at += 64) s[at] = at + team.x * 2 ** -30;
          barrier();
          y[team.x * 64 + thread.x] = s[4095 - thread.x];
        },
        { threads: [64] },
      );
      const y = f64s(128);
      await device.run(large, { teams: [2] }, { y });
      same(
        y,
        f64s(128, (at) => 4095 - (at % 64) + (at >> 6) * 2 ** -30),
        "y",
      );
    }),

    test("a thread that fails before a barrier does not leave its team waiting", async ({ device }) => {
      const gather = kernel(
        { from: "i32[]", y: "i32[]" },
        ({ from, y }, { team, thread, shared, barrier }) => {
          const s = shared("i32", 64);
          s[thread.x] = thread.x;
          for (let round = 0; round < 3; round++) {
            barrier();
            y[team.x * 64 + thread.x] += s[from[team.x * 64 + thread.x]];
          }
        },
        { threads: [64] },
      );
      const [from, y] = [i32s(128, () => 5), i32s(128)];
      await rejects(device.run(gather, { teams: [2] }, { from: from.with(100, 64), y: i32s(128) }), "BOUNDS", "64");
      await device.run(gather, { teams: [2] }, { from, y });
      same(
        y,
        i32s(128, () => 15),
        "y",
      );
    }),
  ],
);
