import { kernelFromImages, struct } from "@offload-ts/core";
import { describe, expect, test } from "vitest";
import { reflect } from "../src/images/reflect.ts";
import { useVulkan } from "./support/driver.ts";
import { failure, series, withDevice } from "./support/runtime.ts";

const WGSL = `
const WIDTH = 0x8u;
override size: u32;
struct Pair { low: u32, high: u32 }
@group(0) @binding(0) var<storage, read_write> y: array<f32>;
@binding(1) @group(0) var<storage> x: array<f32>;
@group(0) @binding(2) var<uniform> a: f32;
/* @compute fn hidden() { /* nested */ } */
@group(0) @binding(0) var<storage, read_write> words: array<u32>;
@group(0) @binding(1) var<uniform> wide: Pair; // }

fn term(i: u32) -> f32 { let words = a; return words * x[i]; }

@compute @workgroup_size(WIDTH) fn saxpy(@builtin(global_invocation_id) id: vec3u) {
  if (id.x < arrayLength(&y)) { y[id.x] += term(id.x); }
}

@workgroup_size(size, 2) @compute fn echo(@builtin(local_invocation_index) y: u32) {
  words[y] = select(wide.low, wide.high, y % 2u == 1u) + size;
}`;

const TWO_FIELDS = `
struct Line { slope: f32, intercept: f32 }
@group(0) @binding(0) var<storage, read_write> y: array<f32>;
@group(0) @binding(2) var<uniform> a: Line;
@compute @workgroup_size(8) fn saxpy() { y[0] = a.slope * y[0] + a.intercept; }`;

const images = [{ format: "wgsl", data: WGSL }];
const SAXPY = { entry: "saxpy", params: { y: "f32[]", x: "f32[]", a: "f32" }, access: { x: "read" }, images };
const EIGHTS = { teams: [2], threads: [8] };

test("reflection finds each entry's own resources and team size", () => {
  const entries = [...reflect(WGSL)].map(([name, { resources, threads }]) => [
    name,
    resources.map(({ name, binding, kind }) => `${binding} ${name} ${kind}`).sort(),
    threads,
  ]);
  expect(entries).toEqual([
    ["saxpy", ["0 y storage", "1 x read-only-storage", "2 a uniform"], [8, 1, 1]],
    ["echo", ["0 words storage", "1 wide uniform"], ["size", 2, 1]],
  ]);
});

describe.runIf(useVulkan())("WGSL that was written elsewhere", () => {
  const t = withDevice();

  test("runs, with each queued launch's own scalars", async () => {
    const saxpy = kernelFromImages(SAXPY);
    const [x, y] = [series(Float32Array, 11, (at) => at), new Float32Array(11)];
    await t.device.data({ to: [x], tofrom: [y] }, async () => {
      for (const a of [1, 10, 100]) t.device.run(saxpy, EIGHTS, { a, x, y });
    });
    expect(y).toEqual(x.map((value) => 111 * value));
  });

  test("takes structs, unless WGSL lays them out otherwise", async () => {
    const Body = struct({ id: "u32", x: "f32", y: "f32" });
    const [all, by] = [Body.alloc(2), { id: 7, x: 0.5, y: -2 }];
    const launch = (fields: string) => {
      const data = `struct Body { ${fields} }
        @group(0) @binding(0) var<storage, read_write> all: array<Body>;
        @group(0) @binding(1) var<uniform> by: Body;
        @compute @workgroup_size(1) fn put() { all[1] = by; }`;
      const params = { all: Body.array, by: Body };
      const put = kernelFromImages({ entry: "put", params, images: [{ format: "wgsl", data }] });
      return t.device.run(put, { teams: [1], threads: [1] }, { all, by });
    };
    await launch("id: u32, x: f32, y: f32");
    expect(all.get(1)).toEqual(by);
    await expect(launch("id: u32, at: vec2f")).rejects.toMatchObject(failure("IMAGE", "of 12 bytes"));
  });

  test("sees exactly its subarrays, of one buffer too, and refuses overlap", async () => {
    const saxpy = kernelFromImages(SAXPY);
    const all = series(Float32Array, 8, (at) => at);
    await t.device.data({ tofrom: [all] }, () =>
      t.device.run(saxpy, EIGHTS, { a: 2, y: all.subarray(1, 4), x: all.subarray(5) }),
    );
    expect([...all]).toEqual([0, 11, 14, 17, 4, 5, 6, 7]);
    await expect(t.device.run(saxpy, EIGHTS, { a: 1, x: all, y: all })).rejects.toMatchObject({
      message: expect.stringContaining("y and x overlap"),
    });
  });

  test("a second entry takes 64 bits, and its team size from the launch", async () => {
    const echo = kernelFromImages({
      entry: "echo",
      params: { out: "u32[]", wide: "i64" },
      images: kernelFromImages(SAXPY),
    });
    const out = new Uint32Array(6);
    await t.device.run(echo, { teams: [1], threads: [3, 2] }, { out, wide: 5 * 2 ** 32 + 10 });
    expect([...out]).toEqual([13, 8, 13, 8, 13, 8]);
  });

  test.each([
    [{ entry: "hidden" }, EIGHTS, failure("IMAGE", "Its entries: saxpy, echo")],
    [{ params: { y: "f32[]", x: "f32[]" } }, EIGHTS, failure("IMAGE", "params lists 2")],
    [{ params: { y: "f32[]", x: "f32[]", a: "i32" } }, EIGHTS, failure("IMAGE", '"a" as i32')],
    [{ access: { y: "read" } }, EIGHTS, failure("IMAGE", 'writes to "y"')],
    [{ images: [{ format: "wgsl", data: TWO_FIELDS }] }, EIGHTS, failure("IMAGE", '"a" as f32')],
    [{ images: [{ format: "wgsl", data: "fn (" }] }, EIGHTS, failure("IMAGE", ":1:4")],
    [{}, { teams: [1], threads: [16] }, failure("ARGUMENT", "(8, 1, 1)")],
    [{}, { ...EIGHTS, sharedBytes: 4 }, failure("ARGUMENT", "sharedBytes")],
  ])("refuses %j over %j", async (change, range, expected) => {
    const options = { ...SAXPY, ...change };
    const args = { y: new Float32Array(2), x: new Float32Array(2), ...("a" in options.params && { a: 1 }) };
    await expect(t.device.run(kernelFromImages(options), range, args)).rejects.toMatchObject(expected);
  });
});
