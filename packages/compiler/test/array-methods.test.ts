/** The methods of arrays, and elements that may be missing, against the same text run as JavaScript. */
import { describe, expect, test } from "vitest";
import { walk } from "../src/ir/index.ts";
import { expectAsJavaScript, INPUT, PARAMS } from "./support/oracle.ts";
import { compile, failure } from "./support/run.ts";
import { fromText } from "./support/text.ts";

const DIGEST = "const digest = (p) => { let s = p.length; for (const e of p) s = (s * 31 + e) % 1009; return s };";

/** Each kind of array that a kernel can change, with the same elements. */
const KINDS = {
  "a private array": "Int32Array.of(3, v, i, 7, -1, 7)",
  "a view": "Int32Array.of(9, 3, v, i, 7, -1, 7, 9).subarray(1, -1)",
  "a tuple": "[3, v, i, 7, -1, 7]",
  "an array in a buffer": "new Int32Array(Int32Array.of(9, 3, v, i, 7, -1, 7).buffer, 4)",
};

describe.each(Object.entries(KINDS))("on %s", (_kind, array) => {
  test.each([
    ["forEach", "let s = 0; p.forEach((e, at, all) => { s += (e % 5) * at + all.length }); return s"],
    [
      "reduce",
      "return p.reduce((s, e, at) => s * 0.5 + e + at, 1) + p.reduce((s, e) => s - e) + p.reduceRight((s, e) => s / 2 - e)",
    ],
    ["some and every", "let n = 0; return +p.some((e) => ++n && e > 7) + 2 * p.every((e) => ++n && e >= -1) + 4 * n"],
    [
      "find",
      "return (p.find((e) => e > 7) ?? -5) + p.findIndex((e) => e < -1) + (p.findLast((e) => e < i) ?? 0) * 3 + p.findLastIndex((e) => e === v)",
    ],
    [
      "indexOf",
      "return p.indexOf(7, v) + 10 * p.lastIndexOf(7, v) + 100 * p.indexOf(2) + 1000 * p.lastIndexOf(i) + 0.5 * p.includes(i, -3)",
    ],
    ["at", "return (p.at(v) ?? 0.5) + p.at(-1) + (p.at(-i / 2) ?? 9)"],
    [
      "map and slice",
      "return digest(p.map((e, at) => e / 2 + at)) + digest(p.slice(1, -2)) + digest(p.slice(i % 3, (i % 3) + 2))",
    ],
    ["fill and reverse", "return digest(p.toReversed()) + digest(p.fill(4, v, -1).reverse())"],
    ["sort", "return digest(p.toSorted((x, y) => (x & 3) - (y & 3))) + digest(p.sort((x, y) => y - x))"],
    [
      "entries",
      "let s = 0; for (const [at, e] of p.entries()) s += at * e; for (const at of p.keys()) s += at; return s",
    ],
    [
      "a missing element",
      "return (p[v] ?? 0.25) + (p[i / 2] || 3) + (p[v * 0.5] === undefined) + (p[-1] ?? p[i] ?? 5)",
    ],
  ])("%s gives JavaScript's answer", (_name, text) => expectAsJavaScript(`${DIGEST} const p = ${array}; ${text}`));
});

