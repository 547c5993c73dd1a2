/** The CPU's traversals of a loop nest, each forced, as WebAssembly and as C, against the interpreter. */
import { toLanes } from "@offload-ts/compiler/lanes";
import { describe, expect, test } from "vitest";
import { compile } from "../../compiler/test/support/run.ts";
import { fromText } from "../../compiler/test/support/text.ts";
import { WASM_TARGET } from "../src/wasm/index.ts";
import { onEachMachine, reference, summed } from "./c/harness.ts";
import { launch } from "./wasm/harness.ts";

const PARAMS = { c: "f32[]", w: "i32[]", a: "f32[]", b: "f32[]", u: "u8[]", starts: "i32[]", n: "i32", m: "i32" };

/** Small whole numbers, whose sums are exact however they are grouped; or else fractions, which show any regrouping. */
function launchOf(text, range, n, { scale = 1, length = 0, options = {} } = {}) {
  const [rows, m] = [range[0], range.at(-1)];
  const side = Math.max(...range) + 1;
  const size = length || Math.max(range.reduce((x, y) => x * y) + side, 3 * side * n) + 64;
  const numbers = (seed) => Array.from({ length: size }, (_, at) => ((((at + seed) * 2654435761) % 4093) % 15) - 7);
  const [c, a, b] = [1, 2, 3].map((seed) => Float32Array.from(numbers(seed), (x) => x * scale));
  const starts = Int32Array.from({ length: rows + 1 }, (_, at) => Math.floor((at * at * n) / rows));
  const args = { c, w: new Int32Array(size), a, b, u: Uint8Array.from(numbers(4)), starts, n, m };
  const { ir } = compile(fromText(PARAMS, text, options), range, args);
  return [ir, [range[0], range[1] ?? 1, range[2] ?? 1], Object.values(args)];
}

const bits = ({ args, ...rest }) => ({
  ...summed(rest),
  args: args.map((arg) => (arg.buffer ? Buffer.from(arg.slice().buffer).toString("hex") : arg)),
});
const inWasm = (given, schedule) => bits(launch(...given, 5000, schedule));

const ROWS = {
  "a dot product": "let s = 1; for (let r = 0; r < n; r++) s += a[i * n + r + 1] * b[r + 3]; c[i] += s",
  "a column, backwards": "let s = 0; for (let r = n - 1; r >= 0; r -= 2) s -= a[r * m + i]; c[i] = s",
  "several loops over a row":
    "let top = -Infinity, s = 0; for (let r = 0; r < n; r++) top = Math.max(top, a[i * n + r]); w[i] = top;" +
    "for (let r = 0; r < n; r++) { c[i * n + r] = a[i * n + r] - top; s += c[i * n + r] }" +
    "for (let r = 0; r < n; r++) c[i * n + n - 1 - r] *= s",
  "uneven rows": "let s = 0; for (let r = starts[i]; r < starts[i + 1]; r++) s += a[r] * b[u[r] % 7]; c[i] = s",
  "the first least":
    "let best = 5, at = -1; for (let r = 0; r < n; r++) { if (r === i) continue; const d = a[i * n + r]; if (d < best) { best = d; at = r } } c[i] = best; w[i] = at",
  "whole reductions":
    "let x = 3, y = 0, z = -1; for (let r = 0; r < n; r++) { x = Math.max(x, u[i * n + r]); y += u[i * n + r]; z = Math.min(z, starts[r % 2] - r) } w[i] = x + y + z",
  "a count, and nested loops":
    "let s = 0, t = 0; for (let r = 0; r < n; r++) for (let q = 0; q < m; q++) if (a[r + q + i] > 0) t++; else s += b[q]; c[i] = s; w[i] = t",
  "loops under branches":
    "if (a[i] < -3) return; let s = 2; if (a[i] > 2) { for (let r = 0; r < n; r++) s += b[r] } else { s = 3; for (let r = 0; r < 9 * i; r++) s += a[r % 9]; s *= 2 } c[i] = s",
  "a private table":
    "const t = [a[i], b[i], 2]; let s = 0; for (let r = 0; r < n; r++) s += t[u[i * n + r] % 3]; c[i] = s",
  "an atomic in each trip": "for (let r = 0; r < n; r++) atomicAdd(w, u[i * n + r] % 5, r)",
  "an atomic after the loop":
    "let s = 0; for (let r = 0; r < n; r++) s += u[i * n + r]; c[i] = atomicAdd(w, i, s) + 1; atomicAdd(w, i, 1)",
};

const product = (term, start = "0") => `let s = ${start}; for (let r = 0; r < n; r++) ${term}; c[i * m + j] = s`;

