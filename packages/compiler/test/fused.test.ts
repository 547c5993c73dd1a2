import fc from "fast-check";
import { expect, test } from "vitest";
import { fusedMulAdd } from "../src/interpreter/fused.ts";

test("keeps what a separate product would round away", () => {
  expect(fusedMulAdd("f64", 1 + 2 ** -30, 1 - 2 ** -30, -1)).toBe(-(2 ** -60));
  expect(fusedMulAdd("f32", 1 + 2 ** -12, 1 + 2 ** -12, 2 ** -80)).toBe(1 + 2 ** -11 + 2 ** -23);
  expect(fusedMulAdd("f64", 1e308, 2, -1.5e308)).toBe(5e307);
});

test("is the plain sum or product where the other step is exact", () => {
  const property = fc.property(fc.double(), fc.double(), (a, b) => {
    expect(fusedMulAdd("f64", a, 1, b)).toBe(a + b);
    expect(fusedMulAdd("f64", a, b, -0)).toBe(a * b);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
