import { expect, test } from "vitest";
import { contains, isLoop } from "../src/ir/index.ts";
import { compile, failure, run } from "./support/run.ts";
import { fromText } from "./support/text.ts";

const PARAMS = { a: "i32[]", c: "i32[]", bytes: "u8[]", n: "i32" };
const fresh = (n: number) => ({
  a: Int32Array.of(3, 1, 4, 1, 5),
  c: Int32Array.of(2, 7, 1, 8, 2),
  bytes: new Uint8Array(5),
  n,
});

function touchesInLoop(text: string, name: string): boolean {
  const { ir } = compile(fromText(PARAMS, text), 4, fresh(5));
  const touches = (statement) => statement.array?.name === name;
  return contains(ir.body, (statement) => isLoop(statement) && contains(statement.body, touches));
}

test.each([
  ["a running sum", "for (let r = 0; r < n; r++) c[i] += a[r]", "c", false],
  ["a sum in a loop that may make no round", "for (let r = 1; r < i; r++) c[i] += a[r]", "c", false],
  ["a sum with an early end", "for (let r = 0; r < n; r++) { c[i] += a[r]; if (c[i] > 9) break }", "c", false],
  ["a loop's own bound", "let s = 0; for (let r = 0; r < a[i]; r++) s ^= r; c[i] = s", "a", false],
  ["an element that is only read", "let s = 0; for (let r = 0; r < n; r++) s ^= r + a[i]; c[i] = s", "a", false],
  ["an element beside others of its array", "if (i === 0) for (let r = 0; r < n; r++) c[1] += c[r]", "c", true],
  ["an element that wraps", "for (let r = 0; r < n; r++) { bytes[i] += 200; c[i] += bytes[i] }", "bytes", true],
  [
    "a sum that a return may cut short",
    "for (let r = 0; r < n; r++) { c[i] += 2; if (a[r] > i) return } c[i] = 0",
    "c",
    true,
  ],
  [
    "an element that is read on the way out",
    "let s = 0; for (let r = 0; ; r++) { if (r * r >= i) { c[i] = s + a[i]; break } s ^= r + a[i] }",
    "a",
    true,
  ],
  [
    "a sum that is changed on the way out",
    "for (let r = 0; ; r++) { if (r * r >= i) { c[i] *= 3; break } c[i] += a[r] }",
    "c",
    true,
  ],
  ["a store that may not happen", "for (let r = 0; r < n; r++) if (a[r] > c[i]) c[i] = a[r]", "c", true],
])("%s", (_name, text, array, staysInLoop) => {
  const [args, expected] = [fresh(5), fresh(5)];
  for (let i = 0; i < 4; i++) new Function("{ a, c, bytes, n }", "i", text)(expected, i);
  run(fromText(PARAMS, text), 4, args);
  expect(args).toEqual(expected);
  expect(touchesInLoop(text, array)).toBe(staysInLoop);
});

test("an element outside its array is an error only if the loop makes a round", () => {
  const sum = fromText(PARAMS, "for (let r = 0; r < n * a[1]; r++) c[i + 9] += r");
  expect(run(sum, 4, fresh(0))).toBeUndefined();
  expect(failure(sum, 4, fresh(1)).code).toBe("BOUNDS");
});
