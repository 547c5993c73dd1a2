import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { contains, print } from "../src/ir/index.ts";
import { evaluator } from "../src/ir/operators.ts";
import { exactRange, interval, RANGE_OF, within } from "../src/ranges/interval.ts";
import { compile, failure, run } from "./support/run.ts";
import { fromText } from "./support/text.ts";

const PARAMS = { x: "f32[]", y: "f32[]", bytes: "u8[]", keys: "i32[]", w: "i32", h: "i32" };
const argsFor = (length: number) => ({
  x: new Float32Array(length),
  y: new Float32Array(length),
  bytes: new Uint8Array(length),
  keys: new Int32Array(length),
  w: 40,
  h: 25,
});
const has64Bits = (ir) => contains(ir.body, ({ results }) => results.some(({ type }) => type.endsWith("64")));

describe("a kernel that fits its arrays keeps no check and no 64-bit arithmetic", () => {
  const provable: [string, unknown, string][] = [
    ["an element", 1000, "y[i] = x[i]"],
    ["a guard", 1024, "if (i < y.length) y[i] = 1"],
    ["an early return", 1024, "if (i >= w * h) return; y[i] = 1"],
    ["rows and columns", [25, 40], "y[i * w + j] = x[j * h + i]"],
    ["a stencil", [25, 40], "const p = i * w + j; if (i > 0 && i < h - 1) y[p] = x[p - w] + x[p + w]"],
    ["a flat stencil", 1000, "const r = Math.floor(i / w); if (r > 0 && r < h - 1) y[i] = x[i - w] + x[i + w]"],
    ["an edge by equality", 1000, "if (i === 0 || i === 999) return; y[i] = x[i - 1] + x[i + 1]"],
    ["a clamp", 1000, "y[i] = x[Math.min(Math.max(i + 3, 0), x.length - 1)]"],
    ["a wrap", 1000, "y[i] = x[(i + 7) % x.length]"],
    ["a loop", 25, "for (let c = 0; c < w; c++) y[i] += x[i * w + c]"],
    ["a loop downwards", 25, "for (let c = w - 1; c >= 0; c--) y[i] += x[i * w + c]"],
    ["a loop in steps", 25, "for (let c = 0; c < w; c += 8) y[i] += x[i * w + c + 7]"],
    ["a half", 500, "for (let c = 0; c < x.length / 2; c++) y[2 * c + 1] = 1"],
    ["for…of", 1000, "let s = 0; for (const b of bytes) s += b; y[i] = s"],
    [
      "a nested sum",
      1,
      "let s = 0; for (let r = 0; r < h; r++) for (let c = 0; c < w; c++) s += bytes[r * w + c]; y[0] = s",
    ],
    ["a byte as an index", 1000, "atomicAdd(keys, bytes[i], 1)"],
    ["a mask", 1000, "y[i] = x[keys[i] & 511]"],
    [
      "a hash",
      1000,
      "let s = keys[i] >>> 0; for (let c = 0; c < w; c++) s = (Math.imul(s, 1664525) + 1013904223) >>> 0; y[i] = s",
    ],
    [
      "a binary search",
      1000,
      "let lo = 0, hi = x.length; while (lo < hi) { const mid = (lo + hi) >> 1; if (x[mid] < i) lo = mid + 1; else hi = mid } y[i] = lo",
    ],
    ["a count behind `&&`", 1000, "let c = 0, s = x[i]; while (s < 4 && c++ < w) s += x[c]; y[i] = c"],
    ["a count behind `||`", 1000, "let c = 0; for (;;) if (x[i] < y[i]++ || c++ > w) break; keys[i] = c"],
    ["a remainder of any i32", 1000, "y[i] = keys[i] % 3"],
    ["a count up to a square", 1000, "for (let d = 2; d * d <= keys[i] >>> 1; d++) y[i] += keys[i] % d"],
    ["a count up to a power", 1000, "for (let d = 2; d ** 2 <= i; d++) y[i] += x[d]"],
    ["a count up to a root", 1000, "for (let d = 2; d <= Math.sqrt(i); d++) y[i] += x[d]"],
    ["a count up to a rounded root", 1000, "for (let d = 2; d < Math.floor(Math.sqrt(i)) + 1; d++) y[i] += x[d]"],
    ["a table", 1000, "y[i] = x[[3, 999, 7][i % 3]]"],
  ];
  test.each(provable)("%s", (_name, range, text) => {
    const program = compile(fromText(PARAMS, text), range, argsFor(1000));
    expect(program.canFault, print(program.ir)).toBe(false);
    expect(has64Bits(program.ir), print(program.ir)).toBe(false);
  });
});

