import { describe, expect, it } from "vitest";
import { POISON } from "../src/benchmark.ts";
import { PLAIN_LOOPS } from "../src/benchmarks/index.ts";
import { transpose } from "../src/benchmarks/matrices.ts";
import { shapeOf } from "../src/sizes.ts";

/** The verdict on plain JavaScript's outcome, once `spoil` has had the output. */
function verdictOn(benchmark, args, spoil = (_output) => {}) {
  const check = benchmark.checker(args);
  const output = args[benchmark.outputs[0]].fill(POISON);
  benchmark.javascript(args);
  spoil(output);
  return check({ args, result: undefined, runs: 1 });
}

it.each(PLAIN_LOOPS)("$name passes a right result, and fails one element that is a little off", (benchmark) => {
  const { args } = benchmark.problem("small", false);
  expect(verdictOn(benchmark, args)).toBeUndefined();
  const spoil = (output) => {
    output[output.length - 1] += output instanceof Float32Array ? 0.002 : 1;
  };
  expect(verdictOn(benchmark, args, spoil)).toBeDefined();
});

describe("a problem that is checked by a sample", () => {
  const [rows, cols] = [301, 299];
  const a = new Float32Array(rows * cols).map((_, index) => index);
  const args = { t: new Float32Array(a.length), a, rows, cols };

  it.each([
    ["is right", () => {}, /^passed$/],
    ["has one element unwritten", (t) => t.fill(POISON, 40_000, 40_001), /t\[40000\] was not written/],
    ["has one NaN", (t) => t.fill(Number.NaN, 40_000, 40_001), /NaN/],
    ["is wrong in its last corner", (t) => t.fill(0, -1), /is 0, not 89998/],
    ["is wrong in one tile's worth of rows", (t) => t.fill(0, 128 * rows, 144 * rows), /is 0, not/],
  ])("%s", (_, spoil, verdict) => {
    expect(verdictOn(transpose, args, spoil) ?? "passed").toMatch(verdict);
  });
});

it("makes full sizes odd and unequal, and leaves small ones", () => {
  const table = { small: [3, 5], cpu: [64, 64], gpu: [2048, 2048] };
  expect(shapeOf("gpu", true, table)).toEqual([2047, 2049]);
  expect(shapeOf("gpu", false, table)).toEqual([2048, 2048]);
  expect(shapeOf("small", true, table)).toEqual([3, 5]);
});
