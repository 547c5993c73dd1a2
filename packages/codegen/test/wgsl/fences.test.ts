import { kernel } from "@offload-ts/compiler";
import { expandMath, interpret, verify } from "@offload-ts/compiler/ir";
import { DEFINITION } from "@offload-ts/core/internal";
import { describe, expect, test } from "vitest";
import { needs } from "../../../../test-support/tools.ts";
import { insertFences } from "../../../compiler/src/gpu/fences.ts";
import { emitWgsl } from "../../src/wgsl/index.ts";
import { runWithFastMath } from "./fast-math.ts";
import { reassociate } from "./reassociate.ts";

const ITEMS = 100;
/** More make a soak. */
const SEEDS = Number(process.env.REASSOCIATION_SEEDS ?? 5);
const TERMS = 24;

/**
 * Each gives `r` from `a`, `b` and `c`, or from the terms `x[at + k]`. No product in them may be fused or is inexact
 * where it matters, so there is one right answer, to the bit.
 */
const EXACT = {
  "Kahan's sum": `let s = 0, e = 0;
    for (let k = 0; k < ${TERMS}; k++) { const y = x[at + k] - e, t = s + y; e = t - s - y; s = t; }
    r = e;`,
  "Kahan's sum, with its error worked out a round late": `let s = 0, old = 0, y = 0;
    for (let k = 0; k < ${TERMS} + (a > 1e30 ? 1 : 0); k++) { y = x[at + k] - (s - old - y); old = s; s += y; }
    r = s - old - y;`,
  "Neumaier's sum": `let s = 0, e = 0;
    for (let k = 0; k < 2; k++) {
      const v = x[at + k], t = s + v;
      e += Math.abs(s) >= Math.abs(v) ? s - t + v : v - t + s;
      s = t;
    }
    r = e;`,
  "two-sum": "const s = a + b, v = s - a; r = a - (s - v) + (b - v);",
  "two-sum through choices":
    "const s = a + b, big = Math.abs(a) > Math.abs(b); r = (big ? b : a) - (s - (big ? a : b));",
  "two-sum through a private array": `const p = new Float32Array(4), k = a > 0 ? 1 : 2;
    p[k] = a + b; p[0] = p[k] - a; r = b - p[0];`,
  "two-sum with additions only": "const s = a + b; r = b + -(s + -a);",
  "Dekker's split": "const p = Math.fround(4097 * a); r = a - (p - (p - a));",
  "Dekker's product": `const p = Math.fround(4097 * a), ah = p - (p - a), al = a - ah;
    const q = Math.fround(4097 * b), bh = q - (q - b), bl = b - bh;
    r = ah * bh - Math.fround(a * b) + ah * bl + al * bh + al * bl;`,
  "rounding by a magic number": "r = a + 12582912 - 12582912;",
  "a value that is fenced twice": "const t = b + 12582912; r = (Math.fround(t) - 12582912) * (t - 12582912);",
  "rounding by a magic number in a variable": "const m = c > 0 ? 12582912 : 6291456; r = a + m - m;",
  "Cody and Waite's reduction":
    "const k = Math.round(a / 1024 * 64); r = a / 16 - k * 0.9990234375 - k * 0.00097653269767761230;",
  "a difference in two parts": "r = a - (a + 0.25) + (b - c);",
  "a shifted and scaled value": "r = (Math.fround(1000.5 + a / 1024) - 1000.5) * 0.1;",
  "a scaled difference": "r = (Math.round(a) - a) * b;",
  "a product minus itself": "r = a * b - a * b;",
  "a product minus its maximum": "const p = a * 0.3; r = p - Math.max(p, b * 0.3);",
  "a term that is absorbed": "r = a * 1048576 * 1024 + b === a * 1073741824 ? 1 : 0;",
  "scaling down and up": "r = a * 1e30 * 1e-25 * (b * 1e-25) * 1e30;",
};

const UNARY = "sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh exp expm1 log log1p log2 log10 cbrt";
const MATH = Object.fromEntries([
  ...UNARY.split(" ").map((name) => [name, `r = Math.${name}(a);`]),
  ...["atan2", "hypot"].map((name) => [name, `r = Math.${name}(a, b);`]),
  ["pow", "r = Math.abs(a) ** (b / 64);"],
  ["%", "r = a % b;"],
]);

