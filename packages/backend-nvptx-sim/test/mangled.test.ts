import { readFileSync } from "node:fs";
import { kernelFromImages } from "@offload-ts/core";
import { describe, expect, it, vi } from "vitest";
import { Context } from "../src/driver/context.ts";
import { PtxError } from "../src/ptx/syntax.ts";
import { Module } from "../src/runtime/module.ts";
import { Program } from "../src/runtime/program.ts";
import { createSystem } from "../src/simulator.ts";
import { generator } from "./support/random.ts";
import { GROUPS, ptxFor } from "./support/run-forms.ts";
import { failure, HEADER, moduleOf, runPtx, simulate } from "./support/simulate.ts";

const BUGS = readFileSync(new URL("kernels/bugs.ptx", import.meta.url), "utf8");
const ROUNDS = Number(process.env.MUTATIONS ?? 1500);

/** Undefined if all of the text is accepted. What is accepted must translate to JavaScript that compiles. */
function refusal(text) {
  let program: Program;
  try {
    program = new Program(text);
  } catch (error) {
    if (!(error instanceof PtxError)) throw new Error(`A crash on:\n${text}`, { cause: error });
    expect(Number(/^line (\d+): /.exec(error.message)[1])).toBeLessThanOrEqual(text.split("\n").length);
    return error.message;
  }
  const module = new Module(program, new Context(createSystem({ check: "all" }), 0, new Map()));
  for (const fn of program.functions.keys()) expect(module.translated(fn)).toBeTypeOf("function");
  return [...program.unsupported.values()][0]?.message;
}

function mutate(text, next) {
  const tokens = text.replace(/\/\/.*/g, "").match(/\s+|\.?[\w$%]+|./g);
  const pick = () => next() % tokens.length;
  for (let edits = 1 + (next() % 2); edits > 0; edits--) {
    const at = pick();
    const alike = tokens.filter((token) => token[0] === tokens[at][0]);
    const replacements = [
      " ",
      tokens[pick()],
      alike[next() % alike.length],
      tokens[at] + tokens[pick()],
      String.fromCharCode(1 + (next() % 300)),
      ["99999999999999999999", "-1", "0d7FF8000000000000", "{", "_", "constructor", ".__proto__"][next() % 7],
    ];
    tokens[at] = replacements[next() % replacements.length];
  }
  return tokens.join("");
}

it("refuses a mutation with its line, or else translates it", () => {
  const next = generator(5);
  const groups = [...GROUPS.values()];
  let refused = 0;
  for (let round = 0; round < ROUNDS; round++) {
    const forms = groups[next() % groups.length];
    const original =
      round % 5 === 0
        ? BUGS
        : ptxFor(
            [0, 1, 2, 3, 4, 5].map(() => forms[next() % forms.length]),
            32,
          );
    if (refusal(mutate(original, next)) !== undefined) refused++;
  }
  expect(refused).toBeGreaterThan(ROUNDS / 2);
  expect(refused).toBeLessThan(ROUNDS);
});

it("gives IMAGE with a line for text that is cut anywhere in a kernel", async () => {
  const { device } = await simulate();
  const next = generator(6);
  const kernels = [...BUGS.matchAll(/^\.visible \.entry[\s\S]*?^\}/gm)];
  for (let round = 0; round < 150; round++) {
    const { 0: text, index } = kernels[next() % kernels.length];
    const data = BUGS.slice(0, index + 1 + (next() % (text.length - 1)));
    const kernel = kernelFromImages({ entry: "leak", params: { data: "i32[]", n: "i32" }, images: [data] });
    const error = await failure(device.run(kernel, { teams: [1], threads: [1] }, { data: new Int32Array(2), n: 0 }));
    expect(error).toMatchObject({
      code: "IMAGE",
      message: expect.stringContaining(`line ${data.split("\n").length}:`),
    });
  }
});

