/** Views of arrays, against the same text run as JavaScript. */
import { describe, expect, test } from "vitest";
import { walk } from "../src/ir/index.ts";
import { expectAsJavaScript, INPUT, PARAMS } from "./support/oracle.ts";
import { compile, failure } from "./support/run.ts";
import { fromText } from "./support/text.ts";

const DIGEST = "const digest = (p) => { let s = p.length; for (const e of p) s = (s * 31 + e) % 1009; return s };";

describe("a view gives JavaScript's answer for", () => {
  test.each([
    ["bounds of every sign and size", "return digest(a.subarray(v, a[(i + 3) % 12])) + digest(a.subarray(-i, v))"],
    [
      "bounds that are left out",
      "return digest(a.subarray()) + digest(a.subarray(v)) + digest(a.subarray(undefined, v))",
    ],
    ["constant bounds", "return digest(a.subarray(-3)) + digest(a.subarray(2, -2)) + digest(a.subarray(-99, 99))"],
    ["a span that is cut short", "return digest(a.subarray(i * 2, i * 2 + 5)) + digest(a.subarray(i - 4, i - 1))"],
    ["fractions as bounds", "return digest(a.subarray(v / 2, 9.5)) + digest(a.subarray(v % 0, v * 1.5))"],
    ["a bound that may be missing", "return digest(a.subarray(1, v > 2 ? v : undefined))"],
    ["a view of a view", "return digest(a.subarray(2, 10).subarray(i - 5, 7))"],
    [
      "a view that a loop shortens",
      "let p = a, s = 0; while (p.length > i) { s += p[0] % 9; p = p.subarray(2) } return s",
    ],
    [
      "a choice of views",
      "const t = Int32Array.of(4, 5, 6); return digest(v > 2 ? a.subarray(i) : v ? t.subarray(1) : a.subarray(1, 3))",
    ],
    ["stores", "const t = new Int32Array(6), p = t.subarray(i % 4); p[1] = v; p.subarray(2).fill(7); return digest(t)"],
  ])("%s", (_name, text) => expectAsJavaScript(`${DIGEST} ${text}`));
});

test.each([
  ["const row = a.subarray(i, i + 2); out[i] = row[2]", /index 2 is outside `row`\./],
  ["const row = a.subarray(4); row[-1] = 0", /index -1 is outside `row`/],
  ["out[i] = new Int32Array(8).subarray(2, 5)[i]", /index 3 is outside .*, whose length is 3/],
  ["atomicAdd(a.subarray(0, 2), i, 0)", /index 2 is outside `a/],
])("an index is checked against the view in: %s", (text, message) => {
  const error = failure(fromText(PARAMS, text), INPUT.length, { a: INPUT.slice(), out: new Float64Array(12) });
  expect(error).toMatchObject({ code: "BOUNDS", message: expect.stringMatching(message) });
});

test("a row of a matrix leaves no check, clamp or atomic", () => {
  const text = "const row = y.subarray(i * w, (i + 1) * w); for (let c = 0; c < row.length; c++) row[c] += c";
  const { ir } = compile(fromText({ y: "f32[]", w: "i32" }, text), 100, { y: { length: 6400 }, w: 64 });
  const left: string[] = [];
  walk(ir.body, ({ kind, op }) => left.push(op ?? kind));
  expect(left).toContain("for");
  expect(left.filter((each) => ["fault", "atomic", "select", "min", "max"].includes(each))).toEqual([]);
});
