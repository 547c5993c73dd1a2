/** The front end's own corners, against the same text run as JavaScript. The conformance suite has the rest. */
import { describe, expect, test } from "vitest";
import { walk } from "../src/ir/index.ts";
import { expectAsJavaScript, INPUT, PARAMS } from "./support/oracle.ts";
import { compile, failure, run } from "./support/run.ts";
import { fromText } from "./support/text.ts";

describe("gives JavaScript's answer for", () => {
  const programs: [string, string][] = [
    ["a value that may be missing", "let r; if (v > 0) r = v; return r"],
    ["a default for it", "let r; if (v > 0) r = v; return (r ?? 5) + 1"],
    ["an object or null", "const hit = v > 1 ? { t: v / 2 } : null; return hit ? hit.t : -1"],
    ["an optional chain", "const hit = v > 1 ? { at: { t: v } } : undefined; return hit?.at.t ?? 9"],
    [
      "the previous round's value",
      "let last, s = 0; for (const e of a) { if (last !== undefined) s += last % 5; last = e } return s",
    ],
    ["a boolean or a number", "const r = v > 1 && v; return r === false ? 0.5 : r"],
    [
      "an object replaced in a loop",
      "let z = { re: 0, im: 1 }; for (let n = 0; n < i; n++) { z = { re: z.im, im: z.re + z.im }; z.re += 1 } return z.im",
    ],
    [
      "an object changed by a helper",
      "const p = { n: 0 }, bump = (q) => { q.n += v % 3 }; for (let n = 0; n < i; n++) bump(p); return p.n",
    ],
    ["a field added later", "const p = {}; p.x = v; if (v > 0) p.y = 2; return p.x + (p.y ?? 0)"],
    [
      "a counter in a closure",
      "const make = () => { let n = 0; return () => ++n }; const next = make(); while (next() < i); return next()",
    ],
    ["a function chosen at run time", "return (v > 2 ? (e) => e + 1 : v < 0 ? Math.abs : (e) => e * 2)(v)"],
    [
      "closures made in branches",
      "let f; if (v > 0) { const m = v % 5; f = () => m } else { let m = v % 3; m++; f = () => m } return f()",
    ],
    [
      "arrays swapped in a loop",
      "let p = new Int32Array(2), q = new Int32Array(2); for (let n = 0; n < i; n++) { q[0] = p[0] + n; [p, q] = [q, p] } return p[0]",
    ],
    [
      "one function given two others",
      "const twice = (f, e) => f(f(e)); return twice((e) => twice((d) => d + 1, e), v)",
    ],
    ["a tuple written by index", "const t = [0, 0.5, 0]; t[i % 3] += 2; return t[0] + 10 * t[1] + 100 * t[2]"],
    ["an array of objects", "const list = [{ m: 1 }, { m: 2.5 }, { m: v }]; return list[i % 3].m"],
    [
      "rest, spread and defaults",
      "const f = ({ x, y = 4, ...z }, ...r) => x + y + z.w + Math.max(...r); return f({ ...{ x: v }, w: 2 }, 1, i)",
    ],
    ["a method", "const p = { n: v, twice() { return this.n * 2 } }; return p.twice()"],
    [
      "falling through",
      "let r = 0; switch (v) { case 0: r++; case 1: r++; break; default: r = 9; case 7: r *= 2; break; case -1: return 5 } return r",
    ],
    ["cases that are tested in turn", "switch (true) { case i >= 11: return 1; case a[i + 1] > 2: return 2 } return 3"],
    [
      "labels",
      "let n = 0; outer: for (let r = 0; r < 5; r++) { for (let c = 0; ; c++) { if (c > r) continue outer; if (++n > i) break outer } } return n",
    ],
    ["a quotient through a branch", "const q = i % 2 ? v / 3 : v / -7; return Math.floor(q)"],
    [
      "each rounding of a quotient",
      "return Math.round(v / 2) + Math.ceil(v / -4) * 3 + Math.trunc(v / 3) * 5 + Math.floor(-7 / (i + 1))",
    ],
    ["rounding a quotient whose divisor is near 2^53", "return Math.round((v * 4099) / (2 ** 53 - 9 + (v & 7)))"],
    ["dividing by zero", "return i % 2 ? Math.floor(7 / v) + 0.5 : (v % (i - 2)) * 1.5"],
    ["dividing by zero into bits", "return ((9 / v) | 0) + ((9 % v) | 0)"],
    ["a real as bits", "return ((v * 3500.5) | 0) + ((v * -123456789.25) >>> 0)"],
    ["a real variable that starts whole", "let p = 1; for (let n = 0; n < 30; n++) p *= 1024; p *= 0.5; return p"],
    [
      "a quotient in a narrower array",
      "const c = new Float32Array(1); c[0] = (v - 1894600000) / 4294967311; return c[0]",
    ],
    ["a constant quotient through a branch", "return Math.floor(i > 3 ? -(2 ** 53 - 1) / 4 : v / 3)"],
    [
      "a matrix written by index",
      "const m = [[1, 2], [3, 4], [5, 6]]; for (let r = 0; r < 3; r++) m[r][i % 2] += v; m[i % 3][0] *= 0.5; return m[0][0] + m[1][1] + Math.max(...m[i % 3])",
    ],
    [
      "objects changed by index",
      "const ps = [{ x: 1 }, { x: 3 }], p = ps[i % 2]; p.x += v; ps[0].x++; return { ...p }.x * 3 + ps[0].x + ps[1].x",
    ],
    [
      "a library function taken from a sum in a loop",
      "let s = 0.5; for (let n = 0; n < i; n++) s -= v % 2.5; return s",
    ],
    ["false for a miss", "const hit = v > 1 && { at: { t: v } }; return hit ? hit.at.t : hit.at === undefined"],
    ["a spread of what may be missing", "return { u: 1, ...(v > 2 && { u: 2 }), ...(v < 0 ? { u: 3 } : null) }.u"],
    [
      "the rest of what has been tested",
      "const p = v > 0 ? { t: 1, pair: [v, 4] } : null; if (!p) return 0; const { t, ...o } = p; return Math.min(...(v > 2 ? o.pair : [t, t]))",
    ],
    [
      "a copy of a field that may not be there yet",
      "const p = {}; if (v > 0) p.u = v > 5 ? undefined : 2; return ({ u: 1, ...{ ...p } }.u ?? 7) + 10 * (Object.assign({ u: 3 }, { u: p.u }).u ?? 4)",
    ],
    ["a field chosen by name", "const p = { x: 1, y: v }; p[i % 2 ? 'x' : 'y'] += 3; return p.x * 5 + p.y"],
    ["an optional method", "const p = { n: v, own() { return this.n } }; return p.own?.() + (p.other?.() ?? 1)"],
    ["a closure in a loop's first clause", "let s = 0; for (let n = 1, f = () => n; n < i; n++) s += f(); return s"],
    ["a quotient's sign after a branch", "const q = i % 2 ? v / 3 : 1 / -7; return -q + 3 * Math.abs(q)"],
    ["a real index", "return a[Math.floor(i * 0.75)]"],
    ["a clamped quotient", "const c = new Uint8ClampedArray(1); c[0] = v / 2; return c[0]"],
    ["a power", "return (v % 1000) ** 5 + Math.abs(v) ** 0.5"],
  ];
  test.each(programs)("%s", (_name, text) => expectAsJavaScript(text));
});

