import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { build } from "esbuild";
import { loadBundle } from "offload-ts";
import { describe, expect, test } from "vitest";
import { needs } from "../../../test-support/tools.ts";
import { offload, project } from "./offload.ts";

const { folder, path, install, write } = project();
const ELSEWHERE = project();
const IMPORT = 'import { kernel } from "offload-ts";';
const TWICE = 'kernel({ x: "f32[]" }, ({ x }, { i }) => { x[i] *= 2; })';
const NUDGE = 'kernel({ x: "f64[]" }, ({ x }, { i }) => { x[i] += 0.1; })';
const source = write("my kernels.mjs", `${IMPORT} export const twice = ${TWICE}; export const other = 1;`);
const NO_TOOLS = { PATH: "", CC: "", ROCM_PATH: folder };

const compile = (input, ...args) => offload(["compile", input, ...args]);
const exportsOf = (name) => Object.keys(loadBundle(readFileSync(path(name))));

describe.runIf(needs("clang-19", "ld.lld-19"))("a bundle for every target", () => {
  test("runs with no tools on the PATH and no JavaScript parser", async () => {
    const output = path("all é.offload");
    expect(compile(source, "--target", "sm_80,gfx90a", "-t", "wgsl, wasm", "-o", output)).toEqual({
      status: 0,
      stdout: expect.stringMatching(/é\.offload: 1 kernel for sm_80, gfx90a, wgsl, wasm, [\d.]+ kB\n$/),
      stderr: "",
    });
    const app = `
      import { readFileSync } from "node:fs";
      import { createRuntime, loadBundle } from "offload-ts";
      const runtime = await createRuntime({ plugins: ["nvptx-sim", "gcn-sim", "cpu"], policy: "mandatory" });
      const { twice } = loadBundle(readFileSync(process.argv[2]));
      const x = Float32Array.of(1, 2);
      for (const device of ["nvptx-sim", "gcn-sim:gfx90a", "cpu"]) await runtime.device(device).run(twice, 2, { x });
      console.log(x.join());`;
    const outfile = path("shipped.mjs");
    const options = { bundle: true, format: "esm", platform: "node", external: ["koffi", "webgpu"] };
    const acorn = write("no-parser.mjs", 'export function parseExpressionAt() { throw new Error("parsed"); }');
    await build({ ...options, entryPoints: [write("app.mjs", app)], outfile, alias: { acorn } });
    const { stdout, stderr } = spawnSync(process.execPath, [outfile, output], { env: NO_TOOLS, encoding: "utf8" });
    expect({ stdout, stderr }).toEqual({ stdout: "8,16\n", stderr: "" });
  });
});

test("the same source gives the same bytes, wherever it lies", () => {
  const elsewhere = ELSEWHERE.write("my kernels.mjs", readFileSync(source));
  for (const [at, input] of [source, elsewhere].entries())
    compile(input, "-t", "sm_80,wgsl,wasm", "-o", path(`${at}.offload`));
  expect(readFileSync(path("0.offload")).equals(readFileSync(path("1.offload")))).toBe(true);
});

test("--emit prints each variant's code, and needs no clang", () => {
  const { status, stdout, stderr } = offload(["compile", source, "-t", "sm_70,gfx90a,wgsl", "--emit"], NO_TOOLS);
  expect([status, stderr]).toEqual([0, ""]);
  expect(stdout.match(/^\/\/ twice, /gm)).toHaveLength(9);
  expect(stdout).toMatch(/sm_70, distinct, aligned arrays\n\.version.*amdgpu_kernel.*@compute/s);
});

test("--json names what a target cannot run, and is not mixed with what the module does", () => {
  const noise = 'console.log("loading"); setInterval(() => {}, 100);';
  const input = write("mixed.mjs", `${IMPORT} ${noise} export const twice = ${TWICE}; export default ${NUDGE};`);
  const { status, stdout, stderr } = compile(input, "-t", "wgsl,wasm", "-o", path("mixed.offload"), "--json");
  expect(status).toBe(0);
  expect(JSON.parse(stdout)).toEqual({
    output: path("mixed.offload"),
    bytes: readFileSync(path("mixed.offload")).length,
    kernels: ["default", "twice"],
    targets: ["wgsl", "wasm"],
    leftOut: [{ kernel: "default", target: "wgsl", reason: expect.stringContaining("f64") }],
  });
  expect(stderr).toMatch(/^loading\noffload: default has no wgsl/);
});