/** Each with whether it packs. */
const PANELS = {
  "a product": [product("s += a[i * n + r + 1] * b[r * m + j + 3]"), true],
  "transposed operands": [product("s += a[r * 8 + i] * b[j * n + r]", "b[j]"), true],
  "a product in memory": ["for (let r = 0; r < n; r++) c[i * m + j] += a[i * n + r] * b[r * m + j]", true],
  "the min-plus semiring": [product("s = Math.min(s, a[i * n + r] + u[r * m + j])", "Infinity"), true],
  "weighted distances": [product("{ const d = a[i * n + r] - a[j * n + r]; s += d * d * b[r] }"), true],
  "a recurrence, backwards": [
    "let s = 1, up = false; for (let r = n - 1; r >= 0; r -= 2) { s = s / 2 + a[i * n + r] * b[r * m + j]; up = up !== s > 0 } if (up) c[i * m + j] += s",
    true,
  ],
  "a guarded convolution": [
    product(
      "for (let t = -1; t <= 1; t++) { if (j + t < 0 || j + t >= m) continue; s += a[r * m + j + t] * b[(i * n + r) * 3 + t + 1] }",
    ),
    false,
  ],
};

const COLUMNS = {
  "a column sum": "let s = b[i]; for (let r = 0; r < n; r++) s += a[r * m + i] * b[r]; c[i] = s",
  "a sum in memory": "for (let r = 0; r < n; r++) c[i] += a[r * m + i] * b[r]",
  "the first greatest, backwards":
    "let best = -Infinity, at = -1; for (let r = n - 1; r >= 0; r -= 2) if (a[r * m + i] > best) { best = a[r * m + i]; at = r } c[i] = best; w[i] = at",
  "running totals": "let s = 0; for (let r = 0; r < n; r++) { s += u[r * m + i] * 2 ** 30; w[r * m + i] = s % 1001 }",
  "several loops down a column":
    "let top = -Infinity, s = 0; for (let r = 0; r < n; r++) top = Math.max(top, a[r * m + i]);" +
    "for (let r = 0; r < n >> 1; r++) s += a[r * m + i] - top; const scale = s * s;" +
    "for (let r = 0; r < n; r++) c[r * m + i] *= scale; w[i]++; for (let r = 0; r < n; r++) w[i] += u[r * m + i]",
  "loops under branches":
    "if (i === 1) return; let s = 0; for (let r = 0; r < n; r++) s += u[r * m + i];" +
    "if (s & 1) { let t = 0; for (let r = 0; r < n; r++) t += a[r * m + i]; c[i] += t } else w[i] += 5; w[i] += s",
  "a guarded stencil": "let s = 0; for (let r = 0; r < n; r++) s += i > 0 ? a[r * m + i - 1] : b[r]; c[i] += s",
};

const NEAREST =
  "let best = Infinity, at = 0; for (let q = 0; q < m; q++) { if (a[i + q] > 5) continue; let s = 0;" +
  "for (let r = 0; r < n; r++) { const d = a[i * n + r] - b[q * n + r]; s += d * d } if (s < best) { best = s; at = q } } w[i] = at; c[i] = best";

describe("trips in the lanes", () => {
  test.each(Object.entries(ROWS))("%s", (_, text) => {
    for (const [rows, n, jam] of [
      [5, 0, 1],
      [1, 15, 1],
      [7, 37, 3],
      [9, 64, undefined],
    ]) {
      const [given, schedule] = [launchOf(text, [rows], n), { traversal: "trips", jam }];
      expect(inWasm(given, schedule)).toEqual(bits(reference(...given)));
      if (n > 0) expect(toLanes(given[0], WASM_TARGET, "rows", schedule).schedule.traversal).toBe("trips");
    }
  });

  test("a work item contributes once", () => {
    const text = "let s = 0; for (let r = 0; r < n; r++) s += u[(i * m + j) * 3 + r]; return s";
    const given = launchOf(text, [3, 7], 41, { options: { reduce: "+" } });
    expect(inWasm(given, { traversal: "trips", jam: 2 })).toEqual(bits(reference(...given)));
  });

  test("a sum has the same bits whatever is jammed, and whichever checks are left", () => {
    const sums = [0, 1].map((extra) => {
      const text = `let s = 0; for (let r = 0; r < n; r++) s += a[i * n + r] * b[${extra ? "r + w[r]" : "r"}]; c[i] = s`;
      return inWasm(launchOf(text, [5], 203, { scale: 0.1 }), { traversal: "trips", jam: 1 + extra }).args[0];
    });
    expect(sums[0]).toBe(sums[1]);
  });
});

