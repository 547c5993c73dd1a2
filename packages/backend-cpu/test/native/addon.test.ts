import { execFile } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { WORKER } from "@offload-ts/codegen/c";
import { afterAll, describe, expect, test } from "vitest";
import { needs, needsFiles } from "../../../../test-support/tools.ts";
import { addonSource } from "../../src/native/addon-source.ts";

const NODE_API = join(realpathSync(process.execPath), "../../include/node/node_api.h");
const FLAGS = ["-std=gnu11", "-D_GNU_SOURCE", "-DTRANSFER_REALLOCATES=1", "-Wall", "-Wextra", "-Werror"];
const run = (program, ...args) =>
  promisify(execFile)(program, args, { cwd: fileURLToPath(new URL("../..", import.meta.url)) });

const folder = mkdtempSync(join(tmpdir(), "offload-addon-"));
afterAll(() => rmSync(folder, { recursive: true }));

test("the pool declares a kernel's argument as the code generator does", () => {
  expect(addonSource()).toContain(WORKER);
});

describe.runIf(needs("cc"))("the addon's C", () => {
  test("ThreadSanitizer finds no race in the pool", async () => {
    const program = join(folder, "pool-stress");
    await run("cc", ...FLAGS, "-O1", "-g", "-fsanitize=thread", "c/pool.c", "test/c/pool-stress.c", "-o", program);
    // ThreadSanitizer needs a layout of memory that kernels with much randomisation do not give.
    const unrandomised = process.platform === "linux" ? ["setarch", "-R"] : [];
    const allowed = await run(...unrandomised, "true").then(Boolean, () => false);
    const outcome = await run(...(allowed ? unrandomised : []), program, "1", "600");
    expect(outcome).toEqual({ stdout: "passed\n", stderr: "" });
  });

  test.runIf(needsFiles(NODE_API))("has no warning, and its declarations agree with Node's own header", async () => {
    const units = ["addon", "backing-store", "spawn"].map((name) => `c/${name}.c`);
    expect((await run("cc", ...FLAGS, "-fsyntax-only", "-include", NODE_API, ...units)).stderr).toBe("");
  });
});
