import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRuntime, kernelFromImages } from "offload-ts";
import { describe, expect, onTestFinished, test } from "vitest";
import { useVulkan } from "../../../packages/backend-webgpu/test/support/driver.ts";
import { needs } from "../../../test-support/tools.ts";
import { offload, project } from "./offload.ts";
import { VERSION_1 } from "./support/stored.ts";

const { folder, path, write } = project();

const PTX = `// Multiplies by three.
.version 7.8
.target sm_90
.address_size 64
.global .u32 counter;
.visible .entry triple(.param .u64 x, .param .f32 unused) .maxntid 64, 2, 1
{
  .reg .u64 %a;
  .reg .f32 %v;
  .shared .align 4 .b8 tile[512];
  ld.param.u64 %a, [x];
  ld.f32 %v, [%a]; // the first element
  mul.f32 %v, %v, 0f40400000;
  st.f32 [%a], %v;
  ret;
}
`;
const WGSL = `// Multiplies by three.
@group(0) @binding(0) var<storage, read_write> x: array<f32>;
@group(0) @binding(1) var<uniform> factor: f32;
@compute @workgroup_size(1) fn triple() { x[0] *= factor; }
`;

function inspect(file, plugins = "nvptx-sim") {
  const { status, stdout, stderr } = offload(["inspect", file, "--json"], { OFFLOAD_PLUGINS: plugins });
  expect([status, stderr]).toEqual([0, ""]);
  return JSON.parse(stdout);
}

const takers = ({ devices }) => devices.flatMap(({ architecture, takes }) => (takes ? architecture.split(":")[0] : []));

describe("a bundle", () => {
  const file = write("app é.offload", VERSION_1);

  test("as JSON", () => {
    const { kind, kernels } = inspect(file, "nvptx-sim,gcn-sim,cpu");
    expect([kind, ...kernels.map(({ name }) => name)]).toEqual([
      "bundle",
      "cubes",
      "nudge",
      "reverse",
      "shift",
      "survey",
    ]);
    const reverse = kernels[2];
    expect(reverse).toMatchObject({ params: ["x: i16[]"], threads: [8, 1, 1] });
    expect(reverse.variants[0].images).toMatchObject([
      { format: "ptx", target: "sm_80", maxThreads: 8, teamMemoryBytes: 32 },
      { format: "hsaco", target: "gfx90a", maxThreads: 8, registers: expect.any(Number) },
      { format: "wgsl", maxThreads: 8 },
      { format: "wasm", bytes: expect.any(Number) },
    ]);
    expect(takers(reverse).sort()).toEqual(["gfx90a", "sm_87", "sm_90", "wasm"]);
  });

  test("as text", () => {
    const { stdout } = offload(["inspect", file], { OFFLOAD_PLUGINS: "gcn-sim,cpu" });
    expect(stdout).toMatch(/^A bundle of 5 kernels\n/);
    expect(stdout).toContain(
      "shift(a: f32, by: i32, x: f32[], y: f32[])\n  For distinct, aligned arrays, with checks\n",
    );
    expect(stdout).toMatch(/\(gfx906.*\): hands it to cpu:wasm\n.*\(gfx90a.*\): runs the hsaco for gfx90a/);
  });
});

test("PTX", () => {
  const report = inspect(write("k.ptx", PTX));
  const entries = [{ name: "triple", params: ["i64", "f32"], maxThreads: 128, teamMemoryBytes: 512 }];
  expect(report.images).toEqual([
    { format: "ptx", target: "sm_90", bytes: PTX.length, entries, variables: ["counter"] },
  ]);
  expect(takers(report)).toEqual(["sm_90"]);
});

describe.runIf(needs("ptxas"))("a cubin", () => {
  test("has the registers that ptxas reports", () => {
    write("k.ptx", PTX);
    const said = execFileSync("sh", ["-c", "ptxas -v -arch=sm_90 k.ptx -o k.cubin 2>&1"], { cwd: folder });
    const registers = Number(/Used (\d+) registers/.exec(said)[1]);
    expect(inspect(path("k.cubin")).images).toMatchObject([
      { format: "cubin", target: "sm_90", entries: [{ name: "triple", params: ["b64", "b32"], registers }] },
    ]);
  });
});