test("one kernel gets its check back for the launch that needs it", () => {
  const copy = fromText(PARAMS, "y[i] = x[i]");
  expect(compile(copy, 1000, argsFor(1000)).canFault).toBe(false);
  expect(failure(copy, 1001, argsFor(1000)).message).toMatch(/index 1000 is outside `x`, whose length is 1000/);
  expect(compile(copy, 999, argsFor(1000)).canFault).toBe(false);
});

test.each(["d * d <= w", "d <= Math.sqrt(w)", "d < Math.ceil(Math.sqrt(w)) + 1"])("`%s` reaches the root", (limit) => {
  const walk = fromText(PARAMS, `for (let d = 0; ${limit}; d++) y[d] = 1`);
  const args = { ...argsFor(31), w: 31 ** 2 };
  expect(failure(walk, 1, args).message).toMatch(/index 31 is outside `y`/);
});

test("a comparison with NaN sets no limit by failing", () => {
  const walk = fromText(PARAMS, "for (let d = 0; !(d > Math.sqrt(w - 50)); d++) y[d] = 1");
  expect(failure(walk, 1, argsFor(1000)).message).toMatch(/index 1000 is outside `y`/);
});

test("an index past 2^31 is not narrowed to a signed one", () => {
  const huge = { bytes: { length: 2 ** 33 } };
  const { ir, canFault } = compile(fromText({ bytes: "u8[]" }, "bytes[2 * i + 1] = 1"), 2 ** 32 - 1, huge);
  expect(canFault).toBe(false);
  expect(contains(ir.body, (each) => each.kind === "store" && each.args[0].type === "i64")).toBe(true);
});

test("changing scalars and sizes share a few programs, and stay right", () => {
  const shift = fromText(
    { y: "i32[]", by: "i32" },
    "if (by % 3 === 0) y[i] = i * by; else if (i + by < y.length) y[i + by] = by",
  );
  const programs = new Set();
  for (let by = 0; by < 400; by++) {
    const length = 1 + ((by * 37) % 90);
    const [y, expected] = [new Int32Array(length), new Int32Array(length)];
    for (let i = 0; i < length; i++) expected[by % 3 === 0 ? i : i + by] = by % 3 === 0 ? i * by : by;
    run(shift, length, { y, by });
    programs.add(compile(shift, length, { y, by }));
    expect(y).toEqual(expected);
  }
  expect(programs.size).toBeLessThanOrEqual(16);
});

test("an unchecked kernel has no checks", () => {
  const gather = "y[i] = x[keys[i] * keys[i] * keys[i]]";
  expect(compile(fromText(PARAMS, gather), 1000, argsFor(1000)).canFault).toBe(true);
  expect(compile(fromText(PARAMS, gather, { unchecked: true }), 1000, argsFor(1000)).canFault).toBe(false);
});

test("every result lies in the range that its operands' ranges give", () => {
  const operators = [
    "add",
    "sub",
    "mul",
    "div",
    "rem",
    "neg",
    "abs",
    "min",
    "max",
    "and",
    "or",
    "xor",
    "shl",
    "shr",
    "clz",
    "lt",
    "le",
    "eq",
    "ne",
  ];
  const sample = (each) => fc.tuple(each, each, each).map((values) => values.sort((a, b) => a - b));
  const anyOperand = sample(fc.oneof(fc.integer({ min: -9, max: 9 }), fc.integer()));
  const property = fc.property(
    fc.constantFrom(...operators),
    anyOperand,
    anyOperand,
    sample(fc.nat(31)),
    (op, a, other, count) => {
      const b = op.startsWith("sh") ? count : other;
      fc.pre(b[1] !== 0 || (op !== "div" && op !== "rem"));
      const range = exactRange(op, "i32", [interval(a[0], a[2]), interval(b[0], b[2])]);
      const result = evaluator(op, "i32", "i32")(a[1], b[1], 0);
      return !within(range, RANGE_OF.i32) || within(interval(result), range);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 20_000 });
});

test.each([1, 2])("a thread's index is whole in a team of %i", (size) => {
  const text = "keys[thread.x] = w > 100 ? 2 ** 53 + 2 * (thread.x + 1) : 2 ** 24 + 1";
  const edge = fromText(PARAMS, text, { threads: [size] });
  const args = argsFor(2);
  run(edge, { teams: [1] }, args);
  expect(args.keys[0]).toBe(2 ** 24 + 1);
  expect(failure(edge, { teams: [1] }, { ...args, w: 101 }).code).toBe("OVERFLOW");
});
