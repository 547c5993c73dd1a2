// Measures, on each CPU device, how long a kernel takes to stop and how long the event loop is held up. Build first.
// Kernels are launched once beforehand, so that the compiler's own JavaScript is not counted.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { createRuntime, kernel } from "offload-ts";
import { worstStall } from "./worst-stall.mjs";

const collatz = kernel({ x: "i32[]" }, ({ x }, { i }) => {
  let steps = 0;
  for (let n = x[i]; n !== 1; n = n & 1 ? (3 * n + 1) | 0 : n >> 1) steps = (steps + 1) | 0;
  x[i] = steps;
});
const chase = kernel({ x: "i32[]", ends: "i32[]" }, ({ x, ends }, { atomicAdd }) => {
  const end = ends[1];
  for (let k = ends[0]; k < end; k++) atomicAdd(x, atomicAdd(x, 0, 1) & 1, 1);
});
const waves = kernel({}, (_, { i, j }) => Math.sin(Math.exp(Math.cos(Math.tan(i + j)))), { reduce: "+", real: "f64" });
const teams = kernel({}, (_, { team, thread }) => Math.sin(team.x + thread.x), { reduce: "+", threads: [1024] });
const add = kernel({ x: "f32[]", y: "f32[]" }, ({ x, y }, { i }) => {
  y[i] += x[i];
});
const print = kernel({}, (_, { i }) => console.log("item", i));

const ENDLESS = {
  "Collatz from 0": () => [collatz, 10_000, { x: new Int32Array(10_000) }],
  "a scalar loop to a limit in memory": () => [chase, 1, { x: new Int32Array(2), ends: Int32Array.of(0, 2 ** 31 - 1) }],
  "2^36 items with no loop": () => [waves, [16, 2 ** 32 - 1], {}],
  "2^26 teams with no loop": () => [teams, { teams: [2 ** 26] }, {}],
};

async function worstStop(device, launch) {
  let worst = 0;
  for (let round = 0; round < 8; round++) {
    const controller = new AbortController();
    const stopped = device.run(...launch(), { signal: controller.signal }).catch(() => {});
    await pause(round === 0 ? 3000 : 40 + round);
    const start = performance.now();
    controller.abort();
    await stopped;
    worst = Math.max(worst, performance.now() - start);
  }
  return worst;
}

const show = (device, what, milliseconds) =>
  process.stdout.write(`${device.id.padEnd(12)}${what.padEnd(56)}${milliseconds.toFixed(1).padStart(6)} ms\n`);

process.env.OFFLOAD_CACHE_DIR = mkdtempSync(join(tmpdir(), "offload-latency-"));
const runtime = await createRuntime({ plugins: ["cpu"] });
const large = new Float32Array(2 ** 28).fill(1);
console.log = console.warn = (line) => void JSON.stringify({ line, at: new Date() });

for (const device of runtime.devices) {
  for (const [name, launch] of Object.entries(ENDLESS)) show(device, `stop: ${name}`, await worstStop(device, launch));
  const arrays = (length) => ({ x: device.alloc("f32", length), y: device.alloc("f32", length) });
  const [many, array] = [Array.from({ length: 64 }, () => arrays(2 ** 20)), device.alloc("f32", large.length)];
  const shared = { x: device.allocShared("f32", 2 ** 25), y: device.allocShared("f32", 2 ** 25) };
  await Promise.all([device.run(add, 2 ** 20, many[0]), device.run(add, 2 ** 25, shared), device.run(print, 1e6, {})]);
  const times = (factor) => kernel({}, (_, { i }) => i * factor, { reduce: "+", uses: () => [factor] });
  const works = {
    "8 small new kernels, with 1 GiB in use": async () => {
      for (let factor = 2; factor < 10; factor++) await device.run(times(factor), 10, {});
    },
    "copies and a fill of 1 GiB": () =>
      Promise.all([device.copy(array, large), device.fill(array, 2), device.copy(large, array)]),
    "64 queues of 20 launches": () =>
      Promise.all(
        many.map(async (args) => {
          for (let k = 0, queue = device.queue(); k < 20; k++) await queue.run(add, 2 ** 20, args);
        }),
      ),
    "a launch on 256 MiB from allocShared": () => device.run(add, 2 ** 25, shared),
    "a million lines of console.log": () => device.run(print, 1e6, {}),
  };
  for (const [name, work] of Object.entries(works)) show(device, `stall: ${name}`, await worstStall(work));
}
await runtime.close();
rmSync(process.env.OFFLOAD_CACHE_DIR, { recursive: true });