describe("fails at run time for", () => {
  test.each([
    ["a fractional index", "out[i] = a[i / 2]", "BOUNDS", /index 0.5 is outside `a`, whose length is 12/],
    ["a negative index", "out[i] = a[a[2]]", "BOUNDS", /index -1 is outside `a`/],
    ["null as an index", "out[i] = a[i ? i : null]", "BOUNDS", /index NaN is outside `a`/],
    ["false as an index", "out[i] = a[i > 0 && i]", "BOUNDS", /index NaN is outside `a`/],
    ["a spread of null", "out[i] = Math.max(...(i ? [i, 3] : null))", "THROWN", /TypeError: the value is null/],
    ["an element that is never used", "const unused = a[i + 1]", "BOUNDS", /index 12 /],
    [
      "a private array",
      "const bins = new Int32Array(4); bins[i]++",
      "BOUNDS",
      /index 4 is outside `bins`, whose length is 4/,
    ],
    ["a tuple", "const t = [1, i]; out[i] = t[i]", "BOUNDS", /index 2 is outside `t`/],
    ["a remainder by zero in a sum", "out[i] = (5 % a[i]) + 1", "OVERFLOW", /divided by zero/],
    ["a missing whole number in a sum", "let r; if (i > 0) r = i; out[i] = r + 1", "UNINITIALIZED", /every path/],
    ["a field of null", "const p = i > 0 ? { x: i } : null; out[i] = p.x", "THROWN", /TypeError: the value is null/],
    ["a throw", "if (a[i] < -1) throw new RangeError('bad ' + a[i])", "THROWN", /threw: bad -7\n/],
  ])("%s", (_name, text, code, message) => {
    const error = failure(fromText(PARAMS, text), INPUT.length, { a: INPUT, out: new Float64Array(INPUT.length) });
    expect(error).toMatchObject({ code, message: expect.stringMatching(message) });
  });
});

