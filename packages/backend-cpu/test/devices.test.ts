/** What both devices promise to a server. A kernel that should be stopped would otherwise run for days, or for ever. */
import { kernel } from "@offload-ts/compiler";
import { createRuntime } from "@offload-ts/core";
import { afterEach, describe, expect, test, vi } from "vitest";
import { needs } from "../../../test-support/tools.ts";
import cpu from "../src/index.ts";
import { platform } from "../src/platform/node.ts";
import { driverOn } from "../src/wasm/index.ts";

const runtimes = [];
afterEach(async () => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
  for (const runtime of runtimes.splice(0)) await runtime.close();
});

const pause = (milliseconds = 30) => new Promise((resume) => setTimeout(resume, milliseconds));
const sum = kernel({}, (_, { i }) => i, { reduce: "+" });
const collatz = kernel({ x: "i32[]" }, ({ x }, { i }) => {
  let steps = 0;
  for (let n = x[i]; n !== 1; n = n & 1 ? (3 * n + 1) | 0 : n >> 1) steps = (steps + 1) | 0;
  x[i] = steps;
});
const zeros = (length) => ({ x: new Int32Array(length) });

/** Some tens of nanoseconds, with no loop. */
const heavy = (x) => Math.sin(Math.exp(Math.cos(Math.tan(Math.log(2 + Math.atan(Math.sinh(Math.sin(x))))))));
const inF64 = { reduce: "+", real: "f64", uses: () => [heavy] };

const ENDLESS = [
  ["Collatz from 0", collatz, 10_000, zeros(10_000)],
  ["Collatz from 0, in one work item", collatz, 1, zeros(1)],
  [
    "a counter that wraps before its limit",
    kernel({ x: "i32[]", from: "i32", to: "i32" }, ({ x, from, to }) => {
      for (let k = from; k <= to; k = (k + 1) | 0) x[0] ^= k;
    }),
    1,
    { ...zeros(1), from: 2 ** 31 - 9, to: 2 ** 31 - 1 },
  ],
  [
    "scalar loops to a limit in memory",
    kernel({ x: "i32[]", ends: "i32[]" }, ({ x, ends }, { i, atomicAdd }) => {
      const end = ends[i];
      let at = 0;
      for (let k = ends[1]; k < end; k++) at = (at + atomicAdd(x, at & 1, 1) + atomicAdd(x, 1, 1)) | 0;
    }),
    1,
    { ...zeros(2), ends: Int32Array.of(2 ** 31 - 1, -(2 ** 31)) },
  ],
  [
    "one work item whose trips are in the lanes",
    kernel({ y: "f32[]", n: "i32" }, ({ y, n }) => {
      let total = 0;
      for (let k = 0; k < n * 4096; k++) total += Math.sqrt(k);
      y[0] = total;
    }),
    1,
    { y: new Float32Array(1), n: 2 ** 31 - 1 },
  ],
  [
    "a product in panels",
    kernel({ y: "f32[]", x: "f32[]", n: "i32" }, ({ y, x, n }, { i, j }) => {
      let total = 0;
      for (let k = 0; k < n; k++) total += Math.sin(x[i + (k & 7)] * x[j + (k & 15)]);
      y[i * 64 + j] = total;
    }),
    [64, 64],
    { y: new Float32Array(64 * 64), x: new Float32Array(128), n: 2 ** 31 - 1 },
  ],
  ["2^36 work items with no loop", kernel({}, (_, { i, j }) => heavy(i + j), inF64), [16, 2 ** 32 - 1], {}],
  [
    "2^30 teams with no loop",
    kernel({}, (_, { team, thread }) => heavy(team.x + thread.x), { ...inF64, threads: [64] }),
    { teams: [2 ** 30] },
    {},
  ],
  [
    "a loop that prints",
    kernel({ x: "i32[]" }, ({ x }, { i }) => {
      while (x[i] === 0) console.log(i);
    }),
    64,
    zeros(64),
  ],
];

