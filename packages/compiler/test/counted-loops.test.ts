import { expect, it } from "vitest";
import { walk } from "../src/ir/index.ts";
import { compile, run } from "./support/run.ts";
import { fromText } from "./support/text.ts";

const PARAMS = { out: "f64[]", a: "i32[]", n: "i32" };
const argsFor = (n) => ({ out: new Float64Array(3), a: Int32Array.from({ length: 40 }, (_, at) => (at * 7) % 11), n });

/** The text, and the kinds of its loops from the outermost on. Each leaves its result in `s`. */
const LOOPS = [
  ["for (let r = 0; r < n; r++) s += a[r]", "for"],
  ["for (let r = 1; r <= n; r += 3) s += a[r]", "for"],
  ["for (let r = n - 1; r >= 0; r--) s = s * 2 + a[r]", "for"],
  ["for (let r = n; r > i; r -= 2) s += a[r]", "for"],
  ["for (let r = 0; n > r; r++) s += r", "for"],
  ["for (let r = 0; r + 4 <= n; r += 4) s += a[r + 3]", "for"],
  ["for (let r = 0; r < n; r = (r + 1) | 0) s += a[r]", "for"],
  ["for (let r = a[i]; r < a[i + 1]; r++) s += a[r]", "for"],
  ["for (let r = 0; r < n; r++) { if (a[r] === 3) continue; if (a[r] > 9) break; s += r }", "for"],
  ["let r = 0; while (s < 20 && r < n) s += a[r++]; s += 100 * r", "for"],
  ["let r = 0; while (r < n && a[r] < 9) r++; s = r", "for"],
  ["let r = 0; do s += a[r]; while (++r < n); s += 100 * r", "for"],
  ["for (let r = 0; ; r++) { if (r >= n) { s = -s; break } s += a[r] }", "for"],
  ["for (let r = 0; r < n; r++) for (let q = r; q < n; q++) s += a[q]", "for for"],
  ["for (const x of a) s += x", "for"],
  ["for (let r = 1; r < n; r *= 2) s += r", "loop"],
  ["for (let r = 0; r < n; r++) if (a[r] > 5) r++; else s += r", "loop"],
  ["for (let r = 0; r < n || s < 9; r++) s += a[r]", "loop"],
  ["let m = n; for (let r = 0; r < m; r++) { m--; s += r }", "loop"],
  ["out[i] = n; for (let r = 0; r < (out[i] | 0); r++) { out[i]--; s += r }", "loop"],
  ["for (let r = 0; r < n; r = (r + 2) | 0) s += a[r]", "loop"],
];

it.each(LOOPS)("%s", (loop, kinds) => {
  const text = `let s = 0; ${loop}; out[i] = s`;
  for (const n of [-1, 0, 1, 2, 7, 8, 9, 30]) {
    const [args, expected] = [argsFor(n), argsFor(n)];
    for (let i = 0; i < 3; i++) new Function("{ out, a, n }", "i", text)(expected, i);
    run(fromText(PARAMS, text), 3, args);
    expect(args.out).toEqual(expected.out);
  }
  const found = [];
  walk(
    compile(fromText(PARAMS, text), 3, argsFor(30)).ir.body,
    ({ kind }) => /for|loop/.test(kind) && found.push(kind),
  );
  expect(found.join(" ")).toBe(kinds);
});

it("counts to the ends of 32 bits without wrapping", () => {
  const text =
    "let s = 0; for (let r = n - 5; r <= n; r += 2) s++; for (let r = 2 - n; r >= -n - 1; r--) s++; out[i] = s";
  const args = argsFor(2 ** 31 - 1);
  run(fromText(PARAMS, text), 1, args);
  expect(args.out[0]).toBe(7);
});

it("keeps the early exit of a loop that ends an inlined function", () => {
  const text = `
    const search = (w) => {
      for (let r = 2; r < 9 && (25 + w) % r !== 0; r++) if (w === 2 ** 45) return w;
      return w;
    };
    out[i] = search(i)`;
  const args = argsFor(0);
  run(fromText(PARAMS, text), 3, args);
  expect([...args.out]).toEqual([0, 1, 2]);
});

it("does not read a bound that no trip would have reached", () => {
  const args = argsFor(50);
  run(fromText(PARAMS, "for (let r = 0; i > 5 && r < a[n]; r++) out[i]++"), 3, args);
  expect([...args.out]).toEqual([0, 0, 0]);
});
