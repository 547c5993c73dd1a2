// Serves mixed requests of varying sizes, 64 at a time, on the default device. It checks every answer, and fails if
// memory, threads, descriptors or the cache grow after the warm-up. For Linux:
//   OFFLOAD_DEVICE=cpu:wasm node --expose-gc packages/offload-ts/scripts/soak.mjs [requests] [largest array]
import assert from "node:assert/strict";
import { mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createRuntime, kernel } from "../dist/index.js";

const [requests = 100_000, largest = 50_000] = process.argv.slice(2).map(Number);
const CALLERS = 64;
const ROUNDS = 10;
const WARM_ROUNDS = 4;
/** How much each figure may grow after the warm-up. A new size may still need a program, so the cache has some room. */
const ALLOWED = {
  heapMiB: 2,
  buffersMiB: 16,
  residentMiB: 64,
  threads: 0,
  descriptors: 0,
  cacheKiB: 128,
  liveBytes: 0,
};

const cache = mkdtempSync(join(tmpdir(), "offload-soak-"));
process.env.OFFLOAD_CACHE_DIR = cache;
process.on("exit", () => rmSync(cache, { recursive: true }));
const runtime = await createRuntime();
const device = runtime.device();

const add = kernel({ by: "i32", x: "i32[]" }, ({ by, x }, { i }) => {
  x[i] += by;
});
const pick = kernel({ at: "i32", x: "i32[]", y: "i32[]" }, ({ at, x, y }, { i }) => {
  y[i] = x[at];
});
const total = kernel({ x: "i32[]" }, ({ x }, { i }) => x[i], { reduce: "+" });
const collatz = kernel({ x: "i32[]" }, ({ x }, { i }) => {
  let value = x[i];
  while (value !== 1) value = value & 1 ? (3 * value + 1) | 0 : value >> 1;
  x[i] = value;
});

const filled = (n, value) => new Int32Array(n).fill(value);
const ends = (array) => [array[0], array.at(-1)];

/** With the share of requests that each gets. */
const KINDS = [
  [
    30,
    async function launch(n, id) {
      const x = filled(n, id);
      await device.run(add, n, { by: 1, x });
      assert.deepEqual(ends(x), [id + 1, id + 1]);
    },
  ],
  [
    20,
    async function resident(n, id) {
      const x = device.from(filled(n, id));
      const queue = id % 2 ? device : device.queue();
      queue.run(add, n, { by: 2, x });
      assert.equal(await queue.run(total, n, { x }), n * (id + 2));
      // Some are left to the collector.
      if (id % 5 > 0) x.free();
    },
  ],
  [
    20,
    async function region(n, id) {
      const [y, x] = [filled(n + 1, -1), filled(1, 0)];
      await device.data({ from: [y], alloc: [x] }, async () => {
        device.run(add, 1, { by: id, x });
        device.run(pick, n, { at: 0, x, y });
      });
      assert.deepEqual(ends(y), [id, -1]);
    },
  ],
  [
    10,
    async function read(n, id) {
      const y = device.alloc("i32", n);
      device.run(pick, n, { at: 0, x: filled(1, id), y });
      assert.deepEqual(ends(await y.read()), [id, id]);
      y.free();
    },
  ],
  [
    8,
    async function fault(n, id) {
      const launch = device.run(pick, n, { at: id + 1, x: filled(1, 0), y: filled(n, 0) });
      await assert.rejects(launch, { code: "BOUNDS", message: new RegExp(`\\b${id + 1}\\b`) });
    },
  ],
  [
    6,
    async function refusal(n, id) {
      const launch = device.run(add, n, { by: id + 0.5, x: filled(n, 0) });
      await assert.rejects(launch, { code: "ARGUMENT", message: new RegExp(`${id}\\.5`) });
    },
  ],
  [
    5,
    async function patient(n) {
      const x = filled(Math.min(n, 64), 27);
      await device.run(collatz, x.length, { x }, { signal: new AbortController().signal });
      assert.deepEqual(ends(x), [1, 1]);
    },
  ],
  [
    1,
    async function endless(_, id) {
      const [controller, reason] = [new AbortController(), new Error(`request ${id}`)];
      setTimeout(() => controller.abort(reason), id % 8);
      const launch = device.run(collatz, 1, { x: filled(1, 0) }, { signal: controller.signal });
      await assert.rejects(launch, (error) => error === reason);
    },
  ],
].flatMap(([share, request]) => Array(share).fill(request));

let seed = 1;
/** Park and Miller's generator. */
function random() {
  seed = (seed * 48271) % 2147483647;
  return seed / 2147483647;
}

let served = 0;
async function serveUpTo(count) {
  while (served < count) await KINDS[Math.floor(random() * KINDS.length)](Math.ceil(largest ** random()), served++);
}

async function measure() {
  for (let round = 0; round < 3; round++) {
    await sleep(20);
    gc();
  }
  const { heapUsed, arrayBuffers, rss } = process.memoryUsage();
  const cached = readdirSync(cache, { recursive: true }).map((name) => statSync(join(cache, name)).size);
  const inMiB = (bytes) => Math.round((10 * bytes) / 2 ** 20) / 10;
  return {
    served,
    heapMiB: inMiB(heapUsed),
    buffersMiB: inMiB(arrayBuffers),
    residentMiB: inMiB(rss),
    threads: readdirSync("/proc/self/task").length,
    descriptors: readdirSync("/proc/self/fd").length,
    cacheKiB: Math.round(cached.reduce((sum, bytes) => sum + bytes, 0) / 1024),
    liveBytes: device.stats().liveBytes,
  };
}

// A device may start its threads only once a launch is worth sharing out.
const wide = filled(device.manifest.simulated ? 64 : 2 ** 20, 27);
await device.run(collatz, wide.length, { x: wide });

const rows = [];
for (let round = 1; round <= ROUNDS; round++) {
  await Promise.all(Array.from({ length: CALLERS }, () => serveUpTo((requests * round) / ROUNDS)));
  rows.push(await measure());
}
await runtime.close();
console.table(rows);
for (const [figure, allowed] of Object.entries(ALLOWED)) {
  const warm = Math.max(...rows.slice(0, WARM_ROUNDS).map((row) => row[figure]));
  assert.ok(rows.at(-1)[figure] <= warm + allowed, `${figure} grew from ${warm} to ${rows.at(-1)[figure]}`);
}
console.log(`${served} requests on ${device.id}: every answer was right, and nothing grew`);
