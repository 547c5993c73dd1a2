import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { afterAll, beforeAll, expect, test } from "vitest";

const folder = mkdtempSync(join(tmpdir(), "offload-wasm-"));
const outfile = join(folder, "program.mjs");
const options = { bundle: true, minify: true, keepNames: true, format: "esm", conditions: ["@offload-ts/source"] };
const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));

beforeAll(() => build({ ...options, entryPoints: [pathOf("program.ts")], platform: "node", outfile }));
afterAll(() => rmSync(folder, { recursive: true }));

test.each([
  ["idle", "idle workers let the process end"],
  ["pending", "launches that nobody awaits run to their end"],
  ["exit", "process.exit ends a running launch"],
  ["threads", "worker threads have their own pools, and one can be ended mid-launch"],
  ["garbage", "forgotten allocShared arrays are given back"],
  ["forgotten", "forgotten DeviceArrays are given back"],
  ["reopened", "a closed runtime's memory is given back"],
])("%s: %s", (scenario) => {
  const { status, stdout, stderr } = spawnSync(process.execPath, [outfile, scenario], {
    encoding: "utf8",
    timeout: 60_000,
  });
  expect({ status, stdout, stderr }).toEqual({ status: 0, stdout: "200000000\n", stderr: "" });
});

test("a browser bundle is one file that imports nothing", async () => {
  const entryPoints = [pathOf("../../src/index.ts")];
  const { metafile, outputFiles } = await build({ ...options, entryPoints, write: false, metafile: true });
  expect(Object.values(metafile.outputs).map((output) => output.imports)).toEqual([[]]);
  expect(outputFiles[0].text).not.toContain("worker_threads");
});
