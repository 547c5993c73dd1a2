// Builds and tests every package, and then lists the suites that were skipped, with the reasons.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { root } from "./workspace.mjs";

const folder = mkdtempSync(join(tmpdir(), "offload-test-"));
const list = join(folder, "skips.txt");
writeFileSync(list, "");
const turbo = createRequire(import.meta.url).resolve("turbo");

async function runTurbo(...args) {
  const options = { cwd: root, env: { ...process.env, SKIP_LIST: list }, stdio: "inherit" };
  const [status] = await once(spawn(process.execPath, [turbo, "run", ...args], options), "exit");
  return status === 0;
}

// Conformance takes longest, so it starts first, beside the rest.
const LONGEST = "@offload-ts/conformance";
const testsOf = (filter) => runTurbo("test", "--only", `--filter=${filter}`, "--concurrency=2", "--continue");
const passed =
  (await runTurbo("build", "--output-logs=errors-only")) &&
  (await Promise.all([testsOf(LONGEST), testsOf(`!${LONGEST}`)])).every(Boolean);
const skips = [...new Set(readFileSync(list, "utf8").split("\n"))].filter(Boolean).sort();
rmSync(folder, { recursive: true });
if (skips.length > 0) console.log(["Suites were skipped, and did not count as passed:", ...skips].join("\n  "));
process.exitCode = passed ? 0 : 1;
