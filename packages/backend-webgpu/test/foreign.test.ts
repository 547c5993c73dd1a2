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

const TEXTURE = `
@group(0) @binding(0) var image: texture_2d<f32>;
@compute @workgroup_size(8) fn saxpy() { _ = textureDimensions(image); }`;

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

  describe("with uniform structs, overrides and several groups", () => {
    const data = `
      struct Settings { count: u32, shift: vec3f, turn: mat2x2f }
      struct Points { all: array<vec2f> }
      override gain = 2.0;
      @id(7) override negates: bool;
      override width = 4;
      @group(2) @binding(1) var<storage, read_write> points: Points;
      @group(0) @binding(5) var<uniform> settings: Settings;
      @group(0) @binding(9) var<uniform> unused: vec4f;
      @group(2) @binding(4) var<uniform> bias: vec2f;
      @compute @workgroup_size(width) fn place(@builtin(local_invocation_index) i: u32) {
        if (i >= settings.count) { return; }
        points.all[i] = select(gain, -gain, negates) * (settings.turn * points.all[i]) + settings.shift.yz + bias;
      }`;
    const Vector = struct({ x: "f32", y: "f32" });
    const Settings = struct({ count: "u32", x: "f32", yz: Vector, first: Vector, second: Vector });
    const settings = { count: 1, x: 0, yz: { x: 10, y: 20 }, first: { x: 0, y: 1 }, second: { x: -1, y: 0 } };
    const PARAMS = { settings: Settings, points: Vector.array, negates: "bool", bias: Vector };

    async function place(params, args) {
      const kernel = kernelFromImages({
        entry: "place",
        params: { ...PARAMS, ...params },
        images: [{ format: "wgsl", data }],
      });
      const points = Vector.alloc(2);
      for (const at of [0, 1]) points.set(at, { x: 1, y: 2 });
      const given = { settings, points, negates: false, bias: { x: 100, y: 200 }, ...args };
      await t.device.run(kernel, { teams: [1], threads: [2] }, given);
      expect(points.get(1)).toEqual({ x: 1, y: 2 });
      return points.get(0);
    }

    test("lays a struct out as WGSL does, and sets the constants that are named", async () => {
      expect(await place()).toEqual({ x: 106, y: 222 });
      expect(await place({ gain: "f32", width: "i32" }, { gain: 0.5, width: 2, negates: true })).toEqual({
        x: 111,
        y: 219.5,
      });
    });

    test("takes a uniform's bytes from an array, or from a struct with padding of its own", async () => {
      const bytes = Float32Array.of(0, 0, 0, 0, 0, 10, 20, 0, 0, 1, -1, 0);
      new Uint32Array(bytes.buffer)[0] = 1;
      expect(await place({ settings: "f32[]" }, { settings: bytes })).toEqual({ x: 106, y: 222 });
      const fields = [...bytes.keys()].map((at) => `word${at}`);
      const Padded = struct(Object.fromEntries(fields.map((name, at) => [name, at === 0 ? "u32" : "f32"])));
      const padded = Object.fromEntries(fields.map((name, at) => [name, at === 0 ? 1 : bytes[at]]));
      expect(await place({ settings: Padded }, { settings: padded })).toEqual({ x: 106, y: 222 });
    });

    test.each([
      [{ settings: "f32[]" }, { settings: new Float32Array(8) }, failure("IMAGE", "takes 48 bytes")],
      [{ bias: struct({ x: "f32", y: "i32" }) }, {}, failure("IMAGE", '"bias" as a struct')],
      [{ more: "f32" }, { more: 1 }, failure("IMAGE", "3 buffers (settings, points, bias), but params lists 4")],
      [{ width: "f32" }, { width: 2 }, failure("IMAGE", "override width")],
      [{ width: "i32" }, { width: 8 }, failure("ARGUMENT", "(8, 1, 1)")],
      [{ gain: "f32" }, { gain: NaN }, failure("IMAGE", "refused by WebGPU")],
    ])("refuses the change %#", async (params, args, expected) => {
      await expect(place(params, args)).rejects.toMatchObject(expected);
    });
  });

  test("a parameter for an unused binding keeps the others at their numbers, and may be left out", async () => {
    const images = [{ format: "wgsl", data: `override a = 0; ${TWO_FIELDS.replace(/\ba\b/g, "line")}` }];
    const Line = struct({ slope: "f32", intercept: "f32" });
    const [y, line] = [Float32Array.of(1), { slope: 0, intercept: 3 }];
    const run = (params, args) =>
      t.device.run(kernelFromImages({ entry: "saxpy", params, images }), { teams: [1], threads: [8] }, args);
    await run({ y: "f32[]", spare: "f32", line: Line }, { y, spare: 9, line });
    expect(y[0]).toBe(3);
    await run({ y: "f32[]", a: Line }, { y, a: { slope: 0, intercept: 7 } });
    expect(y[0]).toBe(7);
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
    [{ images: [{ format: "wgsl", data: TEXTURE }] }, EIGHTS, failure("IMAGE", "a texture or a sampler")],
    [{ images: [{ format: "wgsl", data: "fn (" }] }, EIGHTS, failure("IMAGE", ":1:4")],
    [{}, { teams: [1], threads: [16] }, failure("ARGUMENT", "(8, 1, 1)")],
    [{}, { ...EIGHTS, cooperative: true }, failure("UNSUPPORTED", "cooperative launch")],
    [{}, { ...EIGHTS, sharedBytes: 4 }, failure("ARGUMENT", "sharedBytes")],
  ])("refuses %j over %j", async (change, range, expected) => {
    const options = { ...SAXPY, ...change };
    const args = { y: new Float32Array(2), x: new Float32Array(2), ...("a" in options.params && { a: 1 }) };
    await expect(t.device.run(kernelFromImages(options), range, args)).rejects.toMatchObject(expected);
  });
});