test("a product that wraps 64 bits to zero is an OVERFLOW in f32, and rounds in f64", () => {
  const [text, out] = ["const big = a[10] * 2; out[i] = big * big", new Float64Array(1)];
  const error = failure(fromText({ a: "i32[]", out: "f32[]" }, text), 1, { a: INPUT, out: new Float32Array(1) });
  expect(error).toMatchObject({ code: "OVERFLOW", message: expect.stringMatching(/Math\.imul/) });
  run(fromText(PARAMS, text), 1, { a: INPUT, out });
  expect(out[0]).toBe(2 ** 64);
});

describe("an f32 index", () => {
  const params = { image: "u8[]", at: "f32[]" };
  const args = (row) => ({ image: new Uint8Array(2 ** 24 + 4096), at: Float32Array.of(row) });
  const sample = fromText(params, "image[(at[0] - 0.5) * 4096 + 1] = 7");

  test("is refused where it may have been rounded to a neighbour", () => {
    expect(failure(sample, 1, args(4096.5))).toMatchObject({
      code: "BOUNDS",
      message: expect.stringMatching(/2\^24.*Math\.floor/),
    });
  });

  test("is right below that, and so is the way out above it", () => {
    const [below, above] = [args(4095.5), args(4096.5)];
    run(sample, 1, below);
    run(fromText(params, "image[Math.floor(at[0]) * 4096 + 1] = 7"), 1, above);
    expect([below.image.indexOf(7), above.image.indexOf(7)]).toEqual([4095 * 4096 + 1, 4096 * 4096 + 1]);
  });
});

describe("leaves no work to run time for", () => {
  const count = (text, op) => {
    let found = 0;
    const { ir } = compile(fromText(PARAMS, text), INPUT.length, { a: INPUT, out: INPUT });
    walk(ir.body, (statement) => (found += Number(statement.op === op)));
    return found;
  };

  test("a choice between constant ratios", () => {
    expect(count("out[i] = (a[i] > 0 ? 1 / 9 : a[i] < -5 ? 4 / 9 : 1) * 0.5", "div")).toBe(0);
  });

  test("finding a row of constants", () => {
    const palette = JSON.stringify(Array.from({ length: 64 }, (_, at) => [at, at / 8, at % 3 > 0]));
    expect(count(`const [r, g, on] = ${palette}[a[i] & 63]; if (on) out[i] = r + g`, "select")).toBe(0);
  });
});

test("console.log prints what JavaScript would", () => {
  const lines = [];
  const text = "console.log('%d of', i, a[10] * 4, { half: i / 2, pair: [i > 0, 3] }, i ? 'late' : 'early')";
  run(fromText(PARAMS, text), 2, { a: INPUT, out: new Float64Array(0) }, lines);
  expect(lines).toEqual([
    "0 of -8589934592 { half: 0, pair: [ false, 3 ] } early",
    "1 of -8589934592 { half: 0.5, pair: [ true, 3 ] } late",
  ]);
});

test("console.log prints a division by zero", () => {
  const lines = [];
  run(fromText(PARAMS, "console.log(7 % i, Math.floor(-7 / i))"), 2, { a: INPUT, out: new Float64Array(0) }, lines);
  expect(lines).toEqual(["NaN -Infinity", "0 -7"]);
});

describe("a reduction of whole numbers", () => {
  const reduce =
    (op, text, length = 4096) =>
    () =>
      run(fromText({ a: "i32[]" }, text, { reduce: op }), length, { a: INPUT });

  test("is exact though its partial sums would wrap 64 bits", () => {
    expect(reduce("+", "return (i < 2048 ? 1 : -1) * 2 ** 53 + (i === 4095 ? 3 : 0)")()).toBe(3);
  });

  test("is refused past 2^53, even where 64 bits would wrap to something small", () => {
    expect(reduce("+", "return 2 ** 52")).toThrow(/passed 2\^53/);
    expect(reduce("*", "return 2", 64)).toThrow(/passed 2\^53/);
    expect(reduce("*", "return i === 4095 ? 0 : 3")()).toBe(0);
  });

  test("gives the identity where a constant cuts off the contribution", () => {
    expect(reduce("*", "const skip = true; if (skip) return; return i")()).toBe(1);
  });

  test("gives an infinity where nothing was contributed", () => {
    expect(reduce({ lo: "min", hi: "max" }, "if (a[0] > 0) return { lo: i, hi: i }")()).toEqual({
      lo: Infinity,
      hi: -Infinity,
    });
  });
});
