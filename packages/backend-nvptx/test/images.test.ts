import { matchEntry } from "@offload-ts/core/internal";
import { describe, expect, it } from "vitest";
import { needs } from "../../../test-support/tools.ts";
import { readCubin } from "../src/images/cubin.ts";
import { imageFit } from "../src/images/fit.ts";
import { readPtx } from "../src/images/ptx.ts";
import { compiled, structorPtx, tools } from "./device/sources.ts";

describe("imageFit", () => {
  it.each([
    ["ptx", "sm_70", 90, true],
    ["ptx", "sm_100", 90, false],
    ["ptx", "sm_90a", 90, true],
    ["ptx", "sm_90a", 100, false],
    ["ptx", "sm_100f", 103, true],
    ["ptx", "sm_100f", 120, false],
    ["cubin", "sm_80", 86, true],
    ["cubin", "sm_86", 80, false],
    ["cubin", "sm_80", 90, false],
    ["ptx", "gfx90a", 90, false],
  ])("%s for %s on sm_%d runs: %s", (format, target, capability, runs) => {
    expect(imageFit({ format, target, data: "" }, capability) !== undefined).toBe(runs);
  });

  it("prefers a cubin, then a later target, then a more specific one", () => {
    const order = ["ptx sm_70", "ptx sm_86", "ptx sm_86a", "cubin sm_80", "cubin sm_86"].map((text) => text.split(" "));
    const fits = order.map(([format, target]) => imageFit({ format, target, data: "" }, 86));
    expect(fits).toEqual([...new Set(fits)].sort((a, b) => a - b));
  });
});

describe("PTX declarations", () => {
  const contents = readPtx(`
    // .entry commented(.param .u32 a)
    .file 1 "a//b.entry quoted("
    .global .attribute(.managed) .align 4 .u32 managed;
    .visible .entry k(.param .u8 a, .param .u64 .ptr .global .align 16 b, /* , */ .param .f32 c,
                      .param .align 8 .b8 d[8]) { ld.global .u32 %r1, [managed]; }
    .entry bare { ret; }`);
  const entry = (...types) => ({
    name: "k",
    params: types.map((type) => ({ name: "p", array: type.endsWith("[]"), type: type.replace("[]", "") })),
  });

  it("finds entries, their layouts and variables, and nothing in comments or strings", () => {
    expect([...contents.entries.keys(), ...contents.variables]).toEqual(["k", "bare", "managed"]);
    expect(matchEntry(contents, entry("bool", "f32[]", "f32", "f64")).map(({ offset }) => offset)).toEqual([
      0, 8, 16, 24,
    ]);
  });

  it.each([
    [["bool", "f32[]", "f32"], /takes 4 parameters/],
    [["bool", "f32[]", "i32", "f64"], /Parameter 3 .* a real of 32 bits/],
    [["bool", "f64", "f32", "f64"], /Parameter 2 .* a pointer/],
  ])("refuses params of %j", (types, message) => {
    expect(() => matchEntry(contents, entry(...types))).toThrow(message);
  });
});

describe.runIf(needs("nvcc", "ptxas"))("cubins", () => {
  const layouts = ({ entries }) =>
    Object.fromEntries(
      [...entries].map(([name, params]) => [name, params.map(({ offset, bytes }) => [offset, bytes])]),
    );

  it.each(["sm_75", "sm_90", "sm_120"])("for %s declare what their PTX does", (architecture) => {
    const ptx = tools("ptx", "sm_75");
    const cubin = readCubin(compiled("ptxas", [`-arch=${architecture}`], "tools.ptx", ptx));
    expect(layouts(cubin)).toEqual(layouts(readPtx(new TextDecoder().decode(ptx))));
    expect(layouts(cubin).scale.flat()).toEqual([0, 1, 8, 8, 16, 8, 24, 4]);
    expect(cubin.variables.toSorted()).toEqual(["bias", "calls"]);
  });

  it("are refused when cut short", () => {
    const cubin = compiled("ptxas", ["-arch=sm_90"], "structors.ptx", structorPtx([[1, 101]], [[2, 101]]));
    expect(readCubin(cubin).variables).toContain("__init_array_object_f1_abc_101");
    for (let length = 0; length < cubin.length; length += 97) {
      expect(() => readCubin(cubin.subarray(0, length))).toThrow(/cut short/);
    }
  });
});
