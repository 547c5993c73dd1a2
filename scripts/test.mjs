// Builds and tests every package, and then lists the suites that were skipped, with the reasons.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { root } from "./workspace.mjs";

const folder = mkdtempSync(join(tmpdir(), "offload-test-"));
const list = join(folder, "skips.txt");
writeFileSync(list, "");
const turbo = createRequire(import.meta.url).resolve("turbo");
const { status } = spawnSync(process.execPath, [turbo, "run", "test", "--concurrency=2", "--continue"], {
  cwd: root,
  env: { ...process.env, SKIP_LIST: list },
  stdio: "inherit",
});
const skips = [...new Set(readFileSync(list, "utf8").split("\n"))].filter(Boolean).sort();
rmSync(folder, { recursive: true });
if (skips.length > 0) console.log(["Suites were skipped, and did not count as passed:", ...skips].join("\n  "));
process.exitCode = status ?? 1;
