import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { runConformance } from "@offload-ts/conformance";
import { createRuntime, loadBundle } from "offload-ts";
import { compact, scan, sort, topK } from "offload-ts/algorithms";
import { expect, test } from "vitest";
import { CHECKS } from "../../cli/test/bundles/checks.js";
import plugin from "../src/js-backend.ts";
import { folder } from "./run.ts";

const path = (relative: string): string => fileURLToPath(new URL(relative, import.meta.url));
const PLUGIN = path("../dist/js-backend.js");

function offload(plugins: string, ...args: string[]) {
  const env = { ...process.env, OFFLOAD_PLUGINS: plugins };
  return spawnSync(process.execPath, [path("../../cli/dist/main.js"), ...args], { cwd: folder, env, encoding: "utf8" });
}

test("the backend has under 300 lines, and imports only entry points that api/ reports", () => {
  const source = readFileSync(path("../src/js-backend.ts"), "utf8");
  expect(source.split("\n").length).toBeLessThan(300);
  const imported = new Set([...source.matchAll(/ from "@offload-ts\/(.*)";/g)].map(([, name]) => name));
  expect([...imported]).toEqual(["backend-kit", "compiler/backend", "core/plugin"]);
});

test("it passes the conformance cases that apply to it", async () => {
  const runtime = await createRuntime({ plugins: [plugin], device: "js" });
  const { passed, results } = await runConformance(runtime, runtime.device());
  await runtime.close();
  expect(results.filter(({ status }) => status === "failed")).toEqual([]);
  expect(passed).toBeGreaterThan(200);
}, 300_000);

test("the algorithms run on it", async () => {
  const runtime = await createRuntime({ plugins: [plugin], device: "js" });
  const device = runtime.device();
  const x = Int32Array.of(3, -1, 2, 5);
  await sort(device, x);
  await scan(device, x, x);
  expect(await compact(device, x, x, (total) => total > 0)).toBe(3);
  expect(await topK(device, x, 3)).toEqual({ values: Int32Array.of(9, 9, 4), indices: Uint32Array.of(2, 3, 1) });
  await runtime.close();
});

test("offload compile builds its target, offload inspect shows it, and the bundle runs", async () => {
  const kernels = path("../../cli/test/bundles/kernels.js");
  const compiled = offload(`cpu,${PLUGIN}`, "compile", kernels, "--target", "js,wasm", "-o", "app.offload", "--emit");
  expect([compiled.status, compiled.stdout]).toEqual([0, expect.stringContaining("function* item")]);

  const report = JSON.parse(offload(PLUGIN, "inspect", "app.offload", "--json").stdout);
  expect(report.kernels[0].variants[0].images).toMatchObject([{ format: "js", maxThreads: 2 }, { format: "wasm" }]);
  expect(report.kernels[0].devices).toEqual([{ id: "js:0", architecture: "js", takes: "js", fallback: null }]);
  expect(offload("cpu", "inspect", "app.offload").stdout).toMatch(/ js, [\d.]+ \w+\n.*cpu:wasm.*runs the wasm/s);

  const runtime = await createRuntime({ plugins: [{ ...plugin, compile: undefined }], device: "js" });
  const bundle = loadBundle(readFileSync(join(folder, "app.offload")));
  for (const check of Object.values(CHECKS)) await check(runtime.device(), bundle);
  await runtime.close();
});

test("an unknown target's error says what each named plugin has, or why it has nothing", () => {
  const tiny = path("../../../packages/offload-ts/examples/tiny-plugin.js");
  const { status, stderr } = offload(`${PLUGIN},${tiny},./absent.js`, "compile", "k.js", "-t", "jvm", "--emit");
  expect([status, stderr]).toEqual([
    2,
    expect.stringMatching(/"jvm".* has js\..*exports no tools.*could not be imported/),
  ]);
});
