import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { kernelFromImages, struct } from "@offload-ts/core";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { needs } from "../../../test-support/tools.ts";
import { readCodeObject } from "../src/images/code-object.ts";
import { readKernels } from "../src/images/metadata.ts";
import { parseTargetId, targetFit } from "../src/images/target.ts";
import { compile, inFolder, machine, run, TOOLS } from "./support/machine.ts";

test.each([
  ["gfx90a", "gfx90a:sramecc+:xnack-", true],
  ["gfx90a:xnack-", "gfx90a:sramecc+:xnack-", true],
  ["gfx90a:xnack+", "gfx90a:sramecc+:xnack-", false],
  ["gfx90a:sramecc-", "gfx90a:sramecc+:xnack-", false],
  ["gfx908", "gfx90a", false],
  ["gfx9-generic", "gfx906:xnack-", true],
  ["gfx9-generic", "gfx90a", false],
  ["gfx10-3-generic", "gfx1036", true],
  ["gfx11-generic", "gfx1030", false],
])("code for %s on %s: %s", (code, device, runs) => {
  expect(targetFit(parseTargetId(code), parseTargetId(device)) !== undefined).toBe(runs);
});

const HIP =
  "#define __global__ __attribute__((global))\n#define __device__ __attribute__((device))\n#define __shared__ __attribute__((shared))\n";
const ENTRY = '__attribute__((amdgpu_kernel, visibility("protected"))) void';
const marker = (value: number, target: string, flags = []) =>
  compile("k.cl", `kernel void mark(global int *out) { *out = ${value}; }`, target, ["-O2", ...flags]);
const ONE = { teams: [1], threads: [1] };

async function marked(device, images) {
  const out = new Int32Array(1);
  await device.run(kernelFromImages({ entry: "mark", params: { out: "i32[]" }, images }), ONE, { out });
  return out[0];
}

function bundle(images: Record<string, Uint8Array>): Uint8Array {
  return inFolder((cwd) => {
    const targets = Object.keys(images);
    for (const [at, target] of targets.entries()) writeFileSync(join(cwd, `${at}`), images[target]);
    const names = ["host-x86_64-unknown-linux-gnu", ...targets.map((target) => `hipv4-amdgcn-amd-amdhsa--${target}`)];
    const inputs = ["/dev/null", ...targets.keys()].map((name) => `--input=${name}`);
    run("clang-offload-bundler-19", ["--type=o", `--targets=${names}`, ...inputs, "--output=out"], { cwd });
    return new Uint8Array(readFileSync(join(cwd, "out")));
  });
}

