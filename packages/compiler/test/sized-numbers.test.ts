import { fromHalfBits, toHalfBits } from "@offload-ts/core/internal";
import { describe, expect, test } from "vitest";
import { kernel } from "../src/index.ts";
import { contains, print, walk } from "../src/ir/index.ts";
import { bothWays, TINY } from "./grid/support.ts";
import { compile, failure, run } from "./support/run.ts";
import { fromText } from "./support/text.ts";

describe("BigInts", () => {
  const PARAMS = { y: "u64[]", s: "i64[]", text: "u8[]", seed: "u64", x: "f32[]" };
  const ARGS = {
    y: new BigUint64Array(8),
    s: new BigInt64Array(8),
    text: new Uint8Array(8),
    seed: 5n,
    x: new Float32Array(8),
  };
  const MASK = "const M = (1n << 64n) - 1n;";

  test.each(
    Object.entries({
      splitmix64: `let z = (seed + BigInt(i) * 0x9e3779b97f4a7c15n) & M; z = ((z ^ (z >> 30n)) * 0xbf58476d1ce4e5b9n) & M;
        z = ((z ^ (z >> 27n)) * 0x94d049bb133111ebn) & M; y[i] = z ^ (z >> 31n)`,
      "FNV-1a": `let h = 0xcbf29ce484222325n;
        for (const byte of text) { h ^= BigInt(byte); h = BigInt.asUintN(64, h * 0x100000001b3n) } y[i] = h % 1000n`,
      "FNV-1": `let h = seed; for (const byte of text) h = ((h * 0x100000001b3n) & M) ^ BigInt(byte); y[i] = h >> 32n`,
      "a hash that is wrapped only at its end":
        "let h = 7n; for (const byte of text) h = h * 31n + BigInt(byte); y[i] = h",
      PCG: `const old = y[i]; y[i] = (old * 6364136223846793005n + (seed | 1n)) % 2n ** 64n;
        const v = Number((((old >> 18n) ^ old) >> 27n) & 0xffffffffn), r = Number(old >> 59n); x[i] = (v >>> r) | (v << (-r & 31))`,
      xorshift: `let v = y[i]; for (let k = 0; k < 9; k++) { v ^= v << 13n; v &= M; v ^= v >> 7n; v ^= (v << 17n) & M }
        x[i] = Number(v >> 11n) / 2 ** 53`,
      "a rotation":
        "const rotate = (v, k) => ((v << k) | (v >> (64n - k))) & M; y[i] = rotate(rotate(y[i], 23n) * 9n & M, 7n)",
      "a masked index": "x[i] = text[Number((y[i] * seed) & 7n)] + text[Number(y[i] >> 61n)]",
    }),
  )("%s has no check left", (_, text) => {
    const { canFault, ir } = compile(fromText(PARAMS, `${MASK} ${text}`), 8, ARGS);
    expect(canFault, print(ir)).toBe(false);
  });

  test("an index that is made of a BigInt needs no f64", () => {
    const { ir } = compile(fromText(PARAMS, "x[i] = text[Number(s[i])]"), 8, ARGS);
    const checks = ir.body.filter(({ kind }) => kind === "if");
    const isDouble = ({ results }) => results.some(({ type }) => type === "f64");
    expect(checks.length).toBeGreaterThan(0);
    expect(ir.body.filter(isDouble), print(ir)).toEqual([]);
  });

  test("an outer BigInt that keeps changing becomes an argument, unless it passes 64 bits", () => {
    let salt = 0n;
    const salted = kernel(
      { y: "u64[]" },
      ({ y }) => {
        y[0] = salt * 3n;
      },
      { uses: () => [salt] },
    );
    const [y, programs] = [new BigUint64Array(1), new Set()];
    for (salt of [1n, -2n, 3n, 1n << 63n, 5n, (1n << 64n) - 1n, (1n << 70n) + 1n, 6n]) {
      run(salted, 1, { y });
      programs.add(compile(salted, 1, { y }));
      expect(y[0]).toBe(BigInt.asUintN(64, salt * 3n));
    }
    // The first value, an i64, a u64, and the one that is too long.
    expect(programs.size).toBe(4);
  });

  test("a sum that work items share is one atomic", () => {
    const operators: string[] = [];
    const { ir } = compile(fromText(PARAMS, "y[text[i]] += s[i] * 3n"), 8, ARGS);
    walk(ir.body, (statement) => statement.kind === "atomic" && operators.push(statement.op));
    expect(operators).toEqual(["add"]);
  });

  test.each([
    ["y[i] = seed + 1", /does not mix the two: write `1n`/],
    ["y[i] = i", /BigInt is needed here, but this is a number.*`BigInt\(x\)`/],
    ["x[i] = seed", /this is a BigInt.*`Number\(x\)`/],
    ["y[i] = Math.max(seed, y[i])", /`a < b \? a : b`/],
    ["y[i] = seed >>> 1n", /BigInt.asUintN\(64, x\) >> n/],
    ["y[i] = BigInt.asUintN(i, seed)", /constant number of bits.*mask/],
    ['y[i] = BigInt("one")', /cannot convert "one"/],
    ["y[i] = i > 2 ? seed : 0", /a BigInt or a number|a number or a BigInt/],
  ])("%s is refused, with the way to write it", (text, message) => {
    expect(failure(fromText(PARAMS, text), 8, ARGS)).toMatchObject({ code: "COMPILE", message });
  });

  test("a reduction of BigInts names the update to write instead", () => {
    const error = failure(fromText(PARAMS, "return y[i]", { reduce: "+" }), 8, ARGS);
    expect(error).toMatchObject({ code: "COMPILE", message: /total\[0\] \+= value/ });
  });

  test.each([
    ["y[i] = (2n ** 1000000000000n) >> 3n", "OVERFLOW"],
    ["y[i] = (seed << (1n << 62n)) / 3n", "OVERFLOW"],
    ["y[i] = BigInt.asUintN(2 ** 50, -1n) >> seed", "OVERFLOW"],
    ["y[i] = seed ** (s[i] - 1n)", "OVERFLOW"],
    ["let v; if (i > 0) v = seed; y[i] = v + 1n", "UNINITIALIZED"],
    ["x[i] = text[s[i] - 1n]", "BOUNDS"],
  ])("%s is %s", (text, code) => {
    expect(failure(fromText(PARAMS, text), 8, ARGS).code).toBe(code);
  });
});

