import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { transformSync } from "esbuild";
import { afterAll, describe, expect, test } from "vitest";
import { useVulkan } from "../../../packages/backend-webgpu/test/support/driver.ts";
import { mpirun } from "../../../test-support/mpi.ts";
import { needs } from "../../../test-support/tools.ts";

const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "offload-manual-"));
symlinkSync(join(ROOT, "apps/examples/node_modules"), join(folder, "node_modules"), "junction");
afterAll(() => rmSync(folder, { recursive: true }));

/** What the pages take for granted. */
const SETTING = `
  const { createRuntime, helper, kernel, kernelFromImages } = await import("offload-ts");
  const { readFileSync } = await import("node:fs");
  const saxpy = kernel({ a: "f32", x: "f32[]", y: "f32[]" }, ({ a, x, y }, { i }) => { y[i] += a * x[i]; });
  const dot = kernel({ x: "f32[]", y: "f32[]" }, ({ x, y }, { i }) => x[i] * y[i], { reduce: "+" });
  const n = 1024;
  const [x, y] = [new Float32Array(n).fill(1), new Float32Array(n)];
  const runtime = await createRuntime();
  const device = runtime.device();
`;

function examplesOf(path) {
  return [...readFileSync(join(ROOT, path), "utf8").matchAll(/^```ts\n(.*?)^```/gms)].map(([, code]) => code);
}

/** Writes a page's TypeScript as one program, each example in the scope of those before it, which ends by printing. */
function programOf(path, { prints, given = "" }) {
  const examples = examplesOf(path).map((code) =>
    code
      .replace(/^import (\w+) from/gm, "import { default: $1 } from")
      .replace(/^import (\{.*\}) from (".*");/gm, "const $1 = await import($2);"),
  );
  const source = [given, ...examples].reduceRight((inner, code) => `{ ${code}\n${inner} }`, `console.log(${prints});`);
  const file = join(folder, "page.mjs");
  writeFileSync(file, transformSync(SETTING + source, { loader: "ts", format: "esm", target: "node20" }).code);
  return file;
}

function run(path, page) {
  const env = { ...process.env, OFFLOAD_DEVICE: "cpu:wasm", ...page.env };
  const args = [programOf(path, page)];
  const { status, stdout, stderr } = page.launcher
    ? mpirun(page.launcher, 2, args, env)
    : spawnSync(process.execPath, args, { cwd: folder, env, encoding: "utf8", timeout: 60_000 });
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  return stdout.trim().split("\n").at(-1);
}

function buildScale() {
  const source = `
    __device__ unsigned counter;
    extern "C" __global__ void reset() { counter = 7; }
    extern "C" __global__ void scale(float *x, int n) {
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < n) x[i] *= 3;
    }`;
  writeFileSync(join(folder, "scale.cu"), source);
  execFileSync("nvcc", ["-ptx", "scale.cu"], { cwd: folder });
  execFileSync("ptxas", ["-arch=sm_90", "scale.ptx", "-o", "scale.sm_90.cubin"], { cwd: folder });
}

/** Follows the page's own steps. */
function buildBundle() {
  const page = readFileSync(join(ROOT, "docs/bundles.md"), "utf8");
  writeFileSync(join(folder, "kernels.js"), /^```js\n(.*?)^```/ms.exec(page)[1]);
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  const args = /^npx offload (.*)/m.exec(page)[1].split(" ");
  execFileSync(process.execPath, [join(ROOT, "apps/cli/dist/main.js"), ...args], { cwd: folder });
}

function copyPlugin() {
  writeFileSync(join(folder, "my-plugin.js"), readFileSync(join(ROOT, "packages/offload-ts/examples/tiny-plugin.js")));
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
}

function harness(name) {
  return JSON.stringify(new URL(`../../../packages/conformance/dist/harness/${name}.js`, import.meta.url));
}

const ON_SIMULATOR = { OFFLOAD_DEVICE: "nvptx-sim" };
const BY_CHOICE = { OFFLOAD_DEVICE: "" };

