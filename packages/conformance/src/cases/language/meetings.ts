import type { NumberType } from "@offload-ts/core/internal";
import { type Case, test, testIf, topic } from "../../harness/case.ts";
import { everyElement, rejects, same, word } from "../../harness/check.ts";
import { arrayOf, f32s, i32s, scattered, u8s } from "../../harness/data.ts";
import { compiler, f64, ieee, team } from "../../harness/needs.ts";
import { kernel } from "../../harness/trial.ts";

function integerUpdates(type: NumberType): Case {
  return test(`every update of ${type} loses nothing, in views that share words with their neighbours`, (t) => {
    const array = `${type}[]` as "i32[]";
    const update = kernel({ x: "i32[]", cells: array, sums: array, own: array }, ({ x, cells, sums, own }, { i }) => {
      const value = x[i];
      sums[value % 3]++;
      if (i % 256 === 0) cells[0] += 1.5;
      cells[1] |= 1 << (value % 7);
      cells[2] &= ~(1 << (value % 5));
      cells[3] = Math.min(cells[3], value + 3);
      if (value > 9 && cells[4] < value) cells[4] = value;
      if (i < 99) cells[5] ^= value;
      if (i === 7) cells[6] = 77;
      cells[7] = value + cells[7] + 2 ** 33;
      cells[8] -= value;
      own[i] = value;
    });
    const n = t.size(10_001, 301);
    const all = arrayOf(type)(1 + 9 + n, () => 120);
    const views = { cells: all.subarray(1, 10), own: all.subarray(10) };
    return t.agrees(update, n, { x: i32s(n, scattered(0, 127)), sums: arrayOf(type)(3), ...views });
  });
}

function realUpdates(type: "f32" | "f64"): Case[] {
  const [array, make] = [`${type}[]` as "f32[]", arrayOf(type)];
  const needs = type === "f64" ? [f64] : [];
  const extremes = () =>
    kernel({ x: array, low: array, high: array, chosen: array }, ({ x, low, high, chosen }, { i }) => {
      const at = i % 3;
      low[at] = Math.min(low[at], x[i]);
      high[at] = Math.max(x[i], high[at]);
      if (x[i] < chosen[at]) chosen[at] = x[i];
    });
  return [
    testIf(needs, `sums and extremes of ${type} lose nothing`, async (t) => {
      const n = t.size(30_001, 601);
      const x = make(n, scattered(-99, 99));
      await t.agrees(extremes(), n, { x, low: make(3), high: make(3), chosen: make(3) });
      const add = kernel({ x: array, sums: array }, ({ x, sums }, { i }) => {
        sums[i & 1] -= x[i];
        sums[2] = 0.25 + sums[2] + x[i];
      });
      await t.agrees(add, n, { x, sums: make(3) });
    }),
    testIf([...needs, ieee], `extremes of ${type} keep JavaScript's rules for NaN and -0`, (t) => {
      const x = make(300, (i) => (i === 150 ? NaN : i % 3 === 1 && i > 200 ? -0 : i % 3 === 1 ? 0 : i));
      return t.agrees(extremes(), 300, {
        x,
        low: make([5, 0, NaN]),
        high: make([5, -0, 0]),
        chosen: make([5, 0, NaN]),
      });
    }),
  ];
}

const bump = (array: Int32Array, at: number, by: number): void => {
  const old = array[at];
  array[at] = old + by;
};

const blur = () =>
  kernel({ from: "f32[]", to: "f32[]", n: "i32" }, ({ from, to, n }, { i }) => {
    if (i > 0 && i < n - 1) to[i] = from[i - 1] + from[i] + from[i + 1];
  });

