import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { transformSync } from "esbuild";
import { afterAll, describe, expect, test } from "vitest";
import { needs } from "../../../test-support/tools.ts";
import { ENTRY, runNode } from "./support.ts";

const folder = mkdtempSync(join(tmpdir(), "offload-manual-"));
afterAll(() => rmSync(folder, { recursive: true }));

/** What the pages take for granted. */
const SETTING = `
  const { createRuntime, kernel, kernelFromImages } = await import(${JSON.stringify(ENTRY)});
  const { readFileSync } = await import("node:fs");
  const saxpy = kernel({ a: "f32", x: "f32[]", y: "f32[]" }, ({ a, x, y }, { i }) => { y[i] += a * x[i]; });
  const [x, y] = [new Float32Array(1024).fill(1), new Float32Array(1024)];
  const device = (await createRuntime()).device();
`;

/** Runs a page's TypeScript, each example in the scope of those before it, and then prints `result`. */
async function runPage(path, result, env) {
  const page = readFileSync(new URL(`../../../${path}`, import.meta.url), "utf8");
  const examples = [...page.matchAll(/^```ts\n(.*?)^```/gms)].map(([, code]) => code.replace(/^import .*$/gm, ""));
  const source = examples.reduceRight((inner, code) => `{ ${code}\n${inner} }`, `console.log(${result});`);
  const { code } = transformSync(SETTING + source, { loader: "ts", format: "esm", target: "node20" });
  const { status, stdout, stderr } = await runNode(["--input-type=module", "--eval", code], { cwd: folder, env });
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  return stdout.split("\n").at(-1);
}

test.each([
  ["packages/offload-ts/README.md", "y.join()", "2,4,6"],
  ["docs/runtime.md", "runtime.devices.includes(device)", "true"],
  ["docs/data-and-queues.md", "y[0], y[16], device.stats().mappings", "200005 200004 0"],
  ["docs/unified-memory.md", "y[0]", "3"],
])("the examples of %s run", async (path, result, expected) => {
  expect(await runPage(path, result, { OFFLOAD_DEVICE: "cpu:wasm" })).toBe(expected);
});

describe.runIf(needs("nvcc"))("with nvcc", () => {
  test("the examples of docs/images.md run", async () => {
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
    expect(await runPage("docs/images.md", "x[1023], count[0]", { OFFLOAD_DEVICE: "nvptx-sim" })).toBe("3 7");
  });
});
