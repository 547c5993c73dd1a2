import { expect } from "vitest";
import { run } from "./run.ts";
import { fromText } from "./text.ts";

export const PARAMS = { a: "i32[]", out: "f64[]" };
export const INPUT = Int32Array.of(0, 1, -1, 2, 7, -7, 100, 3, 5, 16777217, -2147483648, 2147483647);

/** `text` is the body of a function of `v`, which is `a[i]`. It must give the same in a kernel as in JavaScript. */
export function expectAsJavaScript(text: string): void {
  const program = `out[i] = ((v) => { ${text} })(a[i])`;
  const [out, expected] = [new Float64Array(INPUT.length), new Float64Array(INPUT.length)];
  const plain = new Function("a", "out", "i", program);
  for (const i of INPUT.keys()) plain(INPUT, expected, i);
  run(fromText(PARAMS, program), INPUT.length, { a: INPUT, out });
  expect(out).toEqual(expected);
}
