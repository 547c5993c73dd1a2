import { describe, expect, test } from "vitest";
import { type MathFunction, walk } from "../../src/ir/index.ts";
import { LIBRARY } from "../../src/math/library.ts";
import { distance, javascript, worstError } from "./error.ts";
import { BINARY, evaluate, expanded } from "./expanded.ts";
import { nearQuadrantEdges, type RealType, samples, TYPES } from "./samples.ts";

const NAMES = Object.keys(LIBRARY) as MathFunction[];
const REALS: RealType[] = ["f32", "f64"];

type Case = [expected: number, x: number, y?: number];

const range = (from: number, to: number) => Array.from({ length: to - from + 1 }, (_, n) => from + n);

function specialValues(type: RealType): number[] {
  const { precision, bias } = TYPES[type];
  const least = 2 ** (2 - bias - precision);
  const largest = (2 - 2 ** (1 - precision)) * 2 ** bias;
  const edges = [least, 3 * least, 2 ** (1 - bias), largest, 2 ** precision - 1, 2 ** precision];
  const overflows = [bias, bias + 1, bias + 2, bias + precision - 1].flatMap((k) => [k, k * Math.LN2 - 0.001]);
  return [0, 0.5, 1, 1.5, 2, 3, Infinity, NaN, ...edges, ...overflows].flatMap((x) => [x, -x]);
}

/** Results that people compare with `===`, or round down. */
function exactCases(type: RealType): Partial<Record<MathFunction, Case[]>> {
  const { precision, bias } = TYPES[type];
  const exponents = range(2 - bias - precision, bias);
  const decades = range(-Math.floor((bias - 1) * Math.log10(2)), Math.floor(bias * Math.log10(2)));
  const powers = range(2, 300).flatMap((base) =>
    range(0, precision)
      .map((n): Case => [Number(BigInt(base) ** BigInt(n)), base, n])
      .filter(([power]) => power < 2 ** precision),
  );
  const someReals = [...samples("log", type, 400).x];
  return {
    pow: [
      ...powers,
      ...powers.map(([power, base, n]): Case => [n! % 2 ? -power : power, -base, n]),
      ...exponents.map((k): Case => [2 ** k, 2, k]),
      ...range(0, type === "f32" ? 10 : 22).map((k): Case => [Number(`1e${k}`), 10, k]),
      ...range(1, 300).map((n): Case => [n, n * n, 0.5]),
      ...someReals.map((x): Case => [x, x, 1]),
    ],
    log2: exponents.map((k) => [k, 2 ** k]),
    log10: decades.map((k) => [k, Number(`1e${k}`)]),
    cbrt: range(-256, 256).flatMap((n) => [2 ** -40, 1, 2 ** 34].map((unit): Case => [n * unit, (n * unit) ** 3])),
    hypot: range(1, 500).flatMap((n): Case[] => [
      [5 * n, 3 * n, 4 * n],
      [n / 7, 0, -n / 7],
    ]),
    exp: [[1, 0]],
    log: [
      [0, 1],
      [Math.LN2, 2],
      [Math.LN10, 10],
    ],
    sin: [
      [1, Math.PI / 2],
      [-1, -Math.PI / 2],
    ],
    cos: [
      [1, 0],
      [-1, Math.PI],
      [1, 2 * Math.PI],
    ],
    cosh: [[1, 0]],
    tanh: [
      [1, 19.5],
      [-1, -Infinity],
    ],
    expm1: [
      [-1, -50],
      [-1, -Infinity],
    ],
    asin: [[Math.PI / 2, 1]],
    acos: [
      [0, 1],
      [Math.PI / 2, 0],
      [Math.PI, -1],
    ],
    atan: [
      [Math.PI / 4, 1],
      [Math.PI / 2, Infinity],
    ],
    atan2: [
      [Math.PI / 4, 3, 3],
      [Math.PI / 2, 1, 0],
      [0.75 * Math.PI, 1, -1],
      [Math.PI, 0, -1],
      [-Math.PI, -0, -0],
    ],
  };
}

describe.each(REALS.flatMap((type) => [true, false].map((fused) => ({ type, fused }))))(
  "$type, with mulAdd fused: $fused",
  ({ type, fused }) => {
    const reals = (values: number[]) => new TYPES[type].Array(values);
    const bound = (name: MathFunction) => (name === "fmod" ? 0 : 4);

    test.each(NAMES)("%s is accurate over its whole range", (name) => {
      const { x, y } = samples(name, type, 5000);
      const worst = worstError(name, type, { x, y, got: evaluate(name, type, fused, x, y) }, 5);
      expect(worst.error, JSON.stringify(worst)).toBeLessThanOrEqual(bound(name));
    });

    test.each(NAMES)("%s treats special values as JavaScript does", (name) => {
      const values = specialValues(type);
      const partners = BINARY.includes(name) ? values : [0];
      const x = reals(values.flatMap((value) => partners.map(() => value)));
      const y = reals(values.flatMap(() => partners));
      const results = [...evaluate(name, type, fused, x, y)].map((got, n) => {
        return { x: x[n], y: y[n], got, expected: javascript(name, x[n]!, y[n]!) };
      });
      const wrong = results.filter(({ got, expected }) => distance(got, expected, type) > (expected ? bound(name) : 0));
      expect(wrong).toEqual([]);
    });

    test.each(Object.entries(exactCases(type)) as [MathFunction, Case[]][])(
      "%s is exact where it shows",
      (name, cases) => {
        const got = evaluate(name, type, fused, reals(cases.map(([, x]) => x)), reals(cases.map(([, , y = 0]) => y)));
        expect(cases.filter(([expected], n) => !Object.is(got[n], TYPES[type].round(expected)))).toEqual([]);
      },
    );

    test.each(["sin", "cos", "tan"] as const)(
      "%s is accurate closest to multiples of π/2, at each exponent",
      (name) => {
        const x = nearQuadrantEdges(type);
        const worst = worstError(name, type, { x, y: x, got: evaluate(name, type, fused, x) }, 5);
        expect(worst.error, JSON.stringify(worst)).toBeLessThanOrEqual(4);
      },
    );
  },
);

test.each(NAMES)("%s in f32 needs no 64-bit type", (name) => {
  const types = new Set<string>();
  walk(expanded(name, "f32").body, ({ results }) => {
    for (const result of results) types.add(result.type);
  });
  expect([...types].filter((type) => type.endsWith("64"))).toEqual([]);
});

test.each(NAMES)("%s has a common path with no table, no loop and at most two tests", (name) => {
  for (const type of REALS) {
    const kinds = expanded(name, type).body.map(({ kind }) => kind);
    expect(kinds.filter((kind) => kind === "load")).toHaveLength(BINARY.includes(name) ? 2 : 1);
    expect(kinds.filter((kind) => kind === "loop" || kind === "for" || kind === "block" || kind === "math")).toEqual(
      [],
    );
    expect(kinds.filter((kind) => kind === "if").length).toBeLessThanOrEqual(2);
  }
});

test.each(REALS)("the two roundings of mulAdd are both tried in %s", (type) => {
  const { x } = samples("sin", type, 2000);
  expect(evaluate("sin", type, true, x)).not.toEqual(evaluate("sin", type, false, x));
});