describe.each(["f16", "bf16"] as const)("%s", (type) => {
  const PARAMS = { a: `${type}[]`, b: `${type}[]`, c: `${type}[]`, n: "i32" };
  const numbers = (step) => Uint16Array.from({ length: 256 }, (_, at) => toHalfBits(type, ((at * step) % 15) - 7));
  const ARGS = { a: numbers(1), b: numbers(4), c: numbers(0), n: 16 };
  const TARGET = { ...TINY, threads: 16, subgroupWidth: 4, shuffleWidth: 4 };

  const BLOCKS = { kind: "blocks", axes: [1, 0], threads: [2, 2], items: [4, 4], depth: 4, aligned: [true, true] };
  const SPREAD = { kind: "spread", threads: 2, along: "trips", run: 4 };

  test("every pattern of bits comes back from the host's conversions", () => {
    const all = Array.from({ length: 2 ** 16 }, (_, bits) => bits);
    const numbers = all.filter((bits) => !Number.isNaN(fromHalfBits(type, bits)));
    expect(numbers.filter((bits) => toHalfBits(type, fromHalfBits(type, bits)) !== bits)).toEqual([]);
    expect(numbers.length).toBe(2 ** 16 - 2 * (type === "f16" ? 1023 : 127));
  });

  test("neighbours are reached by wide accesses", () => {
    const { plain, grid, widest } = bothWays(fromText(PARAMS, "c[i] = a[i] + 3 * b[i]"), 256, ARGS);
    expect([widest, grid]).toEqual([4, plain]);
  });

  test("a product is tiled, from loads that a schedule sees as halves", () => {
    const product = fromText(
      PARAMS,
      "let s = 0; for (let r = 0; r < n; r++) s += a[i * n + r] * b[r * n + j]; c[i * n + j] = s",
    );
    const { ir } = compile(product, [16, 16], ARGS);
    expect(contains(ir.body, (each) => each.kind === "load" && each.array.element === type)).toBe(true);
    const { plain, grid, teamArrays } = bothWays(product, [16, 16], ARGS, { target: TARGET, schedule: BLOCKS });
    expect([teamArrays.length > 0, grid]).toEqual([true, plain]);
  });

  test("a row is spread over threads", () => {
    const rows = fromText(PARAMS, "let s = 0; for (let r = 0; r < n; r++) s += a[i * n + r] * b[r]; c[i] = s");
    const { plain, grid, layout } = bothWays(rows, 16, ARGS, { target: TARGET, schedule: SPREAD });
    expect([layout.threads < TARGET.threads, grid]).toEqual([true, plain]);
  });
});