it.each([
  ["wgmma.fence.sync.aligned;", '"wgmma": the simulator runs no such tensor-core'],
  ["tex.1d.v4.f32.s32 {%r1, %r2, %r3, %r4}, [out, {%r1}];", '"tex": the simulator runs no such texture'],
  ["barrier.cluster.arrive;", '"barrier.cluster.arrive": the simulator runs no cluster'],
  ["frobnicate.b32 %r1;", 'does not know the instruction "frobnicate"'],
  ["add.quickly.u32 %r1, %r1, 1;", 'does not know ".quickly"'],
  ["add.u32 %r1, %rd1, 1;", '"%rd1" is a .b64 register'],
  ["add.u32 %r1, %r9, 1;", '"%r9" is no register'],
  ["div.f32 %r1, %r1, %r1;", "needs one of .rn"],
  ["bra NOWHERE;", '"NOWHERE" is not declared'],
  ["ld.param.u64 %rd1, [array+8];", 'reaches outside "array"'],
])("refuses %s before it runs", async (statement, words) => {
  const { device } = await simulate();
  const error = await failure(runPtx(device, moduleOf(statement)));
  expect(error).toMatchObject({ code: "IMAGE", message: expect.stringContaining(words) });
  expect(error.message).toContain("PTX line 8:");
});

it.each([
  ["deep braces", moduleOf("{".repeat(1e6)), "nest at most"],
  ["a deep expression", moduleOf(`mov.u32 %r1, ${"(-".repeat(1e6)};`), "nest at most"],
  ["a division by zero", moduleOf("mov.u32 %r1, 1 / (2 - 2);"), "divided by zero"],
  ["a sum of a real and an integer", moduleOf("mov.f32 %r1, 1.0 + 1;"), "wrong types"],
  ["a huge variable", moduleOf("", ".global .b64 big[2147483648][2147483648];"), "larger than"],
  ["a huge frame", moduleOf(".local .b8 big[999999999];"), "bytes of local memory"],
  ["too much shared memory", moduleOf(".shared .b8 big[50000]; mov.u32 %r1, big;"), "at most 49152 bytes"],
  ["an endless number", moduleOf(`mov.u32 %r1, ${"7".repeat(1e6)};`), "cannot read"],
  ["an endless comment", `${HEADER}/*${"*".repeat(1e6)}`, "never ends"],
  ["a missing function", moduleOf("call absent;", ".extern .func absent();"), "is not defined"],
])("refuses %s", (_, text, words) => {
  expect(refusal(text)).toContain(words);
});

it("takes a billion declared registers, since only those that are used count", () => {
  expect(refusal(moduleOf(".reg .b32 %many<1000000000>; mov.u32 %many999999999, 1;"))).toBeUndefined();
});

describe("text of the PTX", () => {
  it("never reaches the JavaScript", async () => {
    const names = `.file 1 "MARK*/\`);globalThis.MARK=1;//"
      .global .u32 MARK_variable = 4; .shared .u32 MARK_shared;
      .func (.param .b32 MARK_result) MARK_function(.param .b32 MARK_param) {
        .reg .b32 constructor, __proto__, t, lib; .loc 1 1 1
        ld.param.b32 constructor, [MARK_param]; ld.global.u32 __proto__, [MARK_variable]; st.shared.u32 [MARK_shared], 0;
        add.u32 t, constructor, __proto__; mov.u32 lib, t; st.param.b32 [MARK_result], lib; }`;
    const body = `.reg .b32 $MARK; .pragma "MARK"; // MARK
      bra MARK_label; MARK_label: call ($MARK), MARK_function, (3); st.u32 [out], $MARK;`;
    const { device } = await simulate({ check: "all" });
    const sources = [];
    const construct = (target, args) => sources.push(args.join()) && new target(...args);
    vi.stubGlobal("Function", new Proxy(Function, { construct }));
    expect(await runPtx(device, moduleOf(body, names)).finally(vi.unstubAllGlobals)).toEqual([7]);
    expect(sources.filter((source) => source.includes("t.grid"))).toHaveLength(2);
    expect(sources.join()).not.toMatch(/MARK|constructor|__proto__/);
  });
});
