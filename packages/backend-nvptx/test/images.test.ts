import { describe, expect, it } from "vitest";
import { needs } from "../../../test-support/tools.ts";
import { checkAddresses, matchEntry } from "../../backend-kit/src/gpu/entries.ts";
import { readCubin } from "../src/images/cubin.ts";
import { readPtx } from "../src/images/ptx.ts";
import { imageFit } from "../src/images/target.ts";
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
    ["cubin", "sm_87", 87, true],
    ["cubin", "sm_87", 89, false],
    ["cubin", "sm_72", 75, false],
    ["ptx", "sm_87", 89, true],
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

function declared(name: string, types: readonly string[]) {
  const params = types.map((type) => ({ name: "p", array: type.endsWith("[]"), type: type.replace("[]", "") }));
  return { name, params, access: [] };
}

/** Those of `TYPES` that fit an entry's parameter, when the others are declared as in `right`. */
function fitting(contents, name: string, right: readonly string[], position: number): string {
  return TYPES.filter((type) => {
    try {
      return matchEntry(contents, declared(name, right.with(position, type)));
    } catch (error) {
      expect(error.code).toBe("IMAGE");
      return false;
    }
  }).join(" ");
}

const TYPES = ["f32[]", "i32[]", "u8[]", "f32", "i32", "f64", "i64", "u64"];

describe("PTX declarations", () => {
  const contents = readPtx(`
    // .entry commented(.param .u32 a)
    .file 1 "a//b.entry quoted("
    .global .attribute(.managed) .align 4 .u32 managed;
    .visible .entry k(.param .u8 a, .param .u64 .ptr .global .align 16 b, /* , */ .param .f32 c,
                      .param .align 8 .b8 d[8]) { ld.global .u32 %r1, [managed]; }
    .entry bare { ret; }`);
  const entry = (...types) => declared("k", types);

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

describe("a PTX parameter of the right size", () => {
  const STRUCT = ".align 8 .b8 p[8]";

  it.each([
    [STRUCT, "", "f64 i64 u64"],
    [STRUCT, "ld.param.u32 %r1, [p]; ld.param.u32 %r2, [p+4];", "u64"],
    [STRUCT, "ld.param.v2.f32 {%f1, %f2}, [p];", ""],
    [STRUCT, "ld.param.f64 %fd1, [p];", "f64"],
    [STRUCT, "ld.param.u64 %rd1, [p]; st.global.u64 [%rd2], %rd1;", "i64 u64"],
    [STRUCT, "ld.param.u64 %rd1, [p]; cvta.to.global.u64 %rd2, %rd1;", "f32[] i32[] u8[] u64"],
    [".u64 p", "", "f32[] i32[] u8[] i64 u64"],
    [".u64 p", "ld.param.u64 %rd1, [p]; st.global.u32 [%rd1+4], 0;", "f32[] i32[] u8[] u64"],
    [".u64 p", "ld.param.u64 a, [p]; add.u64 a, a, b; st.global.u32 [a], 0;", "f32[] i32[] u8[] i64 u64"],
    [".u64 .ptr .shared .align 4 p", "", ""],
    [".texref p", "", ""],
    [".b32 p", "", "f32 i32"],
    [".b32 p", "ld.param.f32 %f1, [p];", "f32"],
  ])("%s, under `%s`, takes: %s", (declaration, body, types) => {
    expect(fitting(readPtx(`.entry k(.param ${declaration}) { ${body} }`), "k", ["u64"], 0)).toBe(types);
  });

  it("is an address or null, where a u64 stands for a pointer", () => {
    const entry = declared("k", ["u64"]);
    const actual = matchEntry(readPtx(".entry k(.param .u64 .ptr p) { }"), entry);
    for (const address of [0n, 0x7f00_0000_0000n]) checkAddresses(actual, { entry, args: [address] });
    expect(() => checkAddresses(actual, { entry, args: [1000n] })).toThrow(/1000 is no address/);
  });
});

describe.runIf(needs("nvcc", "ptxas"))("cubins", () => {
  it("give what C++ symbols, state spaces and offsets tell of types", () => {
    const source = `struct Pair { int a, b; };
      __global__ void k(const float *x, int *y, const float *z, size_t n, float a, int2 v, Pair p, Pair *q) {}
      extern "C" __global__ void c(float *x, int n, Pair p) {}`;
    const cubin = readCubin(compiled("nvcc", ["-arch=sm_100", "-cubin"], "types.cu", source));
    const symbol = [...cubin.entries.keys()].find((name) => name !== "c");
    const right = ["f32[]", "i32[]", "f32[]", "u64", "f32", "u64", "u64", "i32[]"];
    expect(right.map((_, at) => fitting(cubin, symbol, right, at))).toEqual([
      ...["f32[] u8[] u64", "i32[] u8[] u64", "f32[] u8[] u64", "i64 u64", "f32"],
      ...["u64", "f64 i64 u64", "f32[] i32[] u8[] u64"],
    ]);
    expect([0, 2].map((at) => fitting(cubin, "c", ["f32[]", "i32", "u64"], at))).toEqual([
      "f32[] i32[] u8[] u64",
      "f64 i64 u64",
    ]);
  });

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