function seeded(seed: number): () => number {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

const random = seeded(1);
const x = Float32Array.from({ length: ITEMS * TERMS + 1 }, () => (random() - 0.5) * 2 ** (14 * random() - 4));

/** One kernel, in which item `i` puts the result of snippet `n` at `y[n * ITEMS + i]`. */
function irOf(snippets) {
  const blocks = Object.values(snippets).map((text, n) => `{ let r = 0; ${text} out[${n * ITEMS} + team.x] = r; }`);
  const start = `const at = team.x * ${TERMS}, a = x[at], b = x[at + 1], c = x[at + 2];`;
  const body = new Function("{ x, y: out }", "{ team }", `${start} ${blocks.join("\n")}`);
  const made = kernel({ x: "f32[]", y: "f32[]" }, body, { threads: [1], unchecked: true });
  const values = [x.length, blocks.length * ITEMS];
  return made[DEFINITION].specialise({ rank: 1, range: [ITEMS, 1, 1], values, aliases: undefined, aligned: false }).ir;
}

function interpreted(ir, snippets): Float32Array {
  const y = new Float32Array(Object.keys(snippets).length * ITEMS);
  interpret(ir, { range: [ITEMS, 1, 1], args: [x, y], report: {}, fused: true });
  return y;
}

function exactly(snippets): Float64Array {
  return Float64Array.from(
    Object.values(snippets).flatMap((text) => {
      const run = new Function("a", "b", `let r; ${text} return r;`);
      return Array.from({ length: ITEMS }, (_, i) => run(x[i * TERMS], x[i * TERMS + 1]));
    }),
  );
}

/** The snippets with a result more than `ulps` from the wanted one, where that is a normal number or zero. */
function spoilt(snippets, got: Float32Array, wanted, ulps: number): string[] {
  const isNear = (at: number): boolean => {
    const size = Math.abs(wanted[at]);
    if (!(size < 1e38) || (size > 0 && size < 1e-37)) return true;
    return Math.abs(got[at] - wanted[at]) <= ulps * 2 ** (Math.floor(Math.log2(size)) - 23);
  };
  const items = Array.from({ length: ITEMS }, (_, i) => i);
  return Object.keys(snippets).filter((_, n) => !items.every((i) => isNear(n * ITEMS + i)));
}

const [sums, library] = [irOf(EXACT), irOf(MATH)];
const CASES = [
  { name: "compensated arithmetic is exact", snippets: EXACT, ir: sums, wanted: interpreted(sums, EXACT), ulps: 0 },
  { name: "Math is within 4 units in the last place", snippets: MATH, ir: library, wanted: exactly(MATH), ulps: 4 },
];

describe.each(CASES)("$name", ({ snippets, ir, wanted, ulps }) => {
  const names = Object.keys(snippets);

  test("however it is reassociated, which without fences spoils most of it", () => {
    const spoiltBy = (given, seeds: number): Set<string> => {
      const runs = Array.from({ length: seeds }, (_, seed) =>
        interpreted(reassociate(given, seeded(seed + 2)), snippets),
      );
      return new Set(runs.flatMap((got) => spoilt(snippets, got, wanted, ulps)));
    };
    const fenced = insertFences(expandMath(ir));
    verify(fenced);
    expect([...spoiltBy(fenced, SEEDS)]).toEqual([]);
    expect(spoiltBy(expandMath(ir), 3).size).toBeGreaterThan(names.length / 2);
  });

  test.runIf(needs("clang-19"))("under clang's -ffast-math, which without fences spoils some of it", () => {
    const shader = emitWgsl(ir, { teamMemoryBytes: 16384 });
    const spoiltIn = (text: string): string[] =>
      spoilt(snippets, runWithFastMath({ ...shader, text }, ITEMS, x, wanted.length), wanted, ulps);
    expect(spoiltIn(shader.text)).toEqual([]);
    expect(
      spoiltIn(shader.text.replace("return bitcast<f32>(bitcast<u32>(x) | params.zero);", "return x;")).length,
    ).toBeGreaterThan(3);
  });
});

test("strict arithmetic keeps every bit of plain sums and products", () => {
  const snippets = {
    sum: `for (let k = 0; k < ${TERMS}; k++) r += x[at + k]; r = r + a + b + c;`,
    product: "r = a * b * c * 0.7;",
    both: "r = (a + b) * c;",
  };
  const ir = irOf(snippets);
  const spoiltBy = (given) =>
    spoilt(snippets, interpreted(reassociate(insertFences(given), seeded(5)), snippets), interpreted(ir, snippets), 0);
  expect(spoiltBy({ ...ir, arithmetic: "strict" })).toEqual([]);
  expect(spoiltBy(ir)).toContain("sum");
});

test.each([
  ["a sum of products", "for (let k = 0; k < 9; k++) r += x[at + k] * x[at + 9 + k];"],
  ["Horner's rule", "r = 0.5 + a * (0.25 + a * (-0.125 + a * 0.3));"],
  ["a squared distance", "const u = a - b, v = c - x[at + 3]; r = u * u + v * v;"],
])("%s needs no fence", (_, text) => {
  const ir = irOf({ text });
  expect(insertFences(ir)).toBe(ir);
});
