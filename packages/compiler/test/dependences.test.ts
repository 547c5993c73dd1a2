import { DEFINITION } from "@offload-ts/core/internal";
import { describe, expect, test } from "vitest";
import { maySatisfy } from "../src/analysis/integer-system.ts";
import { kernel } from "../src/index.ts";
import { contains, isLoop, print, walk } from "../src/ir/index.ts";

const PARAMS = { y: "f32[]", x: "f32[]", c: "i32[]", key: "i32[]", bytes: "u8[]", n: "i32", m: "i32" };

/** `range` has `teams` and `threads` for a team kernel. With `from`, x starts that many elements into y. */
function launch(text, range, { n = 10, m = 1, from = undefined, options = {} } = {}) {
  const { teams, threads } = range;
  const extents = teams ?? range;
  const item = threads ? "team, teams, thread, shared, barrier" : ["i", "j", "k"].slice(0, extents.length);
  const body = new Function(`{ ${Object.keys(PARAMS)} }`, `{ ${item}, atomicAdd, atomicMin }`, text);
  const facts = {
    rank: extents.length,
    range: [...extents, 1, 1].slice(0, 3),
    values: [1e6, 1e6, 1e6, 1e6, 1e6, n, m],
    aliases: from === undefined ? undefined : [0, 0, 2, 3, 4, 5, 6],
    starts: from === undefined ? undefined : [0, 4 * from, 0, 0, 0, 0, 0],
    aligned: true,
  };
  const definition = kernel(PARAMS, body, { threads, ...options })[DEFINITION];
  const { ir } = definition.specialise(facts);
  const atomics = [];
  walk(ir.body, (each) => each.kind === "atomic" && atomics.push(each.op));
  return { ir, atomics: [...new Set(atomics)].join(), check: () => definition.checkRaces(facts) };
}

const TEAMS = { teams: [5], threads: [64] };
const TILES = { teams: [3, 3], threads: [4, 4] };

describe("neither an atomic nor a race", () => {
  test.each([
    ["y[i] += x[i]", [100]],
    ["y[i] += x[i]", [100], { from: 0 }],
    ["y[i] *= 2; y[i] = y[i] + y[i] * x[i]", [100]],
    ["y[n - 1 - i] += 1; c[i + m]++", [10]],
    ["y[3 * i + 1] += 1; y[3 * i + 2] -= y[3 * i]", [100]],
    [Array.from({ length: 40 }, (_, k) => `y[i * n + ${k}] += 1`).join(";"), [100], { n: 40 }],
    ["for (let p = 0; p < n; p++) y[i * n + j] += x[p]", [10, 10]],
    ["y[j * n + i] += 1", [10, 7]],
    ["y[(i * n + j) * m + k] += 1", [4, 10, 7], { m: 7 }],
    ["y[(Math.imul(i, n) + j) | 0] += 1", [10, 10]],
    ["for (let p = 0; p < n; p++) y[i * n + p] += 1", [100]],
    ["for (let p = n - 1; p >= 0; p--) y[p * m + i] += 1", [100], { m: 100 }],
    ["let at = i * 4; for (let p = 0; p < 4; p++) y[i * 4 + p] += y[at]", [100]],
    ["for (let p = i; p < n; p += m) y[p] += 1", [100], { n: 1000, m: 100 }],
    ["if (i === 0) y[0] += 1", [100]],
    ["if (i < n) y[i % n] += 1", [100]],
    ["if (i % 2 === 0) y[i / 2] += 1", [100]],
    ["y[(i % n) * n + Math.floor(i / n)] += 1", [100]],
    ["y[((i / n) | 0) * m + (i % n)] += 1", [100], { m: 12 }],
    ["y[(i & 7) * 100 + (i >> 3)] += 1", [800]],
    ["y[(i + 3) % n] += 1", [10]],
    ["for (let p = 0; p < n; p++) c[i * 256 + bytes[p]]++", [100]],
    ["for (let p = key[i]; p < key[i + 1]; p++) y[i] += x[p]", [100]],
    ["c[key[i]]++", [1]],
    ["y[team.x * 64 + thread.x] += 1", TEAMS],
    ["if (thread.x === 0) y[team.x] += 1", TEAMS],
    ["for (let p = team.x * 64 + thread.x; p < n; p += teams.x * 64) y[p] += 1", TEAMS, { n: 999 }],
    ["const col = team.x * 4 + thread.x; if (col < n) y[(team.y * 4 + thread.y) * n + col] += 1", TILES],
    [
      "const t = shared('f32', 64); t[thread.x] = 1; barrier(); t[thread.x] += 1; barrier(); t[63 - thread.x] += 1",
      TEAMS,
    ],
    [
      "for (let s = 32; s > 0; s >>= 1) { const p = team.x * 64 + thread.x; if (thread.x < s) y[p] += y[p + s]; barrier(); }",
      TEAMS,
    ],
    ["y[team.x * 64 + thread.x] = 1; barrier(); x[team.x * 64 + thread.x] = y[team.x * 64 + 63 - thread.x]", TEAMS],
    ["c[0] = 1; c[1] = n; c[2] = key[i]; bytes[0] = 256 * i; c[3 + (i >> 1)] = i >> 1", [100]],
    ["c[0] = n; y[i] = c[0]", [100]],
    ["if (i % 2 === m && i > 0) y[i] = y[i - 1] + y[i + 1]", [100]],
    ["if (i < n / 2) { const t = y[i]; y[i] = y[n - 1 - i]; y[n - 1 - i] = t }", [10]],
    ["if (i < j) { const t = y[i * n + j]; y[i * n + j] = y[j * n + i]; y[j * n + i] = t }", [10, 10]],
    ["if ((i ^ 1) > i) y[i] = y[i ^ 1]", [100]],
    ["if (x[i] > 0) y[i + 1] = y[i]", [100]],
    ["for (let p = 0; p < 2; p++) { if (x[i] > 0) break; y[2 * i] = y[2 * i + 2 * p] }", [100]],
    ["y[i] = x[i + 1]", [100], { from: 99 }],
    ["const u = y[key[i]], v = y[c[i]]; y[key[i]] = u + v; y[c[i]] = u - v", [100]],
    ["let s = 0; for (let p = c[i]; p < key[i]; p++) { const e = Math.exp(y[p]); y[p] = e; s += e } x[i] = s", [100]],
    ["y[i + 1] += y[i]; c[0]++", [100], { options: { unchecked: true } }],
  ])("%s", (text, range, settings?) => {
    const { atomics, check } = launch(text, range, settings);
    expect(atomics).toBe("");
    check();
  });
});