describe.runIf(needs(...TOOLS, "clang-offload-bundler-19"))("images from clang", () => {
  test("the most specific one runs", async () => {
    const { device } = await machine([{ devices: [{ target: "gfx906:xnack+" }] }]);
    const generic = marker(1, "gfx9-generic", ["-mcode-object-version=6", "-mllvm", "--amdhsa-code-object-version=6"]);
    const [any, exact, wrong] = [marker(2, "gfx906"), marker(3, "gfx906:xnack+"), marker(4, "gfx906:xnack-")];
    expect(await marked(device, [wrong, generic])).toBe(1);
    expect(await marked(device, [generic, any, wrong])).toBe(2);
    expect(await marked(device, [any, exact, generic])).toBe(3);
    expect(await marked(device, [bundle({ gfx1030: marker(5, "gfx1030"), gfx906: any })])).toBe(2);
  });

  test("a pointer to halves takes f16 or its bits, and one to longs takes BigInts", async () => {
    const { device } = await machine([{ devices: [{ target: "gfx906" }] }]);
    const source = "kernel void k(global half *h, global long *y) { y[0] = (long)*(global ushort *)h << 40; }";
    const images = [compile("k.cl", source, "gfx906", ["-O2"])];
    const [h, y] = [Uint16Array.of(0x3c00), new BigInt64Array(1)];
    const launch = (type) =>
      device.run(kernelFromImages({ entry: "k", params: { h: type, y: "i64[]" }, images }), ONE, { h, y });
    for (const type of ["f16[]", "u16[]"]) await launch(type);
    expect(y[0]).toBe(0x3c00n << 40n);
    await expect(launch("bf16[]")).rejects.toMatchObject({ code: "IMAGE", message: /a pointer to f16/ });
  });

  test("structs are passed in arrays and by value", async () => {
    const { device } = await machine([{ devices: [{ target: "gfx906" }] }]);
    const source = `typedef struct { uchar a; double b; short c; } Mixed;
      kernel void k(global Mixed *all, Mixed by) { all[1].a = by.a; all[1].b += by.b; all[1].c = by.c; }`;
    const Mixed = struct({ a: "u8", b: "f64", c: "i16" });
    const images = [compile("k.cl", source, "gfx906", ["-O2"])];
    const [all, by] = [Mixed.alloc(2), { a: 200, b: 0.1, c: -300 }];
    await device.run(kernelFromImages({ entry: "k", params: { all: Mixed.array, by: Mixed }, images }), ONE, {
      all,
      by,
    });
    expect(all.get(1)).toEqual(by);
  });

  test("parameters that only have the right size are refused", async () => {
    const { device } = await machine([{ devices: [{ target: "gfx906" }] }]);
    const source = `typedef struct { int a, b; } Pair;
      kernel void k(global float *restrict y, long n, float2 v, Pair p) { y[n] = v.x + p.b; }
      kernel void fine(global float *restrict y, long n, int2 v, Pair p) { y[n] = v.y + p.b; }`;
    const images = [compile("k.cl", source, "gfx906", ["-O2"])];
    const y = new Float32Array(2);
    const launch = async (change, values = {}, options = {}) => {
      const params = { y: "f32[]", n: "i64", v: "u64", p: "u64", ...change };
      const kernel = kernelFromImages({ entry: "fine", params, images, ...options });
      await device.run(kernel, ONE, { y, n: 1, v: 3n << 32n, p: 4n << 32n, ...values });
    };
    await launch({});
    expect(y[1]).toBe(7);
    for (const [attempt, message] of [
      [() => launch({ y: "i32[]" }, { y: new Int32Array(2) }), "a pointer to f32"],
      [() => launch({ y: "i64" }, { y: 0 }), "a pointer to f32"],
      [() => launch({ y: "u64" }, { y: 2 }), "2 is no address"],
      [() => launch({ n: "f32[]" }, { n: y }), "an integer of 64 bits"],
      [() => launch({ p: "f32[]" }, { p: y }), "no pointer"],
      [() => launch({ v: "f64" }, { v: 0 }), "i32 and i32"],
      [() => launch({}, {}, { entry: "k" }), "f32 and f32"],
      [() => launch({}, {}, { access: { y: "read" } }), 'writes to "y"'],
    ]) {
      await expect(attempt()).rejects.toMatchObject({ code: "IMAGE", message: expect.stringContaining(message) });
    }
  });

  test("a mismatch names both target IDs", async () => {
    const { device } = await machine([{ devices: [{ target: "gfx942:sramecc+:xnack-" }] }]);
    const error = await marked(device, [marker(1, "gfx942:xnack+")]).catch((thrown) => thrown);
    expect(error.code).toBe("IMAGE");
    expect(error.message).toContain("gfx942:xnack+");
    expect(error.message).toContain("gfx942:sramecc+:xnack-");
  });

  test.each([
    [4, "-O2"],
    [5, "-O2"],
    [6, "-O2"],
    [5, "-O0"],
  ])("version %d at %s gets its geometry and every kind of argument", async (version, level) => {
    const source = `${HIP}extern "C" __global__ void k(bool on, double *out, float f, long big, int n, double d) {
      extern __shared__ int room[];
      room[__builtin_amdgcn_workitem_id_x()] = n;
      if (__builtin_amdgcn_workitem_id_x() || __builtin_amdgcn_workitem_id_y() || __builtin_amdgcn_workgroup_id_x()) return;
      double all[] = {(double)on, f, (double)big, (double)room[0], d, (double)__builtin_amdgcn_workgroup_size_y(), (double)__builtin_amdgcn_grid_size_x()};
      for (int at = 0; at < 7; at++) out[at] = all[at];
    }`;
    const images = [
      compile("k.hip", source, "gfx90a", [
        level,
        `-mcode-object-version=${version}`,
        "-Xclang",
        `-mcode-object-version=${version}`,
      ]),
    ];
    const k = kernelFromImages({
      entry: "k",
      params: { on: "bool", out: "f64[]", f: "f32", big: "i64", n: "i32", d: "f64" },
      images,
    });
    const out = new Float64Array(7);
    await (await machine()).device.run(
      k,
      { teams: [3], threads: [4, 2], sharedBytes: 16 },
      { on: true, out, f: 0.5, big: -(2n ** 40n), n: -3, d: 0.1 },
    );
    expect([readCodeObject(images[0]).version, ...out]).toEqual([version, 1, 0.5, -(2 ** 40), -3, 0.1, 2, 12]);
  });

  test("a local pointer lies after the kernel's own team memory", async () => {
    const source =
      "kernel void k(global int *out, local int *room) { volatile local int own[3]; own[2] = 1; room[0] = 20; room[3] = 300; *out = own[2] + room[*out] + room[3]; }";
    const k = kernelFromImages({
      entry: "k",
      params: { out: "i32[]" },
      images: [compile("k.cl", source, "gfx90a", ["-O2"])],
    });
    const [{ device }, out] = [await machine(), new Int32Array(1)];
    await device.run(k, { ...ONE, sharedBytes: 16 }, { out });
    expect(out[0]).toBe(321);
    await expect(device.run(k, { ...ONE, sharedBytes: 65536 }, { out })).rejects.toThrow(/65536 bytes/);
  });

  test("each of several local pointers takes its size, and is aligned", async () => {
    const source = `kernel void k(volatile local char *a, global int *out, volatile local long *b, volatile local int *c) {
      a[2] = 1; b[1] = 20; c[0] = 300; out[0] = a[2] + b[1] + c[0]; out[1] = (int)b; out[2] = (int)c; }`;
    const images = [compile("k.cl", source, "gfx90a", ["-O2", "-w"])];
    const [{ device }, out] = [await machine(), new Int32Array(3)];
    const launch = (params, c = 4) =>
      device.run(kernelFromImages({ entry: "k", params, images }), ONE, { a: 3, out, b: 16, c });
    const params = { a: "u32", out: "i32[]", b: "u32", c: "u32" };
    await launch(params);
    expect([...out]).toEqual([321, 8, 24]);
    await expect(launch(params, 65536)).rejects.toMatchObject({
      code: "ARGUMENT",
      message: expect.stringMatching(/65560 bytes/),
    });
    await expect(launch({ ...params, c: "f32" })).rejects.toThrow(
      /Parameter 4 .* is a local pointer, which takes its size/,
    );
    await expect(launch({ out: "i32[]" })).rejects.toThrow(/takes 4 parameters/);
  });

  test("narrow scalars, vectors and structs go by value, and a pointer may be null", async () => {
    const source = `#pragma OPENCL EXTENSION cl_khr_fp16 : enable
      typedef struct { char tag; long big; } Record;
      kernel void k(char a, uchar b, short c, ushort d, half e, float3 v, Record r, global int *x, global Record *y, global float *out) {
        float all[] = {a, b, c, d, e, v.z, r.tag, r.big, x == 0, y == 0};
        for (int at = 0; at < 10; at++) out[at] = all[at];
      }`;
    const images = [compile("k.cl", source, "gfx90a", ["-O2"])];
    const [Record, Float3] = [struct({ tag: "i8", big: "i64" }), struct({ x: "f32", y: "f32", z: "f32", w: "f32" })];
    const [{ device }, out] = [await machine(), new Float32Array(10)];
    const launch = async (change = {}, values = {}) => {
      const params = {
        a: "i8",
        b: "u8",
        c: "i16",
        d: "u16",
        e: "f16",
        v: Float3,
        r: Record,
        x: "i32[]",
        y: Record.array,
        out: "f32[]",
      };
      const args = {
        a: -128,
        b: 255,
        c: -3,
        d: 65535,
        e: 0.1,
        v: { x: 1, y: 2, z: 3, w: 0 },
        r: { tag: -1, big: 1n << 40n },
      };
      const k = kernelFromImages({ entry: "k", params: { ...params, ...change }, images });
      await device.run(k, ONE, { ...args, x: null, y: null, out, ...values });
      return [...out];
    };
    expect(await launch()).toEqual([-128, 255, -3, 65535, 0.0999755859375, 3, -1, 2 ** 40, 1, 1]);
    expect((await launch({}, { x: new Int32Array(1), y: Record.alloc(1) })).slice(8)).toEqual([0, 0]);
    await expect(launch({}, { a: 128 })).rejects.toThrow(/from -128 to 127/);
    await expect(launch({ c: "i8" })).rejects.toThrow(/an integer of 16 bits, but params declares "c" as i8/);
    await expect(launch({ e: "i16" }, { e: 1 })).rejects.toThrow(/a real of 16 bits/);
    await expect(launch({ e: "bf16" })).rejects.toThrow(/a real of 16 bits/);
  });

  test("constructors, relocated globals and destructors", async () => {
    const source = `__attribute__((visibility("protected"))) int counter = 5, *where = &counter;
      __attribute__((constructor)) static void start(void) { *where *= 7; }
      __attribute__((destructor)) static void end(void) { counter = 0; }
      ${ENTRY} bump(void) { ++*where; }`;
    const bump = kernelFromImages({ entry: "bump", params: {}, images: [compile("k.c", source, "gfx90a", ["-O1"])] });
    const [{ device, runtime, named }, back] = [await machine(), new Int32Array(1)];
    await device.run(bump, ONE, {});
    await device.copy(back, await device.global(bump, "counter", "i32"));
    expect(back[0]).toBe(36);
    await expect(device.global(bump, "count", "i32")).rejects.toThrow(/no variable "count".*counter/);
    await runtime.close();
    expect(named("hsa_executable_get_symbol_by_name").at(-1)[2]).toBe("amdgcn.device.fini.kd");
  });

  test("a hidden argument that we cannot supply is IMAGE", async () => {
    const source = `${ENTRY} mark(int *out) { *out = ((const __attribute__((address_space(4))) long *)__builtin_amdgcn_implicitarg_ptr())[11]; }`;
    await expect(marked((await machine()).device, [compile("k.c", source, "gfx90a", ["-O2"])])).rejects.toMatchObject({
      code: "IMAGE",
      message: expect.stringMatching(/hidden_multigrid_sync_arg, for a barrier/),
    });
  });

  test("a wrong entry or parameter list is IMAGE", async () => {
    const [{ device }, images] = [await machine(), [marker(1, "gfx90a")]];
    const launch = (entry, params, args) => device.run(kernelFromImages({ entry, params, images }), ONE, args);
    await expect(launch("marc", {}, {})).rejects.toThrow(/no entry "marc". Its entries: mark/);
    await expect(launch("mark", { out: "f32" }, { out: 1 })).rejects.toThrow(/Parameter 1 /);
  });

  test.each([
    ["a trap", "__builtin_trap();", /HSA_STATUS_ERROR_EXCEPTION/],
    ["a wild store", "out[1 << 28] = 1;", /HSA_STATUS_ERROR_MEMORY_FAULT/],
  ])("%s rejects the launch and what is behind it", async (_name, body, status) => {
    const images = [compile("k.cl", `kernel void mark(global int *out) { *out = 9; ${body} }`, "gfx90a", ["-O2"])];
    const [{ device }, out] = [await machine(), Int32Array.of(1)];
    const launches = [0, 1].map(() =>
      device.run(kernelFromImages({ entry: "mark", params: { out: "i32[]" }, images }), ONE, { out }),
    );
    for (const launch of launches)
      await expect(launch).rejects.toMatchObject({ code: "DEVICE_LOST", message: expect.stringMatching(status) });
    expect(out[0]).toBe(1);
  });

  test("a mangled code object or bundle is read, or is IMAGE", () => {
    const object = marker(1, "gfx90a");
    const originals = [object, bundle({ gfx90a: object })];
    const edit = fc.tuple(
      fc.oneof(fc.nat(200), fc.nat()),
      fc.constantFrom([0], [0xff], [0x80], [0xdd], [1], [0xff, 0xff, 0xff, 0x7f], new Array(8).fill(0xff)),
    );
    let refused = 0;
    const property = fc.property(
      fc.nat(1),
      fc.array(edit, { maxLength: 6 }),
      fc.option(fc.nat(), { freq: 2, nil: undefined }),
      (which, edits, cut) => {
        const whole = originals[which].slice();
        for (const [at, bytes] of edits) whole.set(bytes, at % (whole.length - 8));
        try {
          const kernel = kernelFromImages({
            entry: "mark",
            params: {},
            images: [whole.subarray(0, cut && cut % whole.length)],
          });
          for (const { data } of kernel[Symbol.for("offload-ts.kernel")].imageSet.images)
            readKernels(readCodeObject(data).metadata);
        } catch (error) {
          expect(error).toMatchObject({ code: "IMAGE" });
          refused++;
        }
      },
    );
    fc.assert(property, { seed: 6, numRuns: 5000 });
    expect(refused).toBeGreaterThan(2000);
  });
});
