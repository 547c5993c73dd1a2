import { describe, expect, test } from "vitest";
import { helper, kernel } from "../src/index.ts";
import { walk } from "../src/ir/index.ts";
import { LIMITS } from "../src/limits.ts";
import { compile, failure, run } from "./support/run.ts";
import { fromText } from "./support/text.ts";

const PARAMS = { x: "f32[]", n: "i32" };
const ARGS = { x: new Float32Array(4), n: 4 };
const errorOf = (text: string, options = {}) =>
  failure(fromText(PARAMS, text, options), options.threads ? { teams: [1] } : 4, ARGS);
const repeat = (count: number, each: (at: number) => string) =>
  Array.from({ length: count }, (_, at) => each(at)).join("\n");

test("a COMPILE error has the kernel, the way out and a code frame", () => {
  const { code, message } = errorOf("const half = n / 2;\nx[i] = half * scale;");
  expect(code).toBe("COMPILE");
  expect(message).toMatch(/^Kernel "test" \(text\.ts:\d+\): `scale` is not defined in the body/);
  expect(message.split("\n").slice(2)).toEqual([
    "    uses: () => [scale]",
    "",
    "  in the body, at 3:15 of its text",
    "  2 | const half = n / 2;",
    "  3 | x[i] = half * scale;",
    "    |               ^",
  ]);
});

test("the frame of a minified body shows the part around the caret", () => {
  const [line, caret] = errorOf(`${"x[i]++;".repeat(100)}oops();${"x[i]++;".repeat(100)}`)
    .message.split("\n")
    .slice(-2);
  expect(line.length).toBeLessThan(120);
  expect(line.slice(caret.indexOf("^"))).toMatch(/^oops\(\)/);
});

