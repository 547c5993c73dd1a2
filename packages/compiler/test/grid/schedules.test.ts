import { atOnce, DEFINITION } from "@offload-ts/core/internal";
import { describe, expect, it } from "vitest";
import { planGrid, toGrid } from "../../src/grid/index.ts";
import { interpret } from "../../src/ir/index.ts";
import { sizeOf } from "../../src/ir/walk.ts";
import { fromText } from "../support/text.ts";
import { bothWays, specialise, TINY } from "./support.ts";

const PARAMS = { c: "f32[]", w: "i32[]", a: "f32[]", b: "f32[]", u: "u8[]", starts: "i32[]", n: "i32", m: "i32" };
const TARGET = { ...TINY, threads: 16, subgroupWidth: 4, shuffleWidth: 4 };

/** Small whole numbers, whose sums are exact however they are grouped. */
function argsFor(rows, m, n) {
  const length = Math.max(rows + 1, m) * Math.max(m, 3 * n) + 64;
  const numbers = (seed) => Array.from({ length }, (_, at) => ((((at + seed) * 2654435761) % 4093) % 15) - 7);
  const starts = Int32Array.from({ length: rows + 1 }, (_, at) => Math.floor((at * at * n) / rows / 2));
  const [c, a, b] = [1, 2, 3].map((seed) => Float32Array.from(numbers(seed)));
  return { c, w: new Int32Array(length), a, b, u: Uint8Array.from(numbers(4)), starts, n, m };
}

const ROWS = {
  "a dot product": "let s = 1; for (let r = 0; r < n; r++) s += a[i * n + r] * b[r]; c[i] += s",
  "a column, backwards": "let s = 0; for (let r = n - 1; r >= 0; r -= 2) s -= a[r * m + i]; c[i] = s",
  "several loops over a row":
    "let top = -Infinity, s = 0; for (let r = 0; r < n; r++) top = Math.max(top, a[i * n + r]); w[i] = top;" +
    "for (let r = 0; r < n; r++) { c[i * n + r] = a[i * n + r] - top; s += c[i * n + r] }" +
    "for (let r = 0; r < n; r++) c[i * n + n - 1 - r] *= s",
  "uneven rows": "let s = 0; for (let r = starts[i]; r < starts[i + 1]; r++) s += a[r] * b[u[r] % 7]; c[i] = s",
  "the first least":
    "let best = 5, at = -1; for (let r = 0; r < n; r++) { if (r === i) continue; const d = a[i * n + r]; if (d < best) { best = d; at = r } } c[i] = best; w[i] = at",
  "the greatest, by a choice":
    "let top = a[i]; for (let r = 0; r < n; r++) top = a[i * n + r] > top ? a[i * n + r] : top; c[i] = top",
  "a count, and nested loops":
    "let s = 0, t = 0; for (let r = 0; r < n; r++) for (let q = 0; q < m; q++) if (a[r + q + i] > 0) t++; else s += b[q]; c[i] = s; w[i] = t",
  "loops under branches":
    "if (a[i] < -3) return; let s = 2; if (a[i] > 2) { for (let r = 0; r < n; r++) s += b[r] } else { s = 3; for (let r = 0; r < i; r++) s += a[r]; s *= 2 } c[i] = s",
  "an atomic in each trip": "for (let r = 0; r < n; r++) atomicAdd(w, u[i * n + r] % 5, r)",
  "a whole sum of checked elements": "let t = 0; for (let r = 0; r < n; r++) t += starts[u[r] % 2] * 4099; c[i] = t",
  "a check that fails": "let s = 0; for (let r = 0; r < n; r++) s += a[r * r * r * r * 99 + i]; c[i] = s",
};

