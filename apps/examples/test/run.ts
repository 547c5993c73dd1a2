import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, describe, expect } from "vitest";
import { needs } from "../../../test-support/tools.ts";

const CLI = fileURLToPath(new URL("../../cli/dist/main.js", import.meta.url));

/** The examples' working directory. */
export const folder = mkdtempSync(join(tmpdir(), "offload-examples-"));
afterAll(() => rmSync(folder, { recursive: true }));

export function spawnExample(device: string, name: string, args: (string | number)[]) {
  const program = [fileURLToPath(new URL(`../dist/${name}.js`, import.meta.url)), ...args.map(String)];
  const checker = device.startsWith("offload check")
    ? [CLI, ...device.split(" ").slice(1), "--", process.execPath]
    : [];
  const env = { ...process.env, OFFLOAD_DEVICE: checker.length > 0 ? undefined : device, OFFLOAD_CACHE_DIR: folder };
  return spawnSync(process.execPath, [...checker, ...program], {
    cwd: folder,
    env,
    encoding: "utf8",
    timeout: 100_000,
  });
}

const DEVICES = [
  { device: "cpu:native", tools: ["cc"] },
  { device: "cpu:wasm" },
  { device: "nvptx-sim" },
  { device: "offload check", shown: "nvptx-sim" },
  { device: "offload check --device gcn-sim:gfx90a", shown: "gcn-sim", tools: ["clang-19", "ld.lld-19"] },
];

type Run = (name: string, ...args: (string | number)[]) => string;

/** Defines tests for each device. Their `run` gives an example's output, once it has ended well and warned of nothing. */
export function onEachDevice(define: (run: Run) => void): void {
  for (const { device, shown = device, tools = [] } of DEVICES) {
    describe.runIf(needs(...tools))(device, () => {
      define((name, ...args) => {
        const { status, stdout, stderr } = spawnExample(device, name, args);
        expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
        expect(stdout).toContain(shown);
        return stdout;
      });
    });
  }
}

/** The numbers in the line that holds `label`, after it. */
export function numbersAfter(label: string, output: string): number[] {
  expect(output).toContain(label);
  const [line] = output.slice(output.indexOf(label) + label.length).split("\n");
  return (line!.match(/-?\d+(\.\d+)?/g) ?? []).map(Number);
}
