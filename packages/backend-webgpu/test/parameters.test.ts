import { describe, expect, test } from "vitest";
import { checkLength, matchParams } from "../src/images/parameters.ts";
import { reflect } from "../src/images/reflect.ts";

const TYPES = `
  struct Two { a: f32, b: f32 }
  struct Padded { n: u32, pad: vec3u }
  struct Late { @size(8) pad: u32, n: u32 }
  struct Pair { low: u32, high: u32 }
  struct Body { at: vec3<f32>, id: u32, }
  struct List { count: atomic<u32>, items: array<u32> }
  alias Real = f32;
  alias Reals = array<Real, COUNT>;
  const COUNT = 4;`;

/** The code of the error, if any, for an entry whose one binding is `v`. */
function verdict(space: string, type: string, code: string, declared: string, access = "readwrite", length = 48) {
  const text = `${TYPES} @group(0) @binding(0) var<${space}> v: ${type};
    @compute @workgroup_size(1) fn k() { ${code}; }`;
  const params = [{ name: "v", array: declared.endsWith("[]"), type: declared.replace("[]", "") }];
  const entry = { name: "k", params, access: [access] };
  try {
    const [binding] = matchParams(entry, reflect(text).get("k")).bindings;
    checkLength({ entry, args: [{ length }] }, binding);
    return "fits";
  } catch (error) {
    return error.code ?? error;
  }
}

describe("WGSL bindings", () => {
  test.each([
    ["Two", "_ = v.a + v.b", "f32", "IMAGE"],
    ["Two", "let w = v; _ = w.a * w.b", "f32", "IMAGE"],
    ["Two", "let w = v", "f32", "IMAGE"],
    ["Two", "_ = v.a + v.b", "f64", "IMAGE"],
    ["Two", "_ = v.a + v.b", "u64", "IMAGE"],
    ["Padded", "_ = v.n", "u32", "fits"],
    ["Padded", "let w = v; _ = w.n", "bool", "fits"],
    ["Padded", "_ = v.n", "f32", "IMAGE"],
    ["Late", "_ = v.n", "u64", "IMAGE"],
    ["Pair", "_ = v.low + v.high", "i64", "fits"],
    ["Pair", "_ = v.low + v.high", "u32", "IMAGE"],
    ["vec2u", "_ = v", "f64", "fits"],
    ["vec4f", "_ = v.x + v[0]", "f32", "fits"],
    ["vec4f", "_ = v.xy", "f32", "IMAGE"],
    ["vec4<f32>", "_ = v", "f32", "IMAGE"],
    ["vec4f", "_ = v.r", "i32", "IMAGE"],
    ["mat2x2f", "_ = v[1][0]", "f32", "IMAGE"],
    ["vec2h", "_ = v", "u32", "fits"],
    ["f16", "_ = v", "f32", "IMAGE"],
    ["Real", "_ = v", "f32", "fits"],
    ["Real", "_ = v", "i32", "IMAGE"],
    ["u32", "_ = v", "i64", "IMAGE"],
  ])("a uniform %s under `%s`, declared as %s: %s", (type, code, declared, expected) => {
    expect(verdict("uniform", type, code, declared)).toBe(expected);
  });

  test.each([
    ["array<vec4f>", "f32[]", "fits"],
    ["array<vec4f>", "i32[]", "IMAGE"],
    ["array<vec4f>", "f64[]", "IMAGE"],
    ["array<vec2<u32>>", "f32[]", "IMAGE"],
    ["array<vec2<u32>>", "f64[]", "fits"],
    ["array<mat2x2f>", "u32[]", "IMAGE"],
    ["array<Two>", "u32[]", "IMAGE"],
    ["array<Two>", "u8[]", "fits"],
    ["array<Body>", "f32[]", "fits"],
    ["array<Body>", "u32[]", "fits"],
    ["Reals", "i32[]", "IMAGE"],
    ["List", "u32[]", "fits"],
    ["array<u32>", "i16[]", "fits"],
    ["array<atomic<u32>>", "f32[]", "fits"],
    ["array<f16>", "u16[]", "fits"],
    ["array<f16>", "f16[]", "fits"],
    ["array<f16>", "bf16[]", "IMAGE"],
    ["array<vec2<u32>>", "u64[]", "fits"],
    ["array<f16>", "f32[]", "IMAGE"],
    ["array<f32>", "u8[]", "IMAGE"],
  ])("storage of %s, declared as %s: %s", (type, declared, expected) => {
    expect(verdict("storage, read_write", type, "_ = &v", declared)).toBe(expected);
  });

  test.each([
    ["v.items[v.items[0]] = 1u", "IMAGE"],
    ["v.items[0] >>= 1u", "IMAGE"],
    ["v.items[0]++", "IMAGE"],
    ["atomicAdd(&v.count, 1u)", "IMAGE"],
    ["_ = atomicLoad(&v.count) + arrayLength(&v.items)", "fits"],
    ["_ = v.items[0] == 1u || v.items[1] >= 2u || v.items[2] <= 3u", "fits"],
    ["var v = 1; v = 2", "fits"],
  ])("`%s` with access read: %s", (code, expected) => {
    expect(verdict("storage, read_write", "List", code, "u32[]", "read")).toBe(expected);
  });

  test("triples that lack the padding of vec3f are refused", () => {
    const of = (length: number) => verdict("storage", "array<vec3f>", "_ = v[0]", "f32[]", "read", length);
    expect([of(15), of(20)]).toEqual(["IMAGE", "fits"]);
  });
});