describe("panels", () => {
  test.each(Object.entries(PANELS))("%s", (_, [text, packs]) => {
    for (const [range, n, choices] of [
      [[1, 5], 5, { jam: 2 }],
      [[7, 13], 0, {}],
      [[9, 21], 11, { jam: 4, depth: 4, interleave: 2 }],
      [[13, 16], 8, { depth: 8, interleave: 1 }],
    ]) {
      const [given, schedule] = [launchOf(text, range, n, { scale: 0.1 }), { traversal: "panels", ...choices }];
      expect(inWasm(given, schedule)).toEqual(bits(reference(...given)));
      const made = toLanes(given[0], WASM_TARGET, "rows", { ...schedule, jam: 2 }).schedule;
      if (n > 0) expect([made.traversal, made.depth > 0]).toEqual(["panels", packs]);
    }
  });

  test("run along any axis, and over more rows than one holds", () => {
    const text =
      "let s = 0; for (let r = 0; r < n; r++) s += a[i * n + r] * b[(j * n + r) * m + k]; c[(i * 2 + j) * m + k] = s";
    const given = launchOf(text, [601, 2, 5], 3);
    expect(inWasm(given, { traversal: "panels", depth: 2 })).toEqual(bits(reference(...given)));
  });

  test("block a long sum as a plain loop does", () => {
    const given = launchOf(PANELS["a product"][0], [3, 5], 8200, { scale: 0.1, length: 42_000 });
    expect(inWasm(given, { traversal: "panels" })).toEqual(inWasm(given, { traversal: "items" }));
  });
});

describe("columns", () => {
  test.each(Object.entries(COLUMNS))("%s", (_, text) => {
    for (const [columns, n, depth] of [
      [5, 0, 4],
      [37, 1, 1],
      [83, 21, 4],
      [2100, 8, 4],
    ]) {
      const [given, schedule] = [launchOf(text, [columns], n, { scale: 0.1 }), { traversal: "columns", depth }];
      expect(inWasm(given, schedule)).toEqual(bits(reference(...given)));
      if (n > 1) expect(toLanes(given[0], WASM_TARGET, "rows", schedule).schedule.traversal).toBe("columns");
    }
  });

  test("are right for any nest, or give way", () => {
    const own = "let s = c[i]; if (s > 0) { for (let r = 0; r < n; r++) s = Math.max(s, a[r * m + i]) } c[i] = 1 - s";
    const launches = [
      ...[...Object.values(ROWS), own].map((text) => launchOf(text, [21], 37)),
      ...Object.values(PANELS).map(([text]) => launchOf(text, [3, 21], 11)),
      launchOf("let s = 0; for (let r = 0; r < n; r++) s += u[r * m + i]; return s", [99], 9, {
        options: { reduce: "+" },
      }),
    ];
    for (const given of launches)
      expect(inWasm(given, { traversal: "columns", depth: 4 })).toEqual(bits(reference(...given)));
  });

  test.each([4096, 8200])("block a sum of %d trips as a plain loop does", (n) => {
    const given = launchOf(COLUMNS["a column sum"], [5], n, { scale: 0.1, length: 42_000 });
    expect(inWasm(given, { traversal: "columns" })).toEqual(inWasm(given, { traversal: "items" }));
  });
});

test.each([0, 4, 64])("an inner loop's invariant operand is packed %d trips at a time", (depth) => {
  const given = launchOf(NEAREST, [23], 11, { scale: 0.1 });
  expect(inWasm(given, { depth })).toEqual(bits(reference(...given)));
  expect(toLanes(given[0], WASM_TARGET, "rows", { depth }).schedule.depth).toBe(depth);
});

/** In each, just one index is out of range. */
const FAILING = [
  ["let s = 0; for (let r = 0; r < n; r++) s += a[i * n + r]; c[i] = s", [5], 37, 5 * 37 - 1, { traversal: "trips" }],
  [product("s += a[i * n + r] * b[r * m + j]"), [3, 21], 9, 9 * 21 - 1, { traversal: "panels", depth: 4 }],
  [product("s += a[i * n + r] * b[j * n + r]"), [3, 21], 9, 9 * 21 - 1, { traversal: "panels" }],
  [NEAREST.replace("q < m", "q < 40").replace("q * n", "q"), [23], 11, 23 * 11 - 1, { depth: 4 }],
  [COLUMNS["a column sum"], [83], 9, 9 * 83 - 1, { traversal: "columns", depth: 4 }],
];

const IN_C = [
  ...Object.values(ROWS).map((text) => [text, [7], 101, { traversal: "trips" }]),
  ...Object.values(PANELS).map(([text]) => [text, [8, 83], 19, { traversal: "panels", depth: 16 }]),
  [NEAREST, [83], 11, {}],
  ...Object.values(COLUMNS).map((text) => [text, [83], 19, { traversal: "columns", depth: 8 }]),
];

onEachMachine(({ execute, number, isa }) => {
  const fused = isa !== "generic" && isa !== "sse4";
  // Each machine takes its turn at the cases, to keep the compilers' time short.
  test.each(IN_C.filter((_, at) => at % 5 === number % 5))("%s", (text, range, n, schedule) => {
    const given = launchOf(text, range, n);
    expect(bits(execute(...given, { schedule, optimise: "-O1" }))).toEqual(bits(reference(...given, fused)));
  });

  test("a failing check reports the user's array and index", () => {
    const [text, range, n, length, schedule] = FAILING[number % FAILING.length];
    const given = launchOf(text, range, n, { length });
    const { news } = reference(...given);
    expect(news).toEqual([expect.stringMatching(`^fault \\d+ ${length} `)]);
    expect(execute(...given, { schedule, optimise: "-O1" }).news).toEqual(news);
  });
});
