import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { kernel } from "@offload-ts/compiler";
import { createRuntime } from "@offload-ts/core";
import { afterAll, afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { needs } from "../../../../test-support/tools.ts";
import cpu from "../../src/index.ts";
import { TIME_LIMIT } from "../../src/native/toolchain.ts";
import { isRunning } from "./processes.ts";

const folder = fs.mkdtempSync(join(tmpdir(), "offload café $x; "));
const [CC, TMPDIR, LOG] = ["cc", "tmp", "log"].map((name) => join(folder, name));
afterAll(() => fs.rmSync(folder, { recursive: true }));

// For a kernel, which is linked with -lm, this compiler first does what BEFORE says.
fs.writeFileSync(CC, '#!/bin/sh\ncase "$*" in *-lm*) eval "$BEFORE";; esac\nexec cc "$@"\n', { mode: 0o755 });
fs.mkdirSync(TMPDIR);
const HANG = 'sleep 100 & printf "%s\\n" $$ $! >> "$LOG"; wait';
const logged = () => fs.readFileSync(LOG, "utf8").split("\n").slice(0, -1);

let runtime: Awaited<ReturnType<typeof createRuntime>>;
const started = vi.fn(cpu.start);
async function open(BEFORE, variables = {}) {
  await runtime?.close();
  fs.writeFileSync(LOG, "");
  const all = { CC, TMPDIR, LOG, BEFORE, OFFLOAD_CACHE_DIR: join(folder, "cache"), ...variables };
  for (const [name, value] of Object.entries(all)) vi.stubEnv(name, value);
  runtime = await createRuntime({ plugins: [{ ...cpu, start: started }] });
  return runtime.device("cpu:native");
}

/** Each constant makes another kernel. */
const timesOf = (factor) => kernel({}, (_, { i }) => i * factor, { reduce: "+", uses: () => [factor] });

describe.runIf(needs("cc"))("cpu:native", () => {
  const usualLimit = { ...TIME_LIMIT };
  beforeEach(() => void vi.spyOn(console, "warn").mockImplementation(() => {}));
  afterEach(async () => {
    await runtime.close();
    Object.assign(TIME_LIMIT, usualLimit);
    vi.unstubAllEnvs();
    vi.restoreAllMocks();
    await vi.waitUntil(() => fs.readdirSync(TMPDIR).length === 0, 10_000);
  });

  test("64 callers who each make the same new kernel share one build", async () => {
    const device = await open('echo built >> "$LOG"');
    const sums = await Promise.all(Array.from({ length: 64 }, () => device.queue().run(timesOf(2), 10, {})));
    expect([new Set(sums), logged()]).toEqual([new Set([90]), ["built"]]);
  });

  test("no more compilers run at once than there are threads", async () => {
    const device = await open('echo 1 >> "$LOG"; cc "$@"; echo -1 >> "$LOG"; exit', { OFFLOAD_THREADS: "2" });
    const factors = [11, 12, 13, 14, 15, 17];
    const sums = await Promise.all(factors.map((factor) => device.queue().run(timesOf(factor), 2, {})));
    let running = 0;
    expect([sums, Math.max(...logged().map((change) => (running += Number(change))))]).toEqual([factors, 2]);
  });

  test("what a compiler builds with less optimisation, after it was killed twice, is not cached", async () => {
    const note = 'echo "$*" >> "$LOG"';
    let device = await open(`${note}; [ $(wc -l < "$LOG") -gt 2 ] || kill -KILL $$`);
    expect(await device.run(timesOf(3), 10, {})).toBe(135);
    expect(logged().map((line) => line.includes("-O1"))).toEqual([false, false, true]);
    device = await open(note);
    expect(await device.run(timesOf(3), 10, {})).toBe(135);
    expect(logged().map((line) => line.includes("-O1"))).toEqual([false]);
    expect(console.warn).not.toHaveBeenCalled();
  });

  test("a compiler that hangs is stopped, once, and wasm takes over", async () => {
    const device = await open(HANG);
    Object.assign(TIME_LIMIT, { milliseconds: 500, millisecondsPerLine: 0 });
    const times = timesOf(5);
    for (let k = 0; k < 2; k++) expect(await device.run(times, 10, {})).toBe(225);
    expect(logged().map(isRunning)).toEqual([false, false]);
    expect(console.warn).toHaveBeenCalledWith(expect.stringMatching(/runs on cpu:wasm.*stopped after/));
  });

  test("an interrupt does not wait for a compiler that hangs", async () => {
    const device = await open(HANG);
    const launch = device.run(timesOf(6), 10, {});
    await vi.waitUntil(() => logged().length === 2, 60_000);
    cpu.interrupt(started.mock.results.at(-1).value);
    await expect(launch).rejects.toMatchObject({ code: "CLOSED" });
    await vi.waitUntil(() => !logged().some(isRunning), 10_000);
  });

  test("with TMPDIR missing, a cached kernel runs natively, and a new one on wasm", async () => {
    await (await open("")).run(timesOf(7), 10, {});
    const device = await open("", { TMPDIR: join(folder, "missing") });
    expect(await device.run(timesOf(7), 10, {})).toBe(315);
    expect(console.warn).not.toHaveBeenCalled();
    expect(await device.run(timesOf(9), 10, {})).toBe(405);
    expect(console.warn).toHaveBeenCalledWith(expect.stringMatching(/runs on cpu:wasm.*TMPDIR/s));
  });
});
