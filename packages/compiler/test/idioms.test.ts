/** What published libraries write, against the same text run as JavaScript. */
import { expect, test } from "vitest";
import { expectAsJavaScript, INPUT, PARAMS } from "./support/oracle.ts";
import { failure } from "./support/run.ts";
import { fromText } from "./support/text.ts";

test.each([
  [
    "arguments",
    "function f(x) { x++; return arguments.length > 1 ? arguments[1] + [...[x]][0] : -x } return f(v) * f(v, i, 3)",
  ],
  ["a missing argument as bits", "const f = (x, seed) => (seed ^ -1) + x; return f(v)"],
  [
    "a constructor called without new",
    "function P(n) { if (!(this instanceof P)) return new P(n); this.n = n } return P(v).n + new P(i).n",
  ],
  [
    "a field added after a choice",
    "const p = v > 0 ? { r: 1 } : { r: v }; if (i > 3) p.alpha = 2; return p.r + (p.alpha ?? 5)",
  ],
  [
    "a field added in a loop",
    "let p = { n: 1 }; const q = {}; for (let n = 0; n < i; n++) { for (const e of a) q.last = (q.last ?? 0) + (e & 3); p.seen ??= n + 5 } return (p.seen ?? p.n) + (q.last ?? 0.5)",
  ],
  [
    "a length that is set",
    "const p = [v, 2, 3]; p.length = 1; p.push(i); const [first, second] = p.values(); return first + second + p.length",
  ],
  [
    "a DataView that a loop carries",
    "let p = { d: new DataView(new ArrayBuffer(8)), n: 0 }; while (p.n < i) { p.d.setInt8(p.n & 7, v); p = { ...p, n: p.n + 1 } } return p.d.getInt32(2)",
  ],
  ["for…in over an array", "const p = [v, i, 4]; let s = 0; for (var n in p) s = s * 2 + p[n]; return s"],
  [
    "iterators",
    "return [...Array(3).keys()].map((n) => n * v)[2] + Array.from(Int32Array.of(v, i).entries(), ([at, e]) => at * e)[1]",
  ],
  [
    "filter and flat",
    "const m = [[v, [1]], [i, 2]].filter((_, at) => at < 2); return m.flat().length + m.flat(Infinity)[i % 4]",
  ],
  [
    "rows of typed arrays",
    "const m = new Array(3); for (let r = 0; r < 3; r++) m[r] = new Int32Array(2); m[i % 3][1] = v; return m[1][1] + m[0][0]",
  ],
  [
    "constant strings",
    "let h = parseInt('#ff8800'.slice(1, 3), 16); const s = 'seed'; for (let n = 0; n < s.length; n++) h = Math.imul(h ^ s.charCodeAt(n), v); return h + (s[1] === 'e')",
  ],
])("%s gives JavaScript's answer", (_name, text) => expectAsJavaScript(text));

test.each([
  ["function f(x) { x = 2; return arguments[0] } out[i] = f(i)", /strict mode/],
  ["const p = { n: 1, f() { [1].forEach(function () { out[i] = this.n }) } }; p.f()", /no `this`.*arrow function/],
  ["const all = [1, 2].values(); for (const e of all) break; out[i] = [...all][0]", /only once/],
  ["const all = [1, 2].values(); for (let n = 0; n < i; n++) for (const e of all) out[i] += e", /only once/],
  ["const p = { r: 1 }, q = { r: 2 }, c = i ? p : q; c.more = 1; out[i] = p.more ?? 0", /Copy it first/],
  ["class P { *[Symbol.iterator]() {} } const [x = 1] = new P()", /Name its fields/],
  ["out[i] = {}.constructor === undefined", /instanceof/],
  ["function P() {} P.prototype.n = 1; for (const name in new P()) out[i]++", /Object\.keys/],
  ["out[i] = parseInt(i / 2)", /Math\.trunc/],
])("the way out is named for: %s", (text, message) => {
  const error = failure(fromText(PARAMS, text), 2, { a: INPUT, out: new Float64Array(2) });
  expect(error).toMatchObject({ code: "COMPILE", message: expect.stringMatching(message) });
});
