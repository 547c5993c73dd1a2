import { cpSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { runNode } from "./support.ts";

test("parameters, arguments and results are inferred, and misuse does not compile", async () => {
  // A project that can reach only this package, as a user's can: each exported type must have a name there.
  const project = mkdtempSync(join(tmpdir(), "offload-types-"));
  cpSync(new URL("types", import.meta.url), project, { recursive: true });
  writeFileSync(join(project, "package.json"), '{ "type": "module" }');
  mkdirSync(join(project, "node_modules"));
  symlinkSync(fileURLToPath(new URL("..", import.meta.url)), join(project, "node_modules/offload-ts"), "junction");
  const tsc = join(dirname(createRequire(import.meta.url).resolve("typescript/package.json")), "bin/tsc");
  const outcome = await runNode([tsc], { cwd: project });
  rmSync(project, { recursive: true });
  expect(outcome).toEqual({ status: 0, stdout: "", stderr: "" });
});
