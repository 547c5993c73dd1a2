import { describe, expect, test, vi } from "vitest";
import { print } from "../src/ir/index.ts";
import { analyse } from "../src/ranges/analyse.ts";
import { compile, run } from "./support/run.ts";
import { fromText } from "./support/text.ts";

vi.mock("../src/ranges/analyse.ts", { spy: true });

const analyses = (): number => vi.mocked(analyse).mock.calls.length;

/** Seeded, and spread evenly over orders of magnitude. */
function sizes(seed: number): (bits: number) => number {
  let state = seed;
  return (bits) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor(2 ** ((bits * state) / 2 ** 32));
  };
}

const SIX = { a: "i32", b: "i32", c: "i32", e: "i32", f: "i32", g: "i32" };

function serverLaunches(count: number, signed = false) {
  const size = sizes(1);
  return Array.from({ length: count }, () => {
    const length = size(12);
    const scalars = Object.keys(SIX).map((name) => [name, size(31) * (signed && size(2) === 1 ? -1 : 1)]);
    return { length, scalars: Object.fromEntries(scalars) };
  });
}

describe("widely varying arguments settle on a few programs", () => {
  const SUM = "y[i] = (i * a + b) % c + Math.floor((i + e) / f) + Math.min(i, g)";
  test.each([
    ["whole numbers", "i32[]", SUM, false, 8],
    ["of either sign", "i32[]", SUM, true, 8],
    ["in an f64 kernel", "f64[]", SUM, false, 8],
    ["as a pitch", "f32[]", "if (i * a + b < y.length) y[i * a + b] = c % e + Math.max(f, g)", false, 8],
    ["in doubles", "f32[]", "y[i] = (i * a + b) / c + (i + e) / f + g / 3", false, 10],
    ["past 2^53", "f64[]", "y[i] = a * b * c + e * f * g + i", false, 10],
  ])("%s", (_name, type, text, signed, most) => {
    const server = fromText({ y: type, ...SIX }, text);
    const launches = serverLaunches(1000, signed);
    const programs = new Set(
      launches.map(({ length, scalars }) => compile(server, length, { y: { length }, ...scalars })),
    );
    expect(programs.size).toBeLessThanOrEqual(most);
  });

  test.each(["i32[]", "f64[]"])("and then analysis stops, for %s", (type) => {
    const server = fromText({ y: type, ...SIX }, SUM);
    const before = analyses();
    for (const { length, scalars } of serverLaunches(4000)) compile(server, length, { y: { length }, ...scalars });
    expect(analyses() - before).toBeLessThan(100);
  });
});

describe("a convolution", () => {
  const convolution = () =>
    fromText(
      { out: "f32[]", image: "f32[]", w: "i32", h: "i32", r: "i32" },
      `let sum = 0;
      for (let u = -r; u <= r; u++) for (let v = -r; v <= r; v++)
        sum += image[Math.min(Math.max(i + u, 0), h - 1) * w + Math.min(Math.max(j + v, 0), w - 1)];
      out[i * w + j] = sum / (2 * r + 1) ** 2`,
    );
  const programFor = (kernel, w: number, h: number) =>
    compile(kernel, [h, w], { out: { length: w * h }, image: { length: w * h }, w, h, r: 1 });

  test("is not analysed for each new size, and its first shapes stay free of checks", () => {
    const [kernel, size] = [convolution(), sizes(2)];
    const fixed = [8, 30, 64, 100, 257, 640];
    for (const w of fixed) expect(programFor(kernel, w, w + 1).canFault).toBe(false);
    const launchMany = (): void => {
      for (let launch = 0; launch < 300; launch++) programFor(kernel, 16 + size(7), 16 + size(7));
    };
    launchMany();
    const before = analyses();
    launchMany();
    expect(analyses() - before).toBeLessThanOrEqual(2);
    for (const w of fixed) expect(programFor(kernel, w, w + 1).canFault).toBe(false);
  });
});

test("a row number and a step count that go up need neither checks nor many analyses", () => {
  const relax = fromText(
    { d: "i32[]", n: "i32", row: "i32", step: "i32" },
    "d[i * n + j] = d[row * n + j] + (step & 1)",
  );
  const before = analyses();
  for (let step = 0; step < 3000; step++) {
    const n = step % 2 === 0 ? 100 : 700;
    const args = { d: { length: n * n }, n, row: (step >> 1) % n, step };
    expect(compile(relax, [n, n], args).canFault).toBe(false);
  }
  expect(analyses() - before).toBeLessThan(40);
});

test.each([
  ["doubles", "y[i] = (i * a + b) / c + (i + e) / f + g / 3"],
  [
    "a product with a second use",
    "const p = x[i] * x[0]; if (a > 1e6) y[0] = p; y[i] = p + x[1] + (b % c) * (e % f > g)",
  ],
  ["a product in a branch", "let p = x[0]; if (a < 1e6) p = x[i] * x[0]; y[i] = p + x[1] + (b % c) * (e % f > g)"],
])("the program for %s has the same arithmetic whatever came before", (_name, text) => {
  const params = { y: "f32[]", x: "f32[]", ...SIX };
  const x = Float32Array.from({ length: 64 }, (_, at) => Math.sin(at + 1));
  const resultOf = (kernel, scalars) => {
    const y = new Float32Array(x.length);
    run(kernel, y.length, { y, x, ...scalars }, [], true);
    return y;
  };
  const used = fromText(params, text);
  for (const [at, { scalars }] of serverLaunches(200).entries()) {
    const result = resultOf(used, scalars);
    if (at % 10 === 0) expect(result).toEqual(resultOf(fromText(params, text), scalars));
  }
});

test("loops that make no trip by turns do not share a program", () => {
  const text = "for (let c = 0; c < a; c++) y[0] = 1; for (let c = 0; c < b; c++) y[1] = 2";
  const either = fromText({ y: "i32[]", a: "i32", b: "i32" }, text);
  const resultOf = (a: number, b: number): number[] => {
    const y = new Int32Array(2);
    run(either, 1, { y, a, b });
    return [...y];
  };
  expect([resultOf(0, 5), resultOf(5, 0)]).toEqual([
    [0, 2],
    [1, 0],
  ]);
});

describe("a sum of reals, whose grouping depends on its program,", () => {
  const sum = () =>
    fromText({ x: "f32[]", ...SIX }, "return x[i] * ((i * a + b) % c + Math.floor((i + e) / f) + Math.min(i, g))", {
      reduce: "+",
    });
  const programFor = (kernel, { length, scalars }) => compile(kernel, length, { x: { length }, ...scalars });

  test("gets the same one whatever came before, and few of them", () => {
    const [used, programs] = [sum(), new Set()];
    for (const [at, launch] of serverLaunches(600).entries()) {
      programs.add(programFor(used, launch));
      if (at % 20 === 0) expect(print(programFor(used, launch).ir)).toBe(print(programFor(sum(), launch).ir));
    }
    expect(programs.size).toBeLessThanOrEqual(8);
  });

  test("is not analysed again for a count of steps", () => {
    const residual = fromText({ x: "f32[]", step: "i32" }, "return x[i] * (step & 1)", { reduce: "+" });
    const before = analyses();
    for (let step = 0; step < 100; step++) compile(residual, 50, { x: { length: 50 }, step });
    expect(analyses() - before).toBe(1);
  });
});