const PAGES = {
  "README.md": { prints: "y[999_999]", is: "1999999" },
  "docs/algorithms.md": {
    prints: "order.join(), offsets.join(), count, best.indices.join()",
    is: "1,3,2,0 0,3,3,5 2 0,2",
  },
  "docs/amd-simulator.md": { prints: "device.id, device.memory.mode", is: "gcn-sim:1 managed", env: BY_CHOICE },
  "docs/bundles.md": { prints: "y[1023]", is: "2", needs: "clang-19", prepare: buildBundle },
  "docs/data-and-queues.md": {
    prints: "y[0], y[16], device.stats().mappings, outcomes.map(({ status }) => status).join()",
    is: "202005 202004 0 fulfilled,rejected,fulfilled",
  },
  "docs/debugging.md": {
    prints: "await device.run(reverse, { teams: [1] }, { x }).catch((error) => error.code)",
    is: "RACE",
    env: { ...ON_SIMULATOR, OFFLOAD_CHECK: "race" },
  },
  "docs/graphs.md": { prints: "(await ys.read())[0].toFixed(5)", is: "0.03125" },
  "docs/images.md": { prints: "x[1023], count[0]", is: "3 7", env: ON_SIMULATOR, needs: "nvcc", prepare: buildScale },
  "docs/ir.md": {
    given: `const { Builder, isReal, rewrite } = await import(${JSON.stringify(new URL("../../../packages/compiler/dist/ir/index.js", import.meta.url))});
      const b = new Builder();
      b.op("mul", b.temp("f32"), 2);`,
    prints: "addToDouble({ body: b.list }).body[0].op",
    is: "add",
  },
  "docs/language.md": { prints: "Math.round(await device.run(total, 100, { x }))", is: "981" },
  "docs/math.md": { prints: "pi.toFixed(2)", is: "3.14" },
  "docs/runtime.md": { prints: "runtime.devices.includes(device)", is: "true" },
  "docs/several-devices.md": {
    given: "y.fill(2);",
    prints: "total, await second.run(dot, n, { x, y: target })",
    is: "4096 1024",
    env: ON_SIMULATOR,
    needs: "mpirun.mpich",
    launcher: "mpirun.mpich",
  },
  "docs/shapes-and-structs.md": { prints: "c.data[3], pixels[255], bodies.get(0).at.y", is: "77 255 2" },
  "docs/simulators.md": {
    prints: "device.manifest.architecture, device.memory.mode",
    is: "sm_80 discrete",
    env: BY_CHOICE,
  },
  "docs/testing.md": {
    given: `
      const [{ i32s }, { Trial }] = [await import(${harness("data")}), await import(${harness("trial")})];
      let added;
      const test = (_name, run) => (added = run);`,
    prints: 'passed > 0, failed, await added(new Trial(runtime, runtime.device())).then(() => "agrees")',
    is: "true 0 agrees",
  },
  "docs/tuning.md": {
    given: `
      const n = 8;
      const [a, b, c] = [2, 3, 0].map((value) => new Float32Array(n * n).fill(value));
      const product = kernel({ a: "f32[]", b: "f32[]", c: "f32[]", n: "i32" }, ({ a, b, c, n }, { i, j }) => {
        for (let k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
      });`,
    prints: "c[63]",
    is: "48",
  },
  "docs/unified-memory.md": { prints: "y[0]", is: "3" },
  "docs/wasm.md": { prints: "device.stats().launches, device.stats().bytesToDevice", is: "100 8192" },
  "docs/webgpu.md": {
    prints: "device.id, x[1023]",
    is: "webgpu:0 3",
    env: { OFFLOAD_DEVICE: "webgpu" },
    runs: useVulkan(),
  },
  "packages/algorithms/README.md": { prints: "keys.join(), indices.join()", is: "1,2,3 2,1" },
  "packages/backend-gcn/README.md": { prints: "devices.length + skipped.length > 0", is: "true", env: BY_CHOICE },
  "packages/conformance/README.md": {
    prints: 'results.some((each) => each.status === "passed"), results.some((each) => each.status === "failed")',
    is: "true false",
    env: BY_CHOICE,
    prepare: copyPlugin,
  },
  "packages/core/README.md": { prints: "x.join()", is: "2,4,6" },
  "packages/mpi/README.md": { prints: "total", is: "1", needs: "mpirun.mpich", launcher: "mpirun.mpich" },
  "packages/offload-ts/README.md": { prints: "y.join()", is: "2,4,6" },
};

for (const [path, page] of Object.entries(PAGES)) {
  describe.runIf(page.runs ?? (page.needs === undefined || needs(page.needs)))(path, () => {
    test("its examples run", () => {
      page.prepare?.();
      expect(run(path, page)).toBe(page.is);
    });
  });
}

test("every page with TypeScript in it is run", () => {
  const inside = (parent) => readdirSync(join(ROOT, parent)).map((name) => `${parent}/${name}`);
  const pages = [".", "docs", ...inside("packages"), ...inside("apps")]
    .flatMap(inside)
    .map((path) => path.replace(/^\.\//, ""))
    .filter((path) => path.endsWith(".md") && examplesOf(path).length > 0);
  expect(pages.sort()).toEqual(Object.keys(PAGES).sort());
});