const SERIAL = {
  "a compensated sum":
    "let s = 0, e = 0; for (let r = 0; r < n; r++) { const y = a[r] - e, t = s + y; e = t - s - y; s = t } c[i] = s",
  "running totals": "let s = 0; for (let r = 0; r < n; r++) { s += a[r]; c[i * n + r] = s }",
  "a sum in memory": "for (let r = 0; r < n; r++) c[i] += a[i * n + r]",
  "a sum that is rounded at each step": "let s = 0; for (let r = 0; r < n; r++) s = Math.fround(s + a[r]); c[i] = s",
  "a sum that is reset": "let s = 0; for (let r = 0; r < n; r++) s = a[r] > 5 ? 0 : s + a[r]; c[i] = s",
  "a recurrence in memory": "for (let r = 0; r < n; r++) c[i * (n + 1) + r + 1] = c[i * (n + 1) + r] + 1",
  "the last least":
    "let best = 9, at = 0; for (let r = 0; r < n; r++) if (a[r] <= best) { best = a[r]; at = r } w[i] = at",
  "the second least": "let x = 9, y = 9; for (let r = 0; r < n; r++) if (a[r] < x) { y = x; x = a[r] } c[i] = y",
  "a count of records": "let x = 9, t = 0; for (let r = 0; r < n; r++) if (a[r] < x) { t++; x = a[r] } w[i] = t",
  "a throw": 'let s = 0; for (let r = 0; r < n; r++) { if (a[r] > 9) throw new Error("no"); s += a[r] } c[i] = s',
  "a long loop in a short one":
    "let s = 0; for (let r = 0; r < n; r++) s += a[r]; for (let q = 0; q < 2; q++) for (let r = 0; r < n; r++) s = a[r] - s; c[i] = s",
  "an early end": "let s = 0; for (let r = 0; r < n; r++) { if (a[r + i] > 6) break; s += a[r] } c[i] = s",
};

const SPREADS = [
  { kind: "spread", threads: 4, along: "trips", run: 1 },
  { kind: "spread", threads: 2, along: "trips", run: 4 },
  { kind: "spread", threads: 16, along: "trips", run: 1 },
  { kind: "spread", threads: 8, along: "items", run: 1 },
];

describe.each([
  ["shares", ROWS, true],
  ["does not share", SERIAL, false],
])("spreading %s", (_, texts, isShared) => {
  it.each(Object.entries(texts))("%s", (_, text) => {
    const made = fromText(PARAMS, text);
    for (const [rows, n] of [
      [5, 0],
      [1, 3],
      [7, 37],
      [9, 16],
    ]) {
      for (const schedule of SPREADS) {
        const { plain, grid, layout } = bothWays(made, rows, argsFor(rows, rows, n), { target: TARGET, schedule });
        expect(grid).toEqual(plain);
        if (n > 0) expect(layout.threads < TARGET.threads).toBe(isShared);
      }
    }
  });
});

it.each([
  ["in place", [0, 0, 0], true],
  ["one element further on", [4, 0, 0], false],
])("a row that is written %s, at %j, is shared: %s", (_, starts, isShared) => {
  const text =
    "let s = 0; for (let r = 0; r < n; r++) s += a[i * (n + 1) + r]; for (let r = 0; r < n; r++) c[i * (n + 1) + r] = a[i * (n + 1) + r] / s";
  const launch = { rank: 1, range: [9, 1, 1], values: [9999, 9999, 999], aliases: [0, 0, 2], starts, aligned: false };
  const { ir } = fromText({ c: "f32[]", a: "f32[]", n: "i32" }, text)[DEFINITION].specialise(launch);
  expect(atOnce(toGrid({ ...ir, schedule: SPREADS[0] }, TARGET)).layout.threads < TARGET.threads).toBe(isShared);
});

it.each([
  ["f32[]", {}, true],
  ["f32[]", { arithmetic: "strict" }, false],
  ["f64[]", {}, false],
  ["f64[]", { arithmetic: "relaxed" }, true],
])("atomic sums into %s with %j are shared: %s", (type, options, isShared) => {
  const made = fromText(
    { c: type, a: type, n: "i32" },
    "for (let r = 0; r < n; r++) atomicAdd(c, i, a[i * n + r])",
    options,
  );
  const { ir } = specialise(made, 9, { c: { length: 9 }, a: { length: 9000 }, n: 1000 }).program;
  expect(atOnce(toGrid({ ...ir, schedule: SPREADS[0] }, TARGET)).layout.threads < TARGET.threads).toBe(isShared);
});

const product = (term, start = "0") => `let s = ${start}; for (let r = 0; r < n; r++) ${term}; c[i * m + j] = s`;

