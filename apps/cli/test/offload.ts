import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll } from "vitest";

export const MAIN = fileURLToPath(new URL("../dist/main.js", import.meta.url));

/** Runs the built command in the tests' folder, with none of the caller's own `OFFLOAD_` variables. */
export function offload(args: string[], variables: Record<string, string> = {}, main = MAIN) {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("OFFLOAD_"));
  const { status, stdout, stderr } = spawnSync(process.execPath, [main, ...args], {
    cwd: fileURLToPath(new URL(".", import.meta.url)),
    env: { ...Object.fromEntries(inherited), ...variables },
    encoding: "utf8",
    timeout: 100_000,
  });
  return { status, stdout, stderr };
}

/** A user's project that has offload-ts installed, at a path with spaces and an accent. */
export function project() {
  const folder = mkdtempSync(join(tmpdir(), "offload café "));
  afterAll(() => rmSync(folder, { recursive: true }));
  mkdirSync(join(folder, "node_modules"));
  const path = (name: string) => join(folder, name);
  const install = (name: string, from: string) =>
    symlinkSync(fileURLToPath(new URL(`../../../${from}`, import.meta.url)), path(`node_modules/${name}`), "junction");
  install("offload-ts", "packages/offload-ts");
  function write(name: string, content: string | Uint8Array) {
    writeFileSync(path(name), content);
    return path(name);
  }
  return { folder, path, install, write };
}
