import { expect, test } from "vitest";
import { toLanes } from "../../src/lanes/index.ts";
import { printLanes } from "../../src/lanes/ir/print.ts";
import { compile } from "../support/run.ts";
import { fromText } from "../support/text.ts";

const TARGET = { vectorBytes: 32, registers: 16 };
const PARAMS = { x: "f32[]", y: "f32[]", rows: "i32[]", n: "i32" };
const ARGS = { x: { length: 2 ** 20 }, y: { length: 2 ** 20 }, rows: { length: 2 ** 20 }, n: 1000 };

const irOf = (text, range, options?) => compile(fromText(PARAMS, text, options), range, ARGS).ir;
const scheduleOf = (ir, request?) => toLanes(ir, TARGET, "rows", request).schedule;

const product = irOf(
  "let s = 0; for (let k = 0; k < n; k++) s += x[i * n + k] * x[k * n + j]; y[i * n + j] = s",
  [99, 99],
);
const sparse = irOf("let s = 0; for (let k = rows[i]; k < rows[i + 1]; k++) s += x[k] * x[rows[k]]; y[i] = s", 99);
const phased = irOf(
  `const a = shared("f32", 64); a[thread.x] = x[rows[rows[thread.x * 9]]]; barrier(); y[thread.x] = Math.exp(a[63 - thread.x])`,
  { teams: [1] },
  { threads: [64] },
);

test.each(Object.entries({ product, sparse, phased }))("asking for the schedule of %s gives the same code", (_, ir) => {
  const proposed = toLanes(ir, TARGET, "rows");
  const stored = JSON.parse(JSON.stringify(proposed.schedule));
  expect(printLanes(toLanes(ir, TARGET, "rows", stored))).toBe(printLanes(proposed));
});

const ITEMS = { traversal: "items", depth: 0 };

test("a request overrides the cost model, region by region", () => {
  const scalar = { width: 1, interleave: 1, adaptive: false };
  const vector = { width: 8, interleave: 4, adaptive: true };
  expect(scheduleOf(sparse).traversal).toBe("trips");
  expect(scheduleOf(sparse, ITEMS)).toEqual({ ...ITEMS, jam: 1, regions: [scalar] });
  expect(scheduleOf(sparse, { ...ITEMS, regions: [vector] })).toEqual({ ...ITEMS, jam: 1, regions: [vector] });
  expect(scheduleOf(phased, { regions: [vector, scalar] }).regions).toEqual([vector, scalar]);
  expect(scheduleOf(product, { ...ITEMS, jam: 3, regions: [scalar] })).toEqual({
    ...ITEMS,
    jam: 3,
    regions: [scalar, scalar],
  });
  expect([scheduleOf(product, ITEMS).jam, scheduleOf(product, { ...ITEMS, jam: 1 }).jam]).toEqual([4, 1]);
  expect(scheduleOf(product)).toMatchObject({ traversal: "panels", jam: 6, depth: 1024 });
  expect(scheduleOf(product, { jam: 3, depth: 8 })).toMatchObject({ traversal: "panels", jam: 3, depth: 8 });
});

test("a choice that is not legal gives way", () => {
  expect(scheduleOf(sparse, { ...ITEMS, jam: 2 }).jam).toBe(1);
  expect(scheduleOf(sparse, { traversal: "panels" }).traversal).toBe("items");
  expect(scheduleOf(phased, { traversal: "trips" }).traversal).toBe("items");
  expect(toLanes(product, TARGET, "scalar", { regions: [{ width: 8 }] }).schedule.regions[0].width).toBe(1);
});

test.each([
  { jam: 0 },
  { jam: 2.5 },
  { jam: 17 },
  { depth: 3 },
  { traversal: "rows" },
  { regions: [{ width: 4 }] },
  { regions: [{ interleave: 3 }] },
])("%j is refused", (request) =>
  expect(() => scheduleOf(product, request)).toThrow(/must have a jam from 1 to 16, widths of 1 or 8/),
);

const sumOf = (term, out = "i") => `let s = 0; for (let k = 0; k < n; k++) s += ${term}; y[${out}] = s`;

test.each([
  [sumOf("x[i * n + k] * x[k]"), [999], 1000, "trips"],
  [sumOf("x[i * n + k] * x[k]"), [999], 8, undefined],
  ["let s = 0; for (let k = i * n; k < (i + 1) * n; k++) s += x[k]; y[i] = s", [999], 1000, "trips"],
  [sumOf("x[rows[i] * n + k]"), [999], 1000, "trips"],
  [sumOf("x[k * n + i] * x[k]"), [999], 1000, "columns"],
  [sumOf("x[k * n + i] * x[k]"), [99], 1000, undefined],
  ["let s = 0; for (let k = 0; k < n; k++) y[k * n + i] = s = s / 2 + x[k * n + i]", [999], 1000, "columns"],
  [sumOf("x[i + k] * x[k]"), [999], 1000, undefined],
  ["let s = 0; for (let k = rows[i]; k < rows[i + 1]; k++) s += x[k]; y[i] = s", [2 ** 16], 0, "longTrips"],
  [sumOf("x[k]"), [1], 1000, "trips"],
  [sumOf("x[k]"), [1], 2 ** 20, "slices"],
  ["for (let k = 0; k < n; k++) y[i * n + 2 * k] = y[i * n + 2 * k + 1] * x[i * n + k]", [1], 1000, "trips"],
  ["const at = rows[i]; for (let k = 0; k < n; k++) y[at + k] += x[i * n + k]", [1], 1000, "trips"],
  ["for (let k = 0; k < n; k++) y[i * n + k + 1] = y[i * n + k] * x[i * n + k]", [1], 1000, undefined],
  ["for (let k = 0; k < n; k++) y[rows[k] + k] = x[i * n + k]", [1], 1000, undefined],
  ["for (let k = 0; k < n; k++) y[k >> 1] = x[i * n + k]", [1], 1000, undefined],
  [sumOf("x[i * n + k] * x[j * n + k]", "i * n + j"), [99, 99], 1000, "panels"],
  [sumOf("x[i * n + k] * x[j * n + k]", "i * n + j"), [2, 99], 1000, "trips"],
  [sumOf("x[i * n + k] * x[j * n + k]", "i * n + j"), [8, 99], 1000, undefined],
  [sumOf("x[i * n + k] * x[k * n + j]", "i * n + j"), [99, 3], 1000, "panels"],
  [sumOf("x[i * n + k] * x[k * n + j]", "i * n + j"), [2, 99], 1000, undefined],
])("%s over %j with %d trips is traversed by %s", (text, range, n, traversal) => {
  expect(compile(fromText(PARAMS, text), range, { ...ARGS, n }).ir.traversal).toBe(traversal);
});