/** Each with how many operands it stages. */
const NESTS = {
  "a product": [product("s += a[i * n + r] * b[r * m + j]"), 2],
  "transposed operands": [product("s += a[r * 8 + i] * b[j * n + r]", "b[j]"), 2],
  "a product in memory": ["for (let r = 0; r < n; r++) c[i * m + j] += a[i * n + r] * b[r * m + j]", 2],
  "the min-plus semiring": [product("s = Math.min(s, a[i * n + r] + u[r * m + j])", "Infinity"), 2],
  "weighted distances": [product("{ const d = a[i * n + r] - a[j * n + r]; s += d * d * b[r] }"), 2],
  "a guarded convolution": [
    product(
      "for (let t = -1; t <= 1; t++) { if (j + t < 0 || j + t >= m) continue; s += a[r * m + j + t] * b[(i * n + r) * 3 + t + 1] }",
    ),
    6,
  ],
  "two loops deep": [product("for (let q = 0; q < m; q += 2) s += a[i * n + r + q] * b[r * m + j + q]"), 2],
  "an operand that is too short": [product("s += a[i * n + r] * b[r * r * r * m * 99 + j]"), 2],
  "a triangle": [`if (j > i) return; ${product("s += a[i * n + r] * b[r * m + j]")}`, 2],
  "guards with arms of their own": [
    `if (i >= n || j >= m - 1) return; let s = 3; if (i + j > 4) for (let r = 0; r < n; r++) s += a[i * n + r] * b[r * m + j]; else s = a[j]; c[i * m + j] = s`,
    2,
  ],
  "a gather": [product("s += a[i * n + r] * b[u[r + j] % 9]"), 0],
  "a transposition": ["c[i * m + j] = j > 0 ? a[j * 16 + i] + b[i * m + j] : 0", 1],
};

const BLOCKS = [
  { axes: [1, 0], threads: [2, 2], items: [4, 4], depth: 4 },
  { axes: [0, 1], threads: [8, 4], items: [2, 1], depth: 2 },
  { axes: [1, 0], threads: [1, 4], items: [8, 2], depth: 8 },
];

it.each(Object.entries(NESTS))("blocks %s", (_, [text, staged]) => {
  const made = fromText(PARAMS, text);
  for (const [rows, m, n] of [
    [1, 1, 5],
    [7, 13, 0],
    [9, 11, 7],
    [12, 16, 12],
  ]) {
    for (const shape of BLOCKS) {
      const range = [rows, m];
      const schedule = { kind: "blocks", ...shape, aligned: shape.axes.map((axis) => range[axis] % 4 === 0) };
      const { plain, grid, layout, teamArrays } = bothWays(made, range, argsFor(16, m, n), {
        target: TARGET,
        schedule,
      });
      expect(grid).toEqual(plain);
      if (n > 5) expect([layout.shifts !== undefined, teamArrays.length]).toEqual([true, staged]);
    }
  }
});

const FRACTIONS = { a: Float32Array.from({ length: 9000 }, (_, at) => 1 / (1 + (at % 97))) };

it.each([
  ["more than one block of a sum", product("s += a[i + r] * a[j + r]"), {}],
  ["a reduction of the launch", `${product("s += a[i + r] * a[j + r]")}; return 1 + s / 999`, { reduce: "*" }],
])("blocks give the plain schedule's bits for %s", (_, text, options) => {
  const [made, args] = [fromText(PARAMS, text, options), { ...argsFor(5, 7, 1), ...FRACTIONS, n: 4200 }];
  const under = (schedule) => bothWays(made, [5, 7], args, { target: TARGET, schedule }).grid;
  expect(under({ kind: "blocks", ...BLOCKS[0], aligned: [false, false] })).toEqual(under(undefined));
});

it("an item outside the range fails no check that a throw keeps the others from", () => {
  const made = fromText(
    PARAMS,
    `if (n > starts[0]) throw new Error("no"); ${product("s += a[i * n + r] * b[r * 999 + j]")}`,
  );
  const { program } = specialise(made, [3, 3], argsFor(3, 3, 9));
  const schedule = { kind: "blocks", ...BLOCKS[0], aligned: [false, false] };
  const { ir } = atOnce(toGrid({ ...program.ir, schedule }, TARGET));
  // Staging is what lets such an item run the loop.
  expect(ir.arrays.filter(({ space }) => space === "team")).toEqual([]);
});

const LARGE = { length: 2 ** 28 };