describe("other kinds of module", () => {
  const typed = `${IMPORT} enum Factor { Two = 2 } export const twice: unknown = ${TWICE};`;

  test.runIf(process.features.require_module)("CommonJS", () => {
    const input = write("k.cjs", `const { kernel } = require("offload-ts"); module.exports = { twice: ${TWICE} };`);
    expect(compile(input, "-t", "wasm", "-o", path("cjs.offload"))).toMatchObject({ status: 0, stderr: "" });
    expect(exportsOf("cjs.offload")).toEqual(["twice"]);
  });

  test("TypeScript, through the project's tsx", () => {
    install("tsx", "node_modules/tsx");
    for (const name of ["k.ts", "k.mts", "k.cts"]) {
      expect(compile(write(name, typed), "-t", "wasm", "-o", path(`${name}.offload`)), name).toMatchObject({
        status: 0,
      });
      expect(exportsOf(`${name}.offload`)).toEqual(["twice"]);
    }
  });

  test("TypeScript without tsx: by Node if it can, or else with advice", () => {
    const input = ELSEWHERE.write("k.mts", `${IMPORT} export const twice: unknown = ${TWICE};`);
    const { status, stderr } = offload(["compile", input, "-t", "wgsl", "--emit"], { NODE_PATH: "" });
    expect([status, /Install tsx/.test(stderr)]).toEqual(process.features.typescript ? [0, false] : [1, true]);
  });
});

describe("a failure leaves the earlier bundle as it was", () => {
  test.each([
    ["a missing file", path("absent.js"), "wasm", 1, /Could not read .*absent\.js/],
    ["no kernel", write("none.mjs", "export const a = 1;"), "wasm", 1, /exports no kernel/],
    ["a module that throws", write("throws.mjs", 'throw new Error("oh");'), "wasm", 1, /be imported \(Error: oh\)/],
    [
      "a bad body",
      write("bad.mjs", `${IMPORT} export default kernel({}, () => { far; });`),
      "wasm",
      1,
      /COMPILE.*`far`/,
    ],
    [
      "a kernel for no target",
      write("wide.mjs", `${IMPORT} export const k = ${NUDGE};`),
      "wgsl",
      1,
      /No target can run k/,
    ],
    ["no clang", source, "wasm,gfx90a", 1, /UNSUPPORTED.*needs clang/],
    ["an unknown target", source, "cuda", 2, /wgsl or wasm, but is "cuda"/],
    ["an old GPU", source, "sm_50", 2, /sm_70 or later/],
    ["an unknown processor", source, "gfx9", 2, /one of .*gfx90a/],
  ])("%s", (_, input, target, status, message) => {
    const output = write("earlier.offload", "earlier");
    const outcome = offload(["compile", input, "-t", target, "-o", output], NO_TOOLS);
    expect(outcome).toEqual({ status, stdout: "", stderr: expect.stringMatching(message) });
    expect(readFileSync(output, "utf8")).toBe("earlier");
    expect(readdirSync(folder).filter((name) => name.endsWith(".tmp"))).toEqual([]);
  });
});

test.each([
  ["its own source", ["-o", source], 1, /also an input/],
  ["a directory", ["-o", folder], 1, /is a directory/],
  ["in a missing directory", ["-o", path("absent/app.offload")], 1, /Could not write .*ENOENT/],
  ["not given", [], 2, /give -o <file>, --emit, or both/],
])("an output that is %s is refused", (_, args, status, message) => {
  expect(compile(source, "-t", "wasm", ...args)).toEqual({
    status,
    stdout: "",
    stderr: expect.stringMatching(message),
  });
  expect(readFileSync(source, "utf8")).toContain(TWICE);
  expect(existsSync(path("absent"))).toBe(false);
});