export const meetings = topic(
  "work items that meet",
  [compiler],
  [
    test("a plain increment is a histogram, and a plain addition a sum", async (t) => {
      const n = t.size(262_144, 4096);
      const histogram = kernel({ key: "i32[]", count: "i32[]" }, ({ key, count }, { i }) => count[key[i]]++);
      await t.agrees(histogram, n, { key: i32s(n, (i) => i % 3), count: i32s(3) });
      const total = kernel({ x: "f32[]", sum: "f32[]" }, ({ x, sum }, { i }) => {
        sum[0] += x[i];
      });
      await t.agrees(total, n, { x: f32s(n, () => 1), sum: f32s(1) });
    }),

    ...(["i32", "u32", "i16", "u16", "i8", "u8"] as const).map(integerUpdates),
    ...realUpdates("f32"),
    ...realUpdates("f64"),

    test("a clamped array saturates, and a minimum that is out of range wraps", (t) => {
      const update = kernel({ bytes: "u8c[]", least: "u8[]" }, ({ bytes, least }, { i }) => {
        bytes[0]++;
        if (i < 200) bytes[1 + (i & 1)] += 1.75;
        least[0] = Math.min(least[0], i + 300);
        least[1] = Math.min(least[1], -2);
      });
      return t.agrees(update, 700, { bytes: arrayOf("u8c")(3), least: u8s([9, 9]) });
    }),

    test("an update loses nothing however it is spelt", (t) => {
      const spellings = kernel(
        { x: "i32[]", a: "i32[]" },
        ({ x, a }, { i }) => {
          bump(a, 0, x[i]);
          a[1] = a[1] > x[i] + 1 ? a[1] : 1 + x[i];
          const before = a[2];
          if (i & 1) a[2] = before + 1;
          else a[2] = before - 3;
          let sum = a[3];
          for (let k = 0; k < x[i] % 4; k++) sum += k;
          a[3] = sum;
          const [left, right] = [a[4], a[5]];
          a[4] = left + 1;
          a[5] = (right + x[i]) % 1000;
          if (a[6] < 150) a[6]++;
          for (let k = 0; k < 9; k++) {
            if (k === x[i] % 16) return;
            a[7] += k;
          }
          if (x[i] >= a[8]) return;
          a[8] = x[i];
        },
        { uses: () => [bump] },
      );
      const n = t.size(10_001, 401);
      return t.agrees(spellings, n, { x: i32s(n, scattered(1, 999)), a: i32s([0, 0, 0, 0, 0, 0, 0, 0, 5000]) });
    }),

    test("an update of a chosen array loses nothing", (t) => {
      const count = kernel({ a: "i32[]", b: "i32[]", c: "i32[]" }, ({ a, b, c }, { i }) => {
        const chosen = i % 3 === 0 ? a : i % 3 === 1 ? b : c;
        chosen[i & 1] += i;
        if (i > chosen[2]) chosen[2] = i;
      });
      return t.agrees(count, t.size(10_001, 401), { a: i32s(3), b: i32s(3), c: i32s(3) });
    }),

    test("each side of a branch may update one element, and a constant may absorb the old value", (t) => {
      const update = kernel({ x: "i32[]", least: "i16[]", cleared: "i32[]" }, ({ x, least, cleared }, { i }) => {
        cleared[0] &= 0;
        if (i & 1) {
          const own = x[i] * 3;
          // biome-ignore lint/complexity/useMathMinMax: the spelling is what is tested
          least[0] = least[0] <= own ? least[0] : own;
        } else {
          least[0] = Math.min(least[0], x[i], least[0]);
        }
      });
      const x = Int32Array.from({ length: 300 }, (_, i) => ((i * 37) % 101) - 50);
      return t.agrees(update, x.length, { x, least: Int16Array.of(7), cleared: Int32Array.of(5) });
    }),

    test("updates before and after an early return lose nothing", (t) => {
      const update = kernel({ y: "i32[]", most: "i8[]", bits: "i32[]" }, ({ y, most, bits }, { i }) => {
        bits[0] = bits[0] ^ (0 & ~bits[0]);
        if (i % 5 === 0) {
          y[i] = 1;
          if (!(most[0] > -3)) most[0] = -3;
          return;
        }
        const own = ((i * 37) << 24) >> 24;
        // biome-ignore lint/complexity/useMathMinMax: the spelling is what is tested
        most[0] = own > most[0] ? own : most[0];
      });
      return t.agrees(update, 99, { y: i32s(99), most: Int8Array.of(-27), bits: Int32Array.of(5) });
    }),

    test("an update loses nothing when its work item writes elsewhere on the way", (t) => {
      const update = kernel(
        { x: "i32[]", a: "u8c[]", own: "i32[]", steps: "i32[]", n: "i32" },
        ({ x, a, own, steps, n }, { i }) => {
          let sum = a[x[i] & 1];
          for (let k = 0; k < n; k++) {
            sum += x[i] > 900 ? 1 : 0;
            own[i] += k;
            steps[0]++;
          }
          a[x[i] & 1] = sum;
        },
      );
      const items = 600;
      return t.agrees(update, items, {
        x: i32s(items, scattered(0, 999)),
        a: arrayOf("u8c")(2),
        own: i32s(items),
        steps: i32s(1),
        n: 3,
      });
    }),

    test("updates of one array that overlap in time lose nothing, even where they are of one element", (t) => {
      const transfer = kernel({ key: "i32[]", a: "i32[]" }, ({ key, a }, { i }) => {
        const [p, q, r] = [key[i] & 3, (key[i] >> 2) & 3, key[i] >> 4];
        const [x, y, z] = [a[p], a[q], a[r]];
        a[p] = x - 1;
        a[q] = y + i;
        a[r] = z + 3;
      });
      const n = t.size(10_001, 401);
      return t.agrees(transfer, n, { key: i32s(n, scattered(0, 63)), a: i32s(4) });
    }),

    test("an update whose old or new value is used hands out each value once", async (t) => {
      const tickets = kernel(
        { key: "i32[]", a: "i32[]", bytes: "i8[]", reals: "f32[]", given: "i32[]", n: "i32" },
        ({ key, a, bytes, reals, given, n }, { i }) => {
          const own = key[i];
          const give = (row: number, ticket: number): number => given[(2 * row + own) * n + ticket]++;
          give(0, a[own]++);
          give(1, a[2 + own]);
          a[2 + own]++;
          a[4 + own] += 1;
          give(2, a[4 + own] - 1);
          give(3, --bytes[own] & 255);
          bytes[2 + own]++;
          give(4, bytes[2 + own] + 128);
          give(5, Math.floor(reals[own]++));
          const slot = a[6 + own];
          if (slot < 99) {
            give(6, slot);
            a[6 + own] = slot + 1;
          }
          if (own > 0) give(7, a[8]++);
        },
      );
      const n = t.size(20_001, 601);
      const [key, given] = [i32s(n, scattered(0, 1)), i32s(16 * n)];
      await t.agrees(tickets, n, { key, a: i32s(9), bytes: arrayOf("i8")(4), reals: f32s(2), given, n });
    }),

    test("a search claims each vertex once, and a relaxation keeps the least distance", (t) => {
      const search = kernel(
        { to: "i32[]", seen: "u8[]", found: "i32[]", least: "f32[]", changed: "i32[]" },
        ({ to, seen, found, least, changed }, { i }) => {
          let claims = 0;
          for (let k = 0; k < 3; k++) {
            const vertex = (to[i] + k) % 50;
            if (seen[vertex] !== 0) continue;
            claims++;
            seen[vertex] = 1;
            if (vertex === 7) break;
          }
          found[0] += claims;
          if (i * 0.5 < least[to[i]]) {
            changed[to[i]] = 1;
            least[to[i]] = i * 0.5;
          }
        },
      );
      const n = t.size(20_001, 601);
      const [to, least] = [i32s(n, (i) => (i * 7) % 50), f32s(50, () => 1e9)];
      return t.agrees(search, n, { to, seen: u8s(50), found: i32s(1), least, changed: i32s(50) });
    }),

    test("an update that cannot be tried again is right, or an error that names the atomics", async ({ device }) => {
      const update = kernel({ key: "i32[]", a: "i32[]", own: "i32[]" }, ({ key, a, own }, { i }) => {
        const old = a[key[i]];
        own[i] = old;
        a[key[i]] = own[i + Math.min(old, 0)] < 0 ? 0 : old + 1;
      });
      const [n, a] = [600, i32s(600)];
      await device.run(update, n, { key: i32s(n, (i) => n - 1 - i), a, own: i32s(n) });
      everyElement(a, 1, "where no two work items meet, the counts");
      const met = device.run(update, n, { key: i32s(n), a, own: i32s(n) });
      const isRight = await met.then(
        () => true,
        () => false,
      );
      if (isRight) same(a[0], 1 + n);
      else await rejects(met, "RACE", "element 0 of `a`", "atomicAdd");
    }),

    test("atomics on one element lose nothing in a loop that threads share", async (t) => {
      const rows = kernel(
        { x: "i32[]", sums: "i32[]", most: "i32[]", reals: "f32[]", n: "i32" },
        ({ x, sums, most, reals, n }, { i, atomicAdd, atomicMax }) => {
          for (let r = 0; r < n; r++) {
            atomicAdd(sums, i & 1, x[i * n + r]);
            atomicAdd(reals, 0, 0.5);
            if (r === 77 + i) atomicMax(most, i + 1, x[i * n + r]);
          }
        },
      );
      const x = i32s(8000, scattered(-99, 99));
      await t.agrees(rows, 8, { x, sums: i32s(2), most: i32s(9, () => -999), reals: f32s(1), n: 1000 });
    }),

    test("whether elements are shared is decided for each launch", async (t) => {
      const add = kernel({ y: "i32[]", z: "i32[]", w: "i32" }, ({ y, z, w }, { i, j }) => {
        y[i * w + j] += 1;
        z[i * w + j] += 2;
      });
      const y = i32s(40 * 33 + 1);
      for (const w of [33, 1, 33, 0]) await t.agrees(add, [40, 33], { y, z: i32s(y.length), w });
      await t.agrees(add, [40, 33], { y: y.subarray(1), z: y, w: 33 });
    }),

    testIf([team(64)], "threads update team arrays and global ones", async ({ device }) => {
      const count = kernel(
        { key: "i32[]", total: "i32[]" },
        ({ key, total }, { team, thread, shared, barrier }) => {
          const [bins, bytes, most] = [shared("i32", 3), shared("u8", 3), shared("f32", 1)];
          if (thread.x < 3) bins[thread.x] = bytes[thread.x] = 0;
          if (thread.x === 0) most[0] = 0;
          barrier();
          const own = key[team.x * 64 + thread.x];
          bins[own]++;
          bytes[own] += 2;
          most[0] = Math.max(most[0], thread.x);
          barrier();
          if (thread.x < 3) total[thread.x] += bins[thread.x] + bytes[thread.x] + most[0];
        },
        { threads: [64] },
      );
      const total = i32s(3);
      await device.run(count, { teams: [6] }, { key: i32s(384, (i) => i % 3), total });
      same(total, [762, 762, 762]);
    }),

    test("a provable race is refused before anything is written, and stops what depends on it", async ({ device }) => {
      const shift = kernel({ x: "i32[]", by: "i32" }, ({ x, by }, { i }) => {
        x[i + by] += x[i];
      });
      const x = i32s(200, () => 1);
      await rejects(device.run(shift, 99, { x, by: 1 }), "RACE", word("x"), "i = 0", "i = 1", "x[1]");
      same(
        x,
        i32s(200, () => 1),
      );
      await device.run(shift, 99, { x, by: 99 });
      await rejects(device.run(shift, 99, { x, by: 98 }), "RACE", "x[98]");
      same(
        x,
        i32s(200, (i) => (i >= 99 && i < 198 ? 2 : 1)),
      );

      const refused = device.run(shift, 99, { x, by: 2 });
      await rejects(device.run(shift, 99, { x, by: 99 }), "RACE");
      await rejects(refused, "RACE");
    }),

    test("a stencil is a race only where its arrays overlap so", async (t) => {
      const [smooth, x] = [blur(), f32s(300, (i) => i % 7)];
      await rejects(t.device.run(smooth, 100, { from: x, to: x, n: 100 }), "RACE", word("from"), word("to"));
      await rejects(t.device.run(smooth, 100, { from: x, to: x.subarray(60), n: 100 }), "RACE");
      await t.agrees(smooth, 100, { from: x, to: x.subarray(99), n: 100 });
    }),

    test("work items that only seem to meet run", async (t) => {
      const sweep = kernel({ u: "f32[]", n: "i32", colour: "i32" }, ({ u, n, colour }, { i, j }) => {
        if (i === 0 || j === 0 || i === n - 1 || j === n - 1 || (i + j) % 2 !== colour) return;
        const at = i * n + j;
        u[at] = u[at - 1] + u[at + 1] + u[at - n] + u[at + n];
      });
      const u = f32s(400, scattered(0, 9));
      for (const colour of [0, 1]) await t.agrees(sweep, [20, 20], { u, n: 20, colour });
      const add = kernel({ x: "f32[]", y: "f32[]", changed: "i32[]" }, ({ x, y, changed }, { i }) => {
        y[i] += x[i];
        changed[0] = 1;
      });
      await t.agrees(add, 400, { x: u, y: u, changed: i32s(1) });
    }),
  ],
);