describe("an update that may collide", () => {
  test.each([
    ["y[i * n + j] += 1", [10, 11], "add"],
    ["y[i] += 1", [10, 2], "add"],
    ["y[i] += 1; y[i + 1] -= 1", [10], "add"],
    ["y[i >> 1] += 1; y[i % n] += 1", [11], "add"],
    ["y[thread.x] += 1", TEAMS, "add"],
    [
      "const t = shared('f32', 64); for (let p = 0; p < n; p++) { t[thread.x] += 1; barrier(); t[63 - thread.x] += 1 }",
      TEAMS,
      "add",
    ],
    ["c[i] += 1; atomicAdd(c, 0, 1)", [10], "add"],
    ["c[key[i]] = c[key[i]] + 1", [10], "add"],
    ["let s = y[0]; for (let p = 0; p < n; p++) s += x[p]; y[0] = s", [10], "add"],
    ["if (c[key[i]] > 9) y[i] = 1; c[key[i]]++", [10], "add"],
    ["(m ? y : x)[0] += 1", [10], "add"],
    ["const all = [y, x, c]; const to = all[i % 3]; to[key[i]] = to[key[i]] + 1", [10], "add,compareExchange"],
    ["const to = i & 1 ? c : key; if (i > to[0]) to[0] = i", [10], "max"],
    ["bytes[key[i]] |= 4", [10], "or"],
    ["y[0] = Math.min(y[0], x[i])", [10], "min"],
    ["if (i > 2 && key[i] < c[0]) c[0] = key[i]", [10], "min"],
    ["c[0] = c[0] >= i ? c[0] : i", [10], "max"],
    ["if (x[i] < y[0]) y[0] = x[i]", [10], "compareExchange"],
    ["if (key[i] < c[0]) c[0] = key[i] + 1", [10], "compareExchange"],
    ["c[0] += x[i]", [10], "compareExchange"],
    ["y[key[i]] *= 2", [10], "compareExchange"],
    ["const p = key[i], q = key[i + 1], u = y[p], v = y[q]; y[p] = u - 1; y[q] = v + 1", [10], "add"],
    [
      "const row = c.subarray(n); const at = row[key[i]]; y.subarray(m)[at] = i; row[key[i]] = at + 1",
      [10],
      "compareExchange",
    ],
    ["y[c[key[i]]++] = i", [10], "add"],
    ["if (x[i] > 0) y[c[0]++] = i", [10], "add"],
    ["if (x[i] > 0) { y[c[0]] = i; c[0] += 2 }", [10], "add"],
    ["c[key[i]]++; y[i] = c[key[i]]", [10], "add"],
    ["const old = c[key[i]]; c[key[i]] = old | 4; y[i] = old", [10], "or"],
    ["if (x[i] > 0) y[i] = c[key[i]]; else c[key[i]]++", [10], "add"],
    ["if (x[i] < y[key[i]]) { c[0] = 1; y[key[i]] = x[i] }", [10], "compareExchange"],
    ["for (let p = 0; p < n; p++) { if (c[key[i]] > p) break; c[key[i]] = p }", [10], "compareExchange"],
  ])("%s", (text, range, expected) => {
    const { atomics, check } = launch(text, range);
    expect(atomics).toBe(expected);
    check();
  });

  test("is the code of the atomic that it stands for", () => {
    const code = (text) => print(launch(text, [100]).ir).replace(/[%@]\d+/g, "");
    expect(code("c[key[i]]++")).toBe(code("atomicAdd(c, key[i], 1)"));
  });

  test("is made once for a whole loop", () => {
    const { ir, atomics } = launch("for (let p = 0; p < n; p++) if (x[p] > 0) y[key[i]] += x[p]", [100]);
    expect(atomics).toBe("add");
    expect(contains(ir.body, (each) => isLoop(each) && contains(each.body, ({ kind }) => kind === "atomic"))).toBe(
      false,
    );
  });
});

