import { cpSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { runNode } from "./support.ts";

/** Type-checks a project that can reach only this package, as a user's can: each exported type must have a name there. */
async function typeCheck(usage?: string) {
  const project = mkdtempSync(join(tmpdir(), "offload-types-"));
  cpSync(new URL("types", import.meta.url), project, { recursive: true });
  if (usage !== undefined) writeFileSync(join(project, "usage.ts"), usage);
  writeFileSync(join(project, "package.json"), '{ "type": "module" }');
  mkdirSync(join(project, "node_modules"));
  symlinkSync(fileURLToPath(new URL("..", import.meta.url)), join(project, "node_modules/offload-ts"), "junction");
  const tsc = join(dirname(createRequire(import.meta.url).resolve("typescript/package.json")), "bin/tsc");
  const outcome = await runNode([tsc], { cwd: project });
  rmSync(project, { recursive: true });
  return outcome;
}

test("parameters, arguments and results are inferred, and misuse does not compile", async () => {
  expect(await typeCheck()).toEqual({ status: 0, stdout: "", stderr: "" });
});

test("the commonest mistakes get short messages that name what is wrong", async () => {
  const mistakes = {
    "run(loop, 3, { x })": "Property 'y' is missing",
    "run(loop, 3, { x, y: new Float64Array(3) })": `'"Float64Array"' is not assignable to type '"Float32Array"'`,
    'run(loop, 3, { x, y: device.alloc("i32", 3) })': `'"i32"' is not assignable to type '"f32"'`,
    "run(loop, [1, 2, 3, 4], { x, y: x })": "has 4 element(s) but target allows only 3",
    "run(loop, { teams: [3] }, { x, y: x })": "'teams' does not exist in type",
    "run(team, 3, { x })": "'number' is not assignable to parameter of type 'TeamRange'",
  };
  const { stdout } = await typeCheck(`import { createRuntime, kernel } from "offload-ts";
    const loop = kernel({ x: "f32[]", y: "f32[]" }, ({ x, y }, { i }) => { y[i] = x[i]!; });
    const team = kernel({ x: "f32[]" }, ({ x }, { thread }) => { x[thread.x] = 1; }, { threads: [4] });
    const [device, x] = [(await createRuntime()).device(), new Float32Array(3)];
    ${Object.keys(mistakes)
      .map((call) => `device.${call};`)
      .join("\n")}`);
  const messages = stdout.split(/^(?=usage\.ts)/m);
  expect(messages).toEqual(Object.values(mistakes).map((part) => expect.stringContaining(part)));
  expect(Math.max(...messages.map(({ length }) => length))).toBeLessThan(600);
});