it.each([
  [NESTS["a product"][0], [2048, 2048], 2048, { kind: "blocks", axes: [1, 0], items: [8, 8] }],
  [NESTS["a product"][0], [256, 256], 256, { kind: "blocks", items: [4, 4] }],
  [NESTS["transposed operands"][0], [8, 8], 100000, { kind: "spread", along: "trips", threads: 256 }],
  ["c[j * n + i] = a[i * m + j]", [4096, 4096], 4096, { kind: "blocks", axes: [0, 1] }],
  [ROWS["several loops over a row"], [32768], 1024, { kind: "spread", along: "trips", threads: 64, run: 4 }],
  [ROWS["a dot product"], [32768], 1023, { kind: "spread", run: 1 }],
  [ROWS["a dot product"], [2 ** 20], 3, undefined],
  [ROWS["a column, backwards"], [8192], 8192, { kind: "spread", along: "items" }],
  [ROWS["a column, backwards"], [2 ** 20], 64, undefined],
  [SERIAL["running totals"], [64], 8192, undefined],
])("proposes a schedule for %s over %j", (text, range, n, expected) => {
  const args = { c: LARGE, w: LARGE, a: LARGE, b: LARGE, u: LARGE, starts: LARGE, n, m: range.at(-1) };
  const { schedule } = specialise(fromText(PARAMS, text), range, args).program.ir;
  if (expected) expect(schedule).toMatchObject(expected);
  else expect(schedule).toBeUndefined();
});

const GPU = { ...TINY, threads: 256, subgroupWidth: 32, maxTeams: [65535, 65535, 65535] };

function proposedFor(text, range, n) {
  const args = { c: LARGE, w: LARGE, a: LARGE, b: LARGE, u: LARGE, starts: LARGE, n, m: range.at(-1) };
  const { program } = specialise(fromText(PARAMS, text), range, args);
  return atOnce(toGrid(program.ir, GPU));
}

const calls = (count, name) =>
  Array.from({ length: count }, (_, at) => `${name} = Math.sin(${name}) + ${at};`).join(" ");
const steps = (count) => "d = d * d + s0;".repeat(count);

it.each([
  [
    "a long trip",
    product(`{ const s0 = a[i * n + r]; let d = s0 - b[r * m + j]; ${steps(120)} s += d }`),
    [2048, 2048],
  ],
  [
    "Math in the epilogue",
    `${product("s += a[i * n + r] * b[r * m + j]")}; ${calls(6, "s")} w[i * m + j] = s`,
    [2048, 2048],
  ],
  [
    "a long trip of a row",
    `let s = 0; for (let r = 0; r < n; r++) { const s0 = a[i * n + r]; let d = s0; ${steps(3000)} s += d } c[i] = s`,
    [64],
  ],
])("a schedule copies little code for %s", (_, text, range) => {
  const { ir, layout } = proposedFor(text, range, 2048);
  expect(layout.shifts !== undefined || layout.threads < GPU.threads).toBe(true);
  expect(sizeOf(ir.body)).toBeLessThan(range.length > 1 ? 20_000 : 7000);
});

it("a shared loop stays outermost among calls that share their routines", () => {
  const text = `let x = a[i], s = 0; ${calls(60, "x")} for (let r = 0; r < n; r++) s += a[r]; ${calls(60, "x")} c[i] = s; w[i] = x`;
  const args = argsFor(3, 3, 20);
  const sumUnder = (body) =>
    bothWays(fromText(PARAMS, body), 3, { ...args, ...FRACTIONS, n: 999 }, { target: TARGET, schedule: SPREADS[0] })
      .grid.args[0];
  expect(sumUnder(text)).toEqual(sumUnder("let s = 0; for (let r = 0; r < n; r++) s += a[r]; c[i] = s"));
});

it("a range of 2^32 long rows still fits a grid", () => {
  const text = "let s = 0; for (let r = 0; r < n; r++) s += a[(i & 7) * n + r]; if (s > 9) c[0] = 1";
  const { layout } = proposedFor(text, [2 ** 32 - 1], 2 ** 14);
  expect(planGrid(layout, [2 ** 32 - 1, 1, 1], 1).teams.reduce((all, each) => all * each)).toBeLessThan(2 ** 31);
});

it("each variant of a bundle blocks its sums, and has no schedule", () => {
  const made = fromText(
    { a: "f32[]", n: "i32" },
    "let s = 0; for (let r = 0; r < n; r++) s += a[Math.min(r, 1)]; a[2] = s",
  );
  for (const { ir: variant } of made[DEFINITION].variants()) {
    const { ir, layout } = atOnce(toGrid(variant, TINY));
    const [{ teams, scalars }, a] = [planGrid(layout, [1, 1, 1], 1), Float32Array.of(2 ** 24, 1, 0)];
    interpret(ir, { range: teams, args: [a, 3 * 4096, ...scalars], report: {} });
    expect([variant.schedule, a[2]]).toEqual([undefined, 2 ** 24 + 2 * 4096]);
  }
});