describe("a race", () => {
  const clamp = "const at = (p) => { if (p < 0) return 0; return Math.min(p, n - 1) };";
  test.each([
    ["y[i + 1] += y[i]", [99]],
    ["y[i] = y[i + 4321]", [5000]],
    ["y[i] = y[n - 1 - i]", [10]],
    ["y[i * n + j] = y[j * n + i]", [10, 10]],
    ["y[i] = x[i]", [100], { from: 37 }],
    ["c[0] = i", [100]],
    ["c[i + j] = i", [10, 10]],
    ["c[0] *= 2", [100]],
    ["key[c[0]++] = i", [100]],
    ["if (i === 0) c[0] = 0; c[0] += key[i]", [100]],
    ["for (let p = 0; p < 4; p++) y[4 * i + p] = y[4 * i + p + 1]", [100]],
    ["let s = 0; for (let p = 0; p < 3; p++) s += x[i + p]; y[i] = s", [100], { from: 0 }],
    ["y[i] = (i > 0 ? x[i - 1] : 0) + x[i]", [100], { from: 0 }],
    ["y[i] = x[(i + 1) % n]", [10], { from: 0 }],
    [`${clamp} y[i * n + j] = x[at(i - 1) * n + at(j + 1)]`, [10, 10], { from: 0 }],
    ["if (i && j && k) { const p = (i * n + j) * n + k; y[p] = x[p - n * n] }", [10, 10, 10], { from: 0 }],
    ["for (let p = 0; p < n; p++) { if (p === 0) continue; y[i * n + p] = x[(i + 1) * n + p] }", [9], { from: 0 }],
    ["for (let p = team.x * 64 + thread.x; p < n; p += teams.x * 64) y[p] = y[p + 1]", TEAMS, { n: 999 }],
    ["const p = team.x * 64 + thread.x; const v = y[p + 1]; barrier(); y[p] = v", TEAMS],
  ])("%s", (text, range, settings?) => {
    expect(launch(text, range, settings).check).toThrow(expect.objectContaining({ code: "RACE" }));
  });

  test("is explained", () => {
    expect(launch("y[i] = x[i + 1]", [9], { from: 0 }).check).toThrow(
      /work item \(i = 1\) writes `y\[1\]`, and work item \(i = 0\) reads `x\[1\]`, which is the same memory.*separate array.*y\[i\] = x/s,
    );
  });
});

test("the integer test never denies a solution, and finds most that are absent", () => {
  let state = 1;
  const random = (most) => {
    state = (state * 48271) % 2147483647;
    return (state % (2 * most + 1)) - most;
  };
  const points = Array.from({ length: 7 ** 3 }, (_, at) => [1, at % 7, Math.floor(at / 7) % 7, Math.floor(at / 49)]);
  const box = [1, 2, 3].flatMap((at) => [[0, 0, 0, 0].with(at, 1), [6, 0, 0, 0].with(at, -1)]);
  const outcomes = { impossible: 0, denied: 0 };
  for (let round = 0; round < 500; round++) {
    const [equality, ...others] = [0, 1, 2].map(() => [random(20), random(6), random(6), random(6)]);
    const at = (row, point) => row.reduce((sum, each, column) => sum + each * point[column], 0);
    const exists = points.some((point) => at(equality, point) === 0 && others.every((row) => at(row, point) >= 0));
    const may = maySatisfy([equality], [...box, ...others], 3);
    expect(may || !exists).toBe(true);
    outcomes.impossible += Number(!exists);
    outcomes.denied += Number(!may);
  }
  expect(outcomes.denied).toBeGreaterThan(0.9 * outcomes.impossible);
});
