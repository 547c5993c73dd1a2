import { describe, expect, test } from "vitest";
import { kernel } from "../src/index.ts";
import { walk } from "../src/ir/index.ts";
import { compile } from "./support/run.ts";

const PARAMS = { w: "i32", h: "i32", bytes: "u8[]", words: "u32[]", x: "f32[]", out: "f32[]", counts: "i32[]" };

/** The names of the operations that give or take this type. */
function operationsOn(type, text, { size = 1024, ...options } = {}) {
  const body = new Function(`{ ${Object.keys(PARAMS)} }`, "{ i, j }", `const at = i * w + j; ${text}`);
  const array = { length: size * size * 4 };
  const args = { w: size, h: size, bytes: array, words: array, x: array, out: array, counts: array };
  const found = [];
  walk(compile(kernel(PARAMS, body, options), [size, size], args).ir.body, (statement) => {
    if ([...statement.args, ...statement.results].some((value) => value.type === type))
      found.push(statement.op ?? statement.fn ?? statement.kind);
  });
  return found;
}

const ESCAPE = `let u = 0, v = 0, n = 0;
  while (n < 256 && u * u + v * v <= 4) { [u, v] = [u * u - v * v + cx, 2 * u * v + cy]; n++; }
  counts[at] = n;`;

describe("stays in f32", () => {
  test.each([
    ["a Mandelbrot over integer sizes", `const cx = (j / w) * 3.5 - 2.5, cy = (i / h) * 2 - 1; ${ESCAPE}`],
    ["one about its centre", `const cx = ((j - w / 2) * 4) / w, cy = (i - h / 2) / (h / 4); ${ESCAPE}`],
    ["one with a constant step", `const cx = j / 256 - 2, cy = -1 + i * 0.002; ${ESCAPE}`],
    [
      "one that carries its squares, and is coloured smoothly",
      `const cx = (3 * j) / w - 2, cy = (2 * i) / h - 1;
      let u = 0, v = 0, uu = 0, vv = 0, n = 0;
      for (; n < 256; n++) {
        if (uu + vv > 1e10) break;
        v = 2 * u * v + cy; u = uu - vv + cx; uu = u * u; vv = v * v;
      }
      out[at] = n - Math.log2(Math.log(uu + vv));`,
    ],
    [
      "one that tests a distance first",
      `const cx = j / w - 1, cy = i / h; ${ESCAPE.replace("n < 256 && u * u + v * v <= 4", "Math.hypot(u, v) < 2 && n < 99")}`,
    ],
    ["a logistic map", "let v = 0.1; for (let n = 0; n < w; n++) v = (3 + j / w) * v * (1 - v); out[at] = v"],
    ["a grey level", "bytes[at] = 0.299 * bytes[4 * at] + 0.587 * bytes[4 * at + 1] + 0.114 * bytes[4 * at + 2]"],
    ["a mean of bytes", "let sum = 0; for (let k = 0; k < 4; k++) sum += bytes[at + k]; sum /= 4; out[at] = sum * 3"],
    ["random bits over 2^32", "out[at] = words[at] / 2 ** 32"],
    ["a fractional part", "out[at] = x[at] - Math.floor(x[at]) + Math.round(x[at]) * x[0] + Math.floor(x[1]) / w"],
    [
      "a rounded real as an index",
      "out[at] = x[Math.floor(x[at])] + x[Math.min(Math.max(Math.round(x[0]), 0), w) + 1]",
    ],
    [
      "a small minimum from Infinity",
      "let m = Infinity; for (const b of bytes) m = Math.min(m, b); counts[at] = m + 1",
    ],
    ["a wave", "out[at] = Math.sin((2 * Math.PI * i) / h) * 0.5 ** (j & 7) + (j / w) ** 3"],
  ])("%s", (_name, text) => expect(operationsOn("f64", text, { unchecked: true })).toEqual([]));

  test("the loop of a Mandelbrot whose pixels are numbered past 2^24", () => {
    const text = `const cx = ((at % w) / w) * 3.5 - 2.5, cy = (Math.floor(at / w) / h) * 2 - 1; ${ESCAPE}`;
    const inF64 = operationsOn("f64", text, { size: 8192 });
    expect(inF64).toContain("div");
    expect(inF64).not.toContain("get");
  });
});

describe("an f64 kernel", () => {
  test("keeps integers where they cannot pass 2^53", () => {
    const text =
      "let n = 0; for (let v = words[at]; v > 1; v = v >>> 1) n++; counts[at] = (words[at] * 16807) % 65537 + n";
    expect(operationsOn("f64", text, { real: "f64" })).toEqual([]);
  });

  test("gives up only those that may", () => {
    expect(operationsOn("f64", "out[at + w] = words[at] * words[0]", { real: "f64" })).toContain("mul");
    expect(operationsOn("f64", "out[at + w] = words[at] * words[0]", { real: "f64" })).not.toContain("add");
  });
});

describe("contraction", () => {
  const fused = (text, options) => operationsOn("f32", text, options).filter((op) => op === "mulAdd").length;

  test("fuses the products of different fields of one array", () => {
    const text = `const d = [0, 1, 2]; for (const k of [0, 1, 2]) d[k] = x[3 * i + k] - x[3 * j + k];
      out[at] = d[0] * d[0] + d[1] * d[1] + d[2] * d[2]`;
    expect(fused(text)).toBe(2);
  });

  test("fuses nothing that is strict, rounded by Math.fround, or kept rounded elsewhere", () => {
    expect(fused("out[at] = x[i] * x[j] + 1")).toBe(1);
    expect(fused("out[at] = x[i] * x[j] + 1", { arithmetic: "strict" })).toBe(0);
    expect(fused("out[at] = Math.fround(x[i] * x[j]) + 1")).toBe(0);
    expect(fused("out[at] = x[i] * x[j] + 1; out[0] = x[w] * x[h]")).toBe(0);
  });
});

test("a counted loop that makes no trip has no range to weigh", () => {
  const text = "const own = new Int32Array(5); own.fill(1, 5 + (i & 1), -1); out[at] = own[j & 3] / 3 + at * 0.1;";
  expect(operationsOn("f64", text, { size: 8 })).toEqual(
    operationsOn("f64", text.replace(/own.fill.*?;/, ""), { size: 8 }),
  );
});