describe("COMPILE names the way out for", () => {
  test.each([
    ["an outer variable that is written", "hits += 1", /`hits` is an outer variable.*`reduce`/],
    ["recursion", "const f = (v) => (v < 2 ? 1 : v * f(v - 1)); x[i] = f(n)", /recursive.*loop/],
    [
      "mutual recursion",
      "function f(v) { return v && g(v - 1) } function g(v) { return f(v) } x[i] = f(n)",
      /recursive/,
    ],
    ["a string", "x[i] = 'a' + i", /no strings as values/],
    ["crypto", "x[i] = crypto.randomInt(6)", /Math\.random/],
    ["a method of a number", "x[i] = (i / 3).toFixed(0)", /`i \/ 3` is a number, which has no `toFixed`.*Math\.round/],
    ["an array method", "x[i] = [i, 2].filter((v) => v)[0]", /`filter`.*Test each element/],
    ["a stack", "const todo = [i]; while (todo.pop() > 1) todo.push(n)", /greatest length/],
    ["a character", "x[i] = '0 1'.split(' ')[0]", /character codes/],
    ["another console method", "console.table(i)", /Use `console\.log`/],
    ["the environment", "x[i] = process.env.GAIN", /no `process`.*parameter/],
    ["a name from another case", "switch (i) { case 0: const t = n; case 1: x[i] = t }", /before the switch/],
    ["allocation", "const m = new Map()", /cannot allocate/],
    ["a length that is not constant", "const t = new Float32Array(n)", /constant.*parameter/],
    ["try", "try { x[i] = 1 } catch {}", /around `device\.run`/],
    ["a misspelt field", "const p = { mass: 1 }; x[i] = p.mas", /there is no `mas`: the object has mass/],
    ["a missing argument", "const f = (u, v) => u + v; x[i] = f(1)", /argument 2 was not given/],
    ["a scalar with an index", "x[i] = n[0]", /`n` is a number/],
    ["a constant that is assigned", "const c = 1; c = 2", /`let`/],
    ["use before declaration", "x[i] = c; const c = 1", /before its declaration/],
    ["an atomic on the wrong type", "atomicAnd(x, 0, 1)", /i32, u32, i64, u64 elements.*f32/],
    [
      "an object changed under two names",
      "const p = { v: 1 }, q = { v: 2 }, r = i ? p : q; p.v = 5; x[i] = r.v",
      /Copy it first/,
    ],
    [
      "the same around a loop",
      "const p = { v: 1 }; let r = { v: 0 }; for (let c = 0; c < n; c++) { p.v++; x[i] += r.v; r = p }",
      /Copy it first/,
    ],
    [
      "an array kept from an earlier round",
      "let t = new Float32Array(1); for (let c = 0; c < n; c++) { const u = new Float32Array(1); u[0] = t[0]; t = u }",
      /before the loop/,
    ],
  ])("%s", (_name, text, message) => {
    expect(errorOf(text)).toMatchObject({ code: "COMPILE", message: expect.stringMatching(message) });
  });

  test("a reduction with nothing, or the wrong keys, returned", () => {
    expect(errorOf("x[i] = 1", { reduce: "+" }).message).toMatch(/returns nothing/);
    const pair = (combine) => ({ reduce: { identity: { a: 0, ok: true }, combine } });
    expect(
      errorOf(
        "return { a: i }",
        pair((a) => a),
      ).message,
    ).toMatch(/body gives \{ a \} where the identity has \{ a, ok \}/);
    expect(
      errorOf(
        "return { a: i, ok: n }",
        pair((a) => a),
      ).message,
    ).toMatch(/gives a number where the identity has a boolean/);
    expect(
      errorOf(
        "return { a: i, ok: true }",
        pair((a) => a.a),
      ).message,
    ).toMatch(/`combine` gives a number where/);
    expect(
      errorOf(
        "return { a: i, ok: true }",
        pair((a, b) => (Math.random() < 0.5 ? a : b)),
      ).message,
    ).toMatch(/not associative/);
    expect(errorOf("return { lo: 1 }", { reduce: { lo: "min", hi: "max" } }).message).toMatch(
      /reduces \{ lo, hi \}.*returns \{ lo \}/,
    );
  });

  test("a helper's own outer name", () => {
    const gain = 2;
    const amplify = (v) => v * gain;
    const make = () =>
      kernel(
        PARAMS,
        ({ x }, { i }) => {
          x[i] = amplify(i);
        },
        { uses: () => [amplify] },
      );
    expect(failure(make(), 4, ARGS).message).toContain("helper(amplify, () => [gain])");
    helper(amplify, { gain });
    const x = new Float32Array(3);
    run(make(), 3, { x, n: 0 });
    expect([...x]).toEqual([0, 2, 4]);
  });

  test.each([
    [({ x }, { i }) => (x[i] = n), /first argument, as in `\(\{ n \}, item\) =>`/],
    [({ x }, { i }) => atomicAdd(x, i, 1), /second argument, as in `\(args, \{ atomicAdd \}\) =>`/],
    [({ x, i }) => (x[i] = 1), /no `i`.*the second is the work item/],
    [(x, { i }) => (x[i] = 1), /first argument has the kernel's parameters, which are \{ x, n \}/],
    [({ x }, { index }) => (x[index] = 1), /the work item has i, j, k, atomicAdd/],
  ])("arguments that are taken wrongly: %s", (body, message) => {
    expect(failure(kernel(PARAMS, body), 4, ARGS).message).toMatch(message);
  });

  test("a bound function", () => {
    expect(failure(kernel(PARAMS, (() => {}).bind(null)), 4, ARGS).message).toMatch(/bound or built-in/);
  });
});

describe("a barrier", () => {
  const TEAM = { threads: [8] };
  test.each([
    "if (thread.x < 4) barrier()",
    "if (thread.x >= n) return; barrier()",
    "for (let c = 0; c < thread.x; c++) barrier()",
    "for (let c = 0; c < n; c++) { barrier(); if (x[thread.x & 3] > c) break }",
    "let go = false; if (thread.x > 2) go = true; if (go) barrier()",
    "let c = 0; while (c < thread.x) c++; if (c > 1) barrier()",
    "if (atomicAdd(x, 0, 1) > 0) barrier()",
  ])("is refused in: %s", (text) => {
    expect(errorOf(text, TEAM)).toMatchObject({ code: "COMPILE", message: expect.stringMatching(/Only some threads/) });
  });

  test.each([
    "if (team.x < n) barrier()",
    "if (thread.z === 0) barrier()",
    "barrier(); if (thread.x > 0) return; x[0] = 1",
    "for (let c = 0; c < n; c++) { barrier(); if (thread.x !== c) continue; x[c] = 1 }",
    "if (thread.x > 99) throw new Error('no'); barrier()",
    "for (let c = thread.x; c < n; c++) x[c] = 1; barrier()",
    "if (thread.y > 0) return; barrier()",
  ])("is allowed in: %s", (text) => {
    expect(run(fromText(PARAMS, text, TEAM), { teams: [2] }, { x: new Float32Array(4), n: 4 })).toBeUndefined();
  });
});

describe("a limit is named for", () => {
  test.each([
    ["long text", `/*${" ".repeat(LIMITS.sourceLength)}*/`, LIMITS.sourceLength],
    [
      "calls that double at each level",
      `const f0 = (v) => v + n; ${repeat(40, (at) => `const f${at + 1} = (v) => f${at}(f${at}(v));`)} x[i] = f40(i)`,
      LIMITS.size,
    ],
    ["deep branches", `${repeat(200, (at) => `if (x[0] > ${at})`)} x[i] = 1`, LIMITS.nesting],
    ["deep expressions", `x[i] = ${"- ".repeat(700)} n`, LIMITS.syntaxDepth],
    ["private memory", "const t = new Float32Array(1e9)", LIMITS.privateBytes],
    ["a long plain array", "const t = new Array(1e9)", LIMITS.tupleLength],
  ])("%s", (_name, text, limit) => {
    expect(errorOf(text)).toMatchObject({ code: "COMPILE", message: expect.stringContaining(` ${limit}`) });
  });

  test("a large table", () => {
    const table = new Uint8Array(LIMITS.tableLength + 1);
    const lookUp = kernel(
      PARAMS,
      ({ x }, { i }) => {
        x[i] = table[i];
      },
      { uses: () => [table] },
    );
    expect(failure(lookUp, 4, ARGS).message).toMatch(/limit in `uses` is 65536\. Pass it as a parameter/);
  });
});

describe("the IR grows in step with", () => {
  const sizeOf = (text: string) => {
    let size = 0;
    walk(compile(fromText(PARAMS, text), 4, ARGS).ir.body, () => size++);
    return size;
  };
  test.each([
    ["statements", (count) => `let s = 0; ${repeat(count, (at) => `if (x[i] > ${at}) s += x[${at} % n];`)} x[i] = s`],
    ["a long sum", (count) => `x[i] = 0 ${repeat(count, (at) => `+ x[i] * ${at}.5`)}`],
    [
      "cases",
      (count) => `let s; switch (n + i) { ${repeat(count, (at) => `case ${at}: s = x[i] * ${at}; break;`)} } x[i] = s`,
    ],
    ["early returns", (count) => repeat(count, (at) => `if (x[i] === ${at}) return; x[i] *= 1.5;`)],
    ["loops", (count) => repeat(count, (at) => `for (let c = 0; c < n; c++) x[c] += ${at};`)],
  ])("%s", (_name, text) => {
    expect(sizeOf(text(1000))).toBeLessThan(11 * sizeOf(text(100)) + 100);
  });
});

describe("kernel() refuses by name", () => {
  const body = () => {};
  test.each([
    [() => kernel({ x: "float[]" }, body), /type of `x` is "float\[\]"/],
    [() => kernel(null, body), /first argument/],
    [() => kernel({}, "x[i] = 1"), /the body/],
    [() => kernel({}, body, { reduce: "sum" }), /`reduce` is "sum"/],
    [() => kernel({}, body, { reduce: { identity: 0 } }), /`reduce.identity` is 0.*\{ identity, combine \}/],
    [() => kernel({}, body, { reduce: { combine: body } }), /an identity in `reduce` is undefined/],
    [() => kernel({}, body, { reduce: { identity: Array(33).fill(0), combine: body } }), /too large.*at most 32/],
    [() => kernel({}, body, { threads: 256 }), /`threads` is 256/],
    [() => kernel({}, body, { thread: [256] }), /an option is "thread"/],
    [() => kernel({}, body, { uses: [body] }), /`uses` must list outer names in a function/],
    [() => kernel({}, body, { real: "f16" }), /`real`/],
    [() => helper(5, () => []), /takes a function first/],
  ])("%s", (make, message) => {
    expect(make).toThrow(expect.objectContaining({ code: "ARGUMENT", message: expect.stringMatching(message) }));
  });
});