describe.runIf(needs("clang-19", "ld.lld-19", "clang-offload-bundler-19"))("AMD code objects", () => {
  test("alone and in a clang offload bundle", () => {
    write("k.cl", "kernel void pick(global float *x, int n) { volatile local float t[64]; t[n] = x[1]; x[0] = t[3]; }");
    const targets = ["gfx90a", "gfx1100"];
    for (const target of targets) {
      const args = ["--target=amdgcn-amd-amdhsa", `-mcpu=${target}`, "-nogpulib", "-O2", "k.cl", "-o", target];
      execFileSync("clang-19", args, { cwd: folder });
    }
    const ids = ["host-x86_64-unknown-linux-gnu", ...targets.map((target) => `hipv4-amdgcn-amd-amdhsa--${target}`)];
    const inputs = [write("host", ""), ...targets].map((input) => `-input=${input}`);
    execFileSync("clang-offload-bundler-19", ["-type=bc", `-targets=${ids}`, ...inputs, "-output=both"], {
      cwd: folder,
    });

    const entries = [{ name: "pick", params: ["float*", "int"], teamMemoryBytes: 256 }];
    expect(inspect(path("gfx90a")).images).toMatchObject([{ format: "hsaco", target: "gfx90a", entries }]);
    const both = inspect(path("both"), "gcn-sim");
    expect(both.images).toMatchObject(targets.map((target) => ({ target, entries })));
    expect(takers(both)).toEqual(targets);
  });
});

for (const { format, text, selector, runs = true } of [
  { format: "ptx", text: PTX, selector: "nvptx-sim" },
  { format: "wgsl", text: WGSL, selector: "webgpu", runs: useVulkan() },
]) {
  describe.runIf(runs)(`${format} with a byte-order mark, CRLF and a final NUL`, () => {
    const file = write(`saved by hand é.${format}`, `\ufeff${text.replaceAll("\n", "\r\n")}\0`);

    test("is inspected", () => {
      expect(inspect(file).images).toMatchObject([{ format, entries: [{ name: "triple" }] }]);
    });

    test("runs, as bytes and as text", async () => {
      const runtime = await createRuntime({ plugins: [selector] });
      onTestFinished(() => runtime.close());
      const x = Float32Array.of(1);
      for (const data of [readFileSync(file), readFileSync(file, "utf8")]) {
        const images = [format === "ptx" ? data : { format, data }];
        const triple = kernelFromImages({ entry: "triple", params: { x: "f32[]", factor: "f32" }, images });
        await runtime.device(selector).run(triple, { teams: [1], threads: [1] }, { x, factor: 3 });
      }
      expect(x[0]).toBe(9);
    });
  });
}

test.each([
  ["missing", path("absent"), /ARGUMENT: Could not read .*absent/],
  ["empty", write("empty", ""), /IMAGE: .*empty is empty/],
  ["source code", write("k.cu", "__global__ void k() {}"), /IMAGE: .*k\.cu is not a bundle from offload compile, PTX/],
  ["malformed WGSL", write("k.wgsl", "const a = a; @compute @workgroup_size(a) fn f() {}"), /IMAGE: .*malformed/],
  ["half a fat binary", write("k.fatbin", Buffer.from("50ed55ba01001000", "hex")), /IMAGE: .*cut short/],
  ["half a bundle", write("half", VERSION_1.subarray(0, 100_000)), /IMAGE: .*half is cut short/],
  ["a newer bundle", write("newer", Uint8Array.from(VERSION_1).with(12, 7)), /IMAGE: .*newer has format version 7/],
])("a file that is %s fails with one line", (_, file, message) => {
  const { status, stdout, stderr } = offload(["inspect", file]);
  expect({ status, stdout, lines: stderr.trimEnd().split("\n") }).toEqual({
    status: 1,
    stdout: "",
    lines: [expect.stringMatching(message)],
  });
});
