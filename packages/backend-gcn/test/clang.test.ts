import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { kernel } from "@offload-ts/compiler";
import { afterAll, afterEach, describe, expect, test, vi } from "vitest";
import { needs } from "../../../test-support/tools.ts";
import { isRunning } from "../../backend-cpu/test/native/processes.ts";
import { TIME_LIMIT } from "../src/clang.ts";
import { machine, TOOLS } from "./support/machine.ts";

const ROCM_PATH = fs.mkdtempSync(join(tmpdir(), "offload café $x; "));
const [TMPDIR, LOG, OFFLOAD_CACHE_DIR] = ["tmp", "log", "cache"].map((name) => join(ROCM_PATH, name));
afterAll(() => fs.rmSync(ROCM_PATH, { recursive: true }));

// For a kernel, this compiler first does what BEFORE says.
for (const folder of [TMPDIR, join(ROCM_PATH, "llvm/bin")]) fs.mkdirSync(folder, { recursive: true });
const SCRIPT = '#!/bin/sh\ncase "$*" in *-mcpu*) eval "$BEFORE";; esac\nexec clang-19 "$@"\n';
fs.writeFileSync(join(ROCM_PATH, "llvm/bin/clang"), SCRIPT, { mode: 0o755 });
const logged = () => fs.readFileSync(LOG, "utf8").split("\n").slice(0, -1);

async function open(BEFORE: string) {
  fs.writeFileSync(LOG, "");
  for (const [name, value] of Object.entries({ ROCM_PATH, TMPDIR, LOG, OFFLOAD_CACHE_DIR, BEFORE }))
    vi.stubEnv(name, value);
  return (await machine()).device;
}

const timesOf = (factor) => kernel({}, (_, { i }) => i * factor, { reduce: "+", uses: () => [factor] });

describe.runIf(needs(...TOOLS))("clang", () => {
  const usualLimit = { ...TIME_LIMIT };
  afterEach(() => {
    Object.assign(TIME_LIMIT, usualLimit);
    vi.unstubAllEnvs();
    expect(fs.readdirSync(TMPDIR)).toEqual([]);
  });

  test("runs once for many callers who each make the same new kernel", async () => {
    const device = await open('echo built >> "$LOG"');
    const sums = await Promise.all(Array.from({ length: 16 }, () => device.queue().run(timesOf(2), 10, {})));
    expect([new Set(sums), logged()]).toEqual([new Set([90]), ["built"]]);
  });

  test("is stopped, with all that it started, if it hangs", async () => {
    const device = await open('sleep 100 & printf "%s\\n" $$ $! >> "$LOG"; wait');
    Object.assign(TIME_LIMIT, { milliseconds: 1000, millisecondsPerLine: 0 });
    await expect(device.run(timesOf(3), 10, {})).rejects.toThrow(/stopped after 1 s/);
    expect(logged().map(Number).map(isRunning)).toEqual([false, false]);
  });
});