describe.each([
  ...(needs("cc") ? [["cpu:native", "cpu:native", cpu.scan]] : []),
  ["cpu:wasm", "cpu:wasm", () => [driverOn(platform)]],
  ["cpu:wasm with no workers", "cpu:wasm", () => [driverOn({ ...platform, threads: 0 })]],
])("%s", (_, id, scan) => {
  /** The plugin is given `next.signal`, and core is not, so a launch settles only when the plugin has stopped it. */
  async function open() {
    const next = { signal: undefined };
    const report = vi.fn();
    const launch = vi.fn((device, module, given) => {
      const { signal } = next;
      const own = signal ? { ...given.report, log() {}, fault: report, partials: report } : given.report;
      return cpu.launch(device, module, { ...given, signal, report: own });
    });
    const runtime = await createRuntime({ plugins: [{ ...cpu, scan, launch }] });
    runtimes.push(runtime);
    const device = runtime.device(id);
    /** Resolves once the plugin has the launch, to what it gave for it. */
    async function start(signal, ...args) {
      const calls = launch.mock.calls.length;
      next.signal = signal;
      device
        .queue()
        .run(...args)
        .catch(() => {});
      await vi.waitUntil(() => launch.mock.calls.length > calls, { timeout: 60_000, interval: 1 });
      next.signal = undefined;
      return { done: launch.mock.results[calls].value, started: launch.mock.calls[calls][0] };
    }
    return { device, start, report };
  }

  test.each(ENDLESS)("an abort stops %s, which reports nothing", async (_, ...launch) => {
    const { device, start, report } = await open();
    const controller = new AbortController();
    const { done } = await start(controller.signal, ...launch);
    expect(await Promise.race([done, pause().then(() => "running")])).toBe("running");
    controller.abort();
    await done;
    expect(report).not.toHaveBeenCalled();
    expect(await device.run(sum, 100_000, {})).toBe(4_999_950_000);
  });

  test("a launch that is aborted already is skipped", async () => {
    const { start } = await open();
    const x = Int32Array.of(6);
    await (await start(AbortSignal.abort(), collatz, 1, { x })).done;
    await pause();
    expect(x[0]).toBe(6);
  });

  test("one signal stops forty launches, and no other; an interrupt stops that one", async () => {
    const warn = vi.spyOn(process, "emitWarning");
    const { device, start } = await open();
    const controller = new AbortController();
    const other = await start(undefined, collatz, 100, zeros(100));
    const doomed = [];
    for (let k = 0; k < 40; k++) doomed.push((await start(controller.signal, collatz, 100, zeros(100))).done);
    controller.abort();
    await Promise.all(doomed);
    expect(await device.run(sum, 1e7, {})).toBe(49_999_995_000_000);
    expect(await Promise.race([other.done, pause().then(() => "running")])).toBe("running");
    cpu.interrupt(other.started);
    await other.done;
    expect(warn).not.toHaveBeenCalled();
  });

  test.each([16, 16_384])("a team's array of %i shows nothing of an earlier launch", async (length) => {
    const { device } = await open();
    const peek = kernel(
      { secret: "i32", out: "i32[]" },
      ({ secret, out }, { thread, shared, barrier }) => {
        const tile = shared("i32", length);
        for (let k = thread.x; k < length; k += 16) if (secret) tile[k] = secret;
        barrier();
        out[thread.x] = tile[length - 1 - thread.x];
      },
      { threads: [16], uses: () => [length] },
    );
    for (const secret of [1234, 0, 5678, 0]) {
      const out = new Int32Array(16);
      await device.run(peek, { teams: [1] }, { secret, out });
      expect([...out]).toEqual(new Array(16).fill(secret));
    }
  });

  test("nor does a work item's own array", async () => {
    const { device } = await open();
    const peek = kernel(
      { secret: "i32" },
      ({ secret }, { i }) => {
        const own = new Int32Array(1000);
        for (let k = 0; k < 1000; k++) if (secret) own[k] = secret;
        return own[i * 60];
      },
      { reduce: "max" },
    );
    for (const secret of [1234, 0]) expect(await device.run(peek, 16, { secret })).toBe(secret);
  });

  test("a buffer that is transferred during a long copy is an ARGUMENT error", async () => {
    const { device } = await open();
    const [host, array] = [new Uint8Array(2 ** 27), device.alloc("u8", 2 ** 27)];
    const copied = vi.spyOn(Uint8Array.prototype, "set");
    const copying = device.copy(array, host);
    await vi.waitUntil(() => copied.mock.calls.some(([from]) => from.buffer === host.buffer), { interval: 1 });
    structuredClone(host.buffer, { transfer: [host.buffer] });
    await expect(copying).rejects.toMatchObject({ code: "ARGUMENT" });
  });
});

test("OFFLOAD_THREADS sets the threads of both devices", async () => {
  vi.stubEnv("OFFLOAD_THREADS", "5");
  runtimes.push(await createRuntime({ plugins: [cpu] }));
  for (const { manifest } of runtimes[0].devices) expect(manifest.description).toContain("5 threads");
  expect(await runtimes[0].device().run(sum, 1e7, {})).toBe(49_999_995_000_000);
});

test.each(["0", "-1", "1.5", "all", "100000"])("OFFLOAD_THREADS=%s is an ARGUMENT error", async (text) => {
  vi.stubEnv("OFFLOAD_THREADS", text);
  const message = expect.stringContaining("OFFLOAD_THREADS");
  await expect(createRuntime({ plugins: [cpu] })).rejects.toMatchObject({ code: "ARGUMENT", message });
});