describe("JavaScript's answer is given for", () => {
  const ten = "const t = Int32Array.from({ length: 40 }, (_, at) => at * 3 + i);";
  test.each([
    [
      "a parameter",
      "return a.subarray(0, i).reduce((s, e) => s + e, 0) + a.indexOf(v) + (a.at(-i) ?? 1) + (a[i - 1] ?? 0)",
    ],
    [
      "a slice that a loop changes",
      "const p = a.slice(0, 2); for (let n = 0; n < i; n++) { if (n & 1) p[0] += v; p[1] ^= p[0] } return p[1]",
    ],
    ["a slice whose start is data", "return digest(a.slice(a[i % 2] * 3, a[i % 2] * 3 + 3))"],
    [
      "NaN",
      "const p = Float64Array.of(1, v / 0, -0); return p.includes(NaN) + 2 * p.indexOf(NaN) + 4 * p.indexOf(0) + 8 * [v % 0].includes(NaN)",
    ],
    ["the order of reals", "const p = Float64Array.of(NaN, 0, v / 0, -0, v, 0).sort(); return 1 / p[i % 6]"],
    ["a short copy that overlaps", `${ten} t.set(t.subarray(i, i + 5), 4); return digest(t)`],
    ["a long copy that overlaps", `${ten} t.set(t.subarray(i, 35), 5); return digest(t)`],
    ["copyWithin", `${ten} return digest(t.copyWithin(v, i, -3))`],
    [
      "a copy that converts",
      "const t = new Uint8ClampedArray(6); t.set([v, 1.5], i % 5); t.set(a.subarray(9, 11)); return digest(t)",
    ],
    [
      "a copy between types in one buffer",
      "const t = Int32Array.of(v, i, 5, 6); t.set(new Uint8Array(t.buffer, 0, 4)); return digest(t)",
    ],
    [
      "holes",
      "const p = new Array(4); p[1] = 5; if (v > 0) p[3] = 2; return p.map((e) => e + 1).reduce((s, e) => s * 2 + e, 1) + p.indexOf(undefined)",
    ],
    [
      "an array built in a loop",
      "const p = []; for (let n = 0; n < 4; n++) { p.push(v > n ? n : i); p[p.length] = n } p.shift(); return digest(p) + p.pop()",
    ],
    [
      "functions made in an unrolled loop",
      "const p = []; for (let n = 0; n < 3; n++) p.push(() => n); return p[0]() + 10 * p[2]()",
    ],
    [
      "arrays of arrays",
      "const m = [[1, v], [i, 4]]; return digest(m[0].map((_, c) => m.map((r) => r[c])).flatMap((r) => r).concat([5], 6))",
    ],
    ["a missing row", "const m = [[1, 2], [3, v]]; return m[i - 1]?.[v] ?? -1"],
    ["a default as older engines get it", "var t; return (t = a[i - 1]) !== null && t !== void 0 ? t : 0.5"],
    ["a default in a pattern", "const [x, y = 3] = a.subarray(i); return x + y"],
    [
      "the fields of an object",
      "const p = { x: v, 2: i }; let s = 0; for (const n in p) s = s * 3 + p[n]; return s + digest(Object.values(p))",
    ],
    [
      "safe integers",
      "return Number.isSafeInteger(v / 2) + 2 * Number.isSafeInteger(v * 2 ** 22 * 1.0) + 4 * Number.isSafeInteger(v % 0)",
    ],
  ])("%s", (_name, text) => expectAsJavaScript(`${DIGEST} ${text}`));
});

test.each([
  ["a.subarray(0, 4).set([1, 2], i)", "BOUNDS", /does not fit/],
  ["out[i] = a.slice(i, i + 2)[0]", "BOUNDS", /2 elements reaches outside/],
  ["out[i] = a.subarray(i + 1).reduce((s, e) => s + e)", "THROWN", /no initial value/],
  ["out[i] = a.map((e) => e)[0]", "COMPILE", /constant length.*forEach/],
  ["out[i] = [2, i].sort()[0]", "COMPILE", /a - b/],
  ["const p = []; if (i) p.push(1)", "COMPILE", /greatest length/],
  ["const p = []; for (let n = 0; n < i; n++) p.push(1)", "COMPILE", /greatest length/],
  ["out.fill(0)", "COMPILE", /Every work item/],
])("%s fails", (text, code, message) => {
  const error = failure(fromText(PARAMS, text), INPUT.length, { a: INPUT.slice(), out: new Float64Array(12) });
  expect(error).toMatchObject({ code, message: expect.stringMatching(message) });
});

describe("the code for", () => {
  const irOf = (text: string) =>
    compile(fromText({ x: "f32[]", y: "f32[]", w: "i32" }, text), 64, {
      x: { length: 64e4 },
      y: { length: 64 },
      w: 1e4,
    }).ir;
  const kindsIn = (text: string): string[] => {
    const kinds: string[] = [];
    walk(irOf(text).body, ({ kind, op, sums }) => kinds.push(sums ? "sum" : (op ?? kind)));
    return kinds.sort();
  };

  test("reducing a row is that of the loop", () => {
    const loop = "let s = 0; for (let c = 0; c < w; c++) s += x[i * w + c]; y[i] = s";
    expect(kindsIn("y[i] = x.subarray(i * w, (i + 1) * w).reduce((s, v) => s + v, 0)")).toEqual(kindsIn(loop));
    expect(kindsIn(loop)).toContain("sum");
  });

  test("a default is that of the plain element, where ranges show it to be there", () => {
    expect(kindsIn("y[i] = x[i + 1] ?? 0")).toEqual(kindsIn("y[i] = x[i + 1]"));
    expect(kindsIn("y[i] = x[i - 1] ?? 0")).not.toContain("fault");
  });

  test("a short slice is that of its elements", () => {
    const byHand = "const at = 2 * i, p = x[at], q = x[at + 1]; y[i] = p - q";
    expect(kindsIn("const [p, q] = x.slice(2 * i, 2 * i + 2); y[i] = p - q")).toEqual(kindsIn(byHand));
  });

  test("a count with a default is one atomic", () => {
    expect(kindsIn("y[x[i]] = (y[x[i]] ?? 0) + 1")).toEqual(kindsIn("y[x[i]] = y[x[i]] + 1"));
  });
});
