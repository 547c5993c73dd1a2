import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { type BitTrie, hasBit, heightFor, union, withBit } from "../src/analysis/bit-trie.ts";
import { shapeOfCompute } from "../src/analysis/shapes.ts";
import { differingIn, Uniformity } from "../src/analysis/uniformity.ts";
import { keyOfValue } from "../src/ir/fold.ts";
import { Builder, interpret, verify } from "../src/ir/index.ts";
import { sizeOf, walk } from "../src/ir/walk.ts";
import { LIMITS } from "../src/limits.ts";
import { LIBRARY } from "../src/math/library.ts";
import { expandMath, MAX_ROUTINE_STATEMENTS } from "../src/passes/expand-math.ts";
import { RangeEnvironment } from "../src/ranges/environment.ts";
import { compile, failure, run } from "./support/run.ts";
import { fromText } from "./support/text.ts";

vi.mock("../src/analysis/shapes.ts", { spy: true });
vi.mock("../src/ir/fold.ts", { spy: true });

const PARAMS = { x: "f32[]", keys: "i32[]", n: "i32" };
const ARGS = { x: new Float32Array(1000), keys: new Int32Array(4).fill(7), n: 500 };

const repeat = (count: number, line: (at: number) => string): string =>
  Array.from({ length: count }, (_, at) => line(at)).join("\n");

/** How many times more calls a spy sees for four times the size. */
function growth(spy, work: (size: number) => unknown): number {
  const [small, large] = [30, 120].map((size) => {
    spy.mockClear();
    work(size);
    return spy.mock.calls.length;
  });
  return large / small;
}

/** Each trip moves values one place along, against the order of the text. */
const delayLine = (size: number) =>
  fromText(
    PARAMS,
    `${repeat(size + 1, (at) => `let v${at} = 0;`)}
    for (let c = 0; c < n; c++) { ${repeat(size, (at) => `v${at} = v${at + 1} + 1;`)} v${size} = keys[i]; }
    x[i] = v0`,
  );

test("range analysis of a delay line takes a bounded number of passes, and is right", () => {
  const define = vi.spyOn(RangeEnvironment.prototype, "define");
  expect(growth(define, (size) => compile(delayLine(size), 4, ARGS))).toBeLessThan(5);
  define.mockRestore();
  const args = { ...ARGS, x: new Float32Array(4), keys: new Int32Array(4).fill(2 ** 31 - 1) };
  run(delayLine(200), 4, args);
  expect(args.x[0]).toBe(Math.fround(2 ** 31 + 199));
});

test("so does uniformity analysis, which follows it to its end", () => {
  const analyse = (size: number): void => {
    const { body } = compile(delayLine(size), 4, ARGS).ir;
    const uniformity = new Uniformity(
      body,
      differingIn(({ what }) => what === "index"),
    );
    walk(body, (each) => each.kind === "store" && expect(uniformity.isUniform(each.args[1]!)).toBe(false));
  };
  expect(growth(vi.mocked(shapeOfCompute), analyse)).toBeLessThan(5);
});

test("scalar promotion does not compare each access with every other", () => {
  const updates = (size: number) =>
    `for (let c = 0; c < n; c++) { ${repeat(size, (at) => `keys[0] += x[i + ${at}];`)} }`;
  expect(growth(vi.mocked(keyOfValue), (size) => compile(fromText(PARAMS, updates(size)), 4, ARGS))).toBeLessThan(5);
});

test("a long outer table costs once, however often it is indexed", () => {
  const table = Array.from({ length: 20_000 }, (_, at) => at + 0.25);
  const text = `let s = 0; ${repeat(1000, (at) => `s += table[keys[i] + ${at}];`)} x[i] = s`;
  const args = { ...ARGS, x: new Float32Array(4) };
  run(fromText(PARAMS, text, { uses: { table } }), 4, args);
  expect(args.x[0]).toBe(7250 + 499_500);
});

test("what calls of `Math` become counts toward a limit", () => {
  const sines = (count: number) =>
    fromText(PARAMS, `let s = x[i]; ${repeat(count, () => "s = Math.sin(s) + 1.5;")} x[i] = s`);
  expect(compile(sines(1000), 4, ARGS).canFault).toBe(false);
  const message = expect.stringContaining(`limit of ${LIMITS.mathSize}`);
  expect(failure(sines(2500), 4, ARGS)).toMatchObject({ code: "COMPILE", message });
});

test("a long run of calls shares its routines, and gives the bits that inlined ones do", () => {
  const calls = [
    "Math.sin(s) + 1.5",
    "Math.atan2(s, x[0])",
    "Math.pow(s + 3, x[0]) + first",
    "(keys[i] / 7) % 0.75 + s",
  ];
  const sums = (count: number, around: (line: string) => string) => {
    const lines = repeat(count, (at) => around(`s = ${calls[at % calls.length]};`));
    const args = { ...ARGS, x: Float32Array.of(0.3, 1, 2, 3) };
    const ir = expandMath(
      compile(fromText(PARAMS, `let s = x[i]; const first = Math.cos(s); ${lines} if (i > 0) x[i] = s`), 4, args).ir,
    );
    verify(ir);
    interpret(ir, { range: [4, 1, 1], args: Object.values(args), report: {} });
    return { size: sizeOf(ir.body), x: args.x };
  };
  const [shared, inlined] = [sums(200, (line) => line), sums(200, (line) => `if (x[0] < 9) ${line}`)];
  expect(shared.x).toEqual(inlined.x);
  expect(shared.size).toBeLessThan(inlined.size / 4);
});

test("the longest routine is within the bound that the limit assumes", () => {
  const b = new Builder();
  const x = b.input({ what: "scalar", param: 0 }, "f64");
  const { ir } = compile(fromText(PARAMS, "x[i] = 0"), 4, ARGS);
  for (const [fn, { f64 }] of Object.entries(LIBRARY)) {
    const body = b.collect(() => b.contribute(0, b.math(fn, ...new Array(f64.length).fill(x))));
    expect(sizeOf(expandMath({ ...ir, body, nextId: b.nextId }).body)).toBeLessThan(MAX_ROUTINE_STATEMENTS);
  }
});

test("a bit trie is a set", () => {
  const height = heightFor(300);
  const changes = fc.array(fc.tuple(fc.nat(300), fc.boolean()), { size: "medium" });
  const trieOf = (list) => list.reduce((set: BitTrie, [bit, isOn]) => withBit(set, bit, isOn, height), 0);
  const property = fc.property(changes, changes, (a, b) => {
    const [both, left, right] = [union(trieOf(a), trieOf(b)), new Map(a), new Map(b)];
    const bits = Array.from({ length: 301 }, (_, bit) => bit);
    return bits.every((bit) => hasBit(both, bit, height) === Boolean(left.get(bit) || right.get(bit)));
  });
  fc.assert(property, { seed: 1 });
});
