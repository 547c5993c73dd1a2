import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, expect, test, vi } from "vitest";
import * as library from "../src/index.ts";
import { runProgram } from "./support.ts";

const { createRuntime, kernel } = library;

const folder = mkdtempSync(join(tmpdir(), "offload é #"));
afterAll(() => rmSync(folder, { recursive: true }));

function write(path, text) {
  mkdirSync(dirname(join(folder, path)), { recursive: true });
  writeFileSync(join(folder, path), text);
}

const TINY = new URL("../examples/tiny-plugin.js", import.meta.url).href;
const renamed = (name) => `
  import * as tiny from ${JSON.stringify(TINY)};
  export default { ...tiny, manifest: { ...tiny.manifest, name: "${name}" } };
`;

test("a page gets the same exports, and its kernels run once there is a runtime", async () => {
  const web = await import("../src/web.ts");
  expect(Object.keys(web).sort()).toEqual(Object.keys(library).sort());
  expect(() => web.kernel({ x: "f33" }, () => {})).toThrow("the type of `x`");
  const count = web.kernel({}, () => 1, { reduce: "+", name: "count" });
  const runtime = await web.createRuntime({ plugins: ["cpu"] });
  expect([count.name, await runtime.device("cpu:wasm").run(count, 5, {})]).toEqual(["count", 5]);
  await runtime.close();
});

test("the package exports these values, and no others", () => {
  expect(Object.keys(library).sort()).toEqual([
    "OffloadError",
    "createRuntime",
    "helper",
    "kernel",
    "kernelFromImages",
    "loadBundle",
    "struct",
  ]);
});

test("specifiers resolve from the working directory", async () => {
  write("near #1.mjs", renamed("near"));
  write("far.mjs", renamed("far"));
  write("throws.mjs", 'throw new Error("no licence");');
  write("node_modules/bare/package.json", '{ "exports": { "import": "./main.mjs" } }');
  write("node_modules/bare/main.mjs", renamed("bare"));
  const plugins = ["./near #1.mjs", join(folder, "far.mjs"), "bare", TINY, "./throws.mjs"];
  const { stdout } = await runProgram(
    `const { devices, skipped } = await createRuntime();
     console.log(JSON.stringify([devices.map(({ id }) => id), skipped]));`,
    { cwd: folder, env: { OFFLOAD_PLUGINS: plugins.join() } },
  );
  expect(JSON.parse(stdout)).toEqual([
    ["near:0", "far:0", "bare:0", "tiny:0"],
    [{ name: "./throws.mjs", reason: "It could not be imported: no licence" }],
  ]);
});

test("a simulator is loaded when a selector names it, and only then", async () => {
  const plain = await createRuntime();
  expect(plain.devices.filter(({ manifest }) => manifest.simulated)).toEqual([]);
  const simulated = await createRuntime({ device: "nvptx-sim" });
  expect(simulated.device().manifest).toMatchObject({ name: "nvptx-sim", simulated: true });
  await Promise.all([plain.close(), simulated.close()]);
});

test("with no C compiler the CPU is wasm, the list says why, and the trace is whole without close", async () => {
  const trace = join(folder, "trace.json");
  const { stdout } = await runProgram(
    `const runtime = await createRuntime({ plugins: ["cpu"] });
     const x = new Float32Array(2);
     await runtime.device().run(add, 2, { x, by: 3 });
     console.log(JSON.stringify([runtime.device().id, x[1], runtime.skipped]));`,
    { env: { PATH: folder, CC: "", OFFLOAD_TRACE: trace, OFFLOAD_CACHE_DIR: join(folder, "cache") } },
  );
  expect(JSON.parse(stdout)).toEqual([
    "cpu:wasm",
    3,
    [{ name: "cpu:native", reason: expect.stringMatching(/compiler/) }],
  ]);
  expect(JSON.parse(readFileSync(trace, "utf8")).traceEvents).toContainEqual(expect.objectContaining({ name: "add" }));
});

test.each(["native", "wasm"])("a kernel falls back to the first CPU, which may be %s", async (wanted) => {
  const tiny = await import("../examples/tiny-plugin.js");
  const { default: cpu } = await import("@offload-ts/backend-cpu");
  const scan = async (host) => (await cpu.scan(host)).slice(wanted === "wasm" ? -1 : 0);
  const noF64 = { ...tiny, manifest: { ...tiny.manifest, numberTypes: ["f32"] } };
  const runtime = await createRuntime({ plugins: [noF64, { ...cpu, scan }], device: "tiny" });
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  const square = kernel({ x: "f32[]" }, ({ x }, { i }) => (x[i] *= x[i]), { real: "f64", reduce: "+" });
  const double = kernel({ x: "f32[]" }, ({ x }, { i }) => {
    x[i] *= 2;
  });
  const [device, x] = [runtime.device(), Float32Array.of(1, 2, 3)];
  const total = await device.data({ tofrom: [x] }, () => {
    device.run(double, 3, { x });
    const sum = device.run(square, 3, { x });
    device.run(double, 3, { x });
    return sum;
  });
  expect([total, ...x]).toEqual([56, 8, 32, 72]);
  expect(warn.mock.calls).toEqual([[expect.stringContaining(`runs on ${runtime.device("cpu").id}, because tiny:0`)]]);
  warn.mockRestore();
  await runtime.close();
});

test("a selector for a plugin that was not loaded says how to load it", async () => {
  const runtime = await library.createRuntime({ plugins: ["cpu"] });
  expect(() => runtime.device("gcn-sim:gfx90a")).toThrow('a plugin named "gcn-sim", give it in the option device');
  expect(() => runtime.device("cpu:9")).toThrow(/^No device matches "cpu:9".\n/);
});
