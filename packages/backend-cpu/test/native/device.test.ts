import { mkdtempSync, rmSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { kernel } from "@offload-ts/compiler";
import { createRuntime } from "@offload-ts/core";
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import { needs } from "../../../../test-support/tools.ts";
import cpu from "../../src/index.ts";
import { worksharingOf } from "../../src/native/worksharing.ts";

test.each([
  ["a tiny launch stays on the calling thread", { chunks: 1, cycles: 500 }, { width: 1, helps: true }],
  ["a short one is shared with the caller", { chunks: 100, cycles: 1e6 }, { width: 8, helps: true }],
  ["so is one of long chunks over small arrays", { chunks: 64, cycles: 2e7 }, { width: 8, helps: true }],
  ["but not if they can miss the caches", { chunks: 64, cycles: 2e7, length: 2 ** 24 }, { width: 8, helps: false }],
  ["a long one is left to the pool", { chunks: 1000, cycles: 1e10 }, { width: 8, helps: false }],
  ["so is one item that may never end", { chunks: 1, cycles: Infinity }, { width: 1, helps: false }],
])("%s", (_, plan, wanted) => {
  const { width, helpNanoseconds } = worksharingOf(plan, { args: [{ length: plan.length ?? 1000 }] }, 8);
  expect({ width, helps: helpNanoseconds > 0 }).toEqual(wanted);
});

describe.runIf(needs("cc"))("cpu:native", () => {
  const cacheDir = mkdtempSync(join(tmpdir(), "offload-test-"));
  let runtime: Awaited<ReturnType<typeof createRuntime>>;
  let device: ReturnType<typeof runtime.device>;
  beforeAll(async () => {
    vi.stubEnv("OFFLOAD_CACHE_DIR", cacheDir);
    runtime = await createRuntime({ plugins: [cpu] });
    device = runtime.device("cpu:native");
  });
  afterEach(() => vi.restoreAllMocks());
  afterAll(async () => {
    await runtime.close();
    rmSync(cacheDir, { recursive: true });
  });

  /** Runs until the host raises the flag. */
  const waiting = kernel({ flag: "i32[]" }, ({ flag }, { atomicAdd }) => {
    console.log("waiting");
    while (atomicAdd(flag, 0, 0) === 0);
  });
  const sum = kernel({ x: "f32[]" }, ({ x }, { i }) => x[i], { reduce: "+" });

  test("running kernels print, and hold up neither the event loop, Node's pool nor other queues", async () => {
    const log = vi.spyOn(console, "log").mockImplementation(() => {});
    const flags = Array.from({ length: 6 }, () => new Int32Array(1));
    const launches = flags.map((flag) => device.queue().run(waiting, 1, { flag }));
    await vi.waitUntil(() => log.mock.calls.length === flags.length, 60_000);
    expect((await readFile(new URL(import.meta.url))).length).toBeGreaterThan(0);
    expect(await device.run(sum, 2 ** 22, { x: new Float32Array(2 ** 22).fill(1) })).toBe(2 ** 22);
    for (const flag of flags) flag[0] = 1;
    await Promise.all(launches);
  });

  test("a console that throws fails the launch, but not before the kernel has ended", async () => {
    const log = vi.spyOn(console, "log").mockImplementation(() => {
      throw new Error("no console");
    });
    const [flag, failed] = [new Int32Array(1), vi.fn()];
    const launch = device.run(waiting, 1, { flag }).catch(failed);
    await vi.waitUntil(() => log.mock.calls.length > 0, 60_000);
    await new Promise((resume) => setImmediate(resume));
    expect(failed).not.toHaveBeenCalled();
    flag[0] = 1;
    await launch;
    expect(failed.mock.calls[0][0].message).toContain("no console");
  });

  test("a long run of tiny launches lets timers fire", async () => {
    const x = new Float32Array(8);
    await device.run(sum, x.length, { x });
    const timer = vi.fn();
    setTimeout(timer, 1);
    for (let launch = 0; launch < 1e6 && timer.mock.calls.length === 0; launch++)
      await device.run(sum, x.length, { x });
    expect(timer).toHaveBeenCalled();
  });

  test("a fault stops work items that would never end", async () => {
    const stuck = kernel({ flag: "i32[]" }, ({ flag }, { i, atomicAdd }) => {
      if (i === 0) throw new Error("first");
      while (atomicAdd(flag, 0, 0) === 0);
    });
    await expect(device.run(stuck, 10_000, { flag: new Int32Array(1) })).rejects.toMatchObject({ code: "THROWN" });
  });

  test("a sum has the same bits however it is shared out, and wherever its array lies", async () => {
    const values = Float32Array.from({ length: 1_000_003 }, (_, at) => Math.sin(at) * 1000 + 0.1);
    const moved = [0, 1, 2, 3, 4, 5].map((offset) => {
      const x = new Float32Array(values.length + offset).subarray(offset);
      x.set(values);
      return x;
    });
    const sums = await Promise.all(moved.map((x) => device.queue().run(sum, x.length, { x })));
    expect(new Set(sums).size).toBe(1);
    expect(sums[0] / values.reduce((total, value) => total + value, 0)).toBeCloseTo(1, 4);
  });

  test("an f64 sum does not drift, and may be infinite", async () => {
    const repeated = kernel({ value: "f64" }, ({ value }) => value, { reduce: "+" });
    expect(Math.abs((await device.run(repeated, 1e8, { value: 0.1 })) - 1e7)).toBeLessThan(1e-8);
    expect(await device.run(repeated, 1e4, { value: 1e308 })).toBe(Infinity);
  });

  test("long rows are updated once in each element, wherever they start in a cache line", async () => {
    const update = kernel({ x: "i32[]", n: "i32" }, ({ x, n }, { i, j }) => {
      x[i * n + j] += 1 + i * n + j;
    });
    const [rows, n] = [5, 4099];
    for (const start of [1, 4, 15, 16]) {
      const whole = new Int32Array(rows * n + 32);
      await device.run(update, [rows, n], { x: whole.subarray(start, start + rows * n), n });
      const wanted = (at: number) => (at >= start && at < start + rows * n ? 1 + at - start : 0);
      expect(whole.findIndex((value, at) => value !== wanted(at))).toBe(-1);
    }
  });

  test("outputs large enough to stream are written whole, at any alignment, and nothing beside them", async () => {
    const length = 2 ** 23 + 5;
    const fill = kernel({ a: "i32[]", b: "i32[]" }, ({ a, b }, { i }) => {
      if (i % 1000 > 0) a[i] = i;
      b[i] = -i;
    });
    const [a, b] = [1, 2].map(() => new Int32Array(length + 8).fill(7));
    await device.run(fill, length, { a: a.subarray(3, 3 + length), b: b.subarray(2, 2 + length) });
    const inside = (at) => at >= 0 && at < length;
    expect(a.findIndex((value, at) => value !== (inside(at - 3) && (at - 3) % 1000 ? at - 3 : 7))).toBe(-1);
    expect(b.findIndex((value, at) => value !== (inside(at - 2) ? 2 - at : 7))).toBe(-1);
  });

  test("chunks of several strips run each work item once, in vectors and as scalars", async () => {
    const length = 2 ** 27 + 77;
    const total = length + 2 ** 16 * 1023 * 1024 + 77 * 38;
    const inVectors = kernel({}, (_, { i }) => 1 + (i % 1024), { reduce: "+" });
    const straight = kernel({}, (_, { i }) => i >> 7, { reduce: "+" });
    expect(await device.run(inVectors, length, {})).toBe(total);
    expect(await device.run(straight, length, {})).toBe(64 * 2 ** 20 * (2 ** 20 - 1) + 77 * 2 ** 20);
    const gathering = kernel({ x: "i32[]" }, ({ x }, { i }) => x[x[x[x[i & 1] & 1] & 1] & 1] + (i & 1023), {
      reduce: "+",
    });
    expect(await device.run(gathering, length, { x: Int32Array.of(1, 1) })).toBe(total);
  });

  test("both versions of a scalar inner loop, with a poll and without, make every trip", async () => {
    const rows = kernel({ y: "i32[]", ends: "i32[]", x: "i32[]" }, ({ y, ends, x }, { i }) => {
      let total = 0;
      for (let k = ends[i]; k < ends[i + 1]; k++) total = (total + x[x[k]]) | 0;
      y[i] = total;
    });
    const [y, ends] = [new Int32Array(5), Int32Array.of(0, 3, 3, 100_003, 100_010, 2)];
    await device.run(rows, y.length, { y, ends, x: new Int32Array(100_010).fill(1) });
    expect([...y]).toEqual([3, 0, 100_000, 7, 0]);
  });

  test("lines that do not fit are counted", async () => {
    const printed = [];
    for (const method of ["log", "warn"]) vi.spyOn(console, method).mockImplementation((line) => printed.push(line));
    const lines = 300_000;
    await device.run(
      kernel({}, (_, { i }) => console.log(i)),
      lines,
      {},
    );
    const dropped = Number(
      printed
        .find((line) => /\D/.test(line))
        ?.match(/([\d,]+) (more )?(console\.log )?lines/)[1]
        .replaceAll(",", "") ?? 0,
    );
    expect(printed.filter((line) => /^\d+$/.test(line)).length + dropped).toBe(lines);
  });

  test("a second runtime, which copies, works beside the first", async () => {
    const other = await createRuntime({ plugins: [cpu], memory: "copy" });
    const x = new Float32Array(5 * 2 ** 20).fill(1);
    const sums = [device, other.device("cpu:native")].map((each) => each.run(sum, x.length, { x }));
    expect(await Promise.all(sums)).toEqual([x.length, x.length]);
    await other.close();
    expect(await device.run(sum, x.length, { x })).toBe(x.length);
  });
});
