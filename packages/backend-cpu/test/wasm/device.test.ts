import { kernel } from "@offload-ts/compiler";
import { createRuntime } from "@offload-ts/core";
import { afterEach, describe, expect, test, vi } from "vitest";
import cpu from "../../src/index.ts";
import { platform as node } from "../../src/platform/node.ts";
import { driverOn } from "../../src/wasm/index.ts";

const runtimes = [];
afterEach(async () => {
  vi.restoreAllMocks();
  for (const runtime of runtimes.splice(0)) await runtime.close();
});

/** A device with a heap and a pool of its own, on Node's platform with some changes. */
async function open(changes = {}) {
  const platform = { ...node, threads: 3, ...changes };
  const spawn = vi.spyOn(platform, "spawn");
  const runtime = await createRuntime({ plugins: [{ ...cpu, scan: () => [driverOn(platform)] }] });
  runtimes.push(runtime);
  return { runtime, device: runtime.device("cpu:wasm"), spawn };
}

const scramble = kernel({ steps: "i32", out: "i32[]" }, ({ steps, out }, { i }) => {
  let state = i;
  for (let k = 0; k < steps; k++) state = (Math.imul(state, 1664525) + k) | 0;
  out[i] = state;
});

function scrambled(length, steps) {
  return Int32Array.from({ length }, (_, i) => {
    let state = i;
    for (let k = 0; k < steps; k++) state = (Math.imul(state, 1664525) + k) | 0;
    return state;
  });
}

/** Runs until the host sets the flag, so it ends only if the event loop gets its turns. */
const waitForFlag = kernel({ flag: "i32[]" }, ({ flag }, { atomicAdd }) => {
  console.log("waiting");
  while (atomicAdd(flag, 0, 0) === 0);
});

/** Calls in separate branches are each inlined. */
const sines = kernel(
  { out: "f64[]" },
  new Function(
    `return ({ out }) => { let s = out[0]; ${"if (s < 9) s = Math.sin(s) + 1.5;".repeat(100)} out[0] = s; }`,
  )(),
);

const refuse = () => {
  throw new Error("not allowed");
};

describe.each([
  ["three workers", {}],
  ["one worker", { threads: 1 }],
  ["memory that is not shared", { threads: 0 }],
  ["workers that are refused", { spawn: refuse }],
  ["workers that fail to load", { spawn: (_, ...handlers) => node.spawn("missing", ...handlers) }],
])("with %s", (_, changes) => {
  test.each([
    [1, 40_000_000],
    [50_003, 2_000],
  ])("%i items of %i steps are right, and let the event loop turn", async (length, steps) => {
    const { device } = await open(changes);
    const out = new Int32Array(length);
    await device.run(scramble, length, { steps: 1, out });
    let turned = false;
    setImmediate(() => {
      turned = true;
    });
    await device.run(scramble, length, { steps, out });
    expect(out).toEqual(scrambled(length, steps));
    expect(turned).toBe(true);
  });

  test("a fault stops work items that would never end", async () => {
    const { device } = await open(changes);
    const stuck = kernel({ flag: "i32[]" }, ({ flag }, { i, atomicAdd }) => {
      if (i === 0) {
        for (let k = 0; k < 3e6; k++) atomicAdd(flag, 1, 1);
        throw new Error("first");
      }
      if (i >= 50_000) while (atomicAdd(flag, 0, 0) === 0);
    });
    await expect(device.run(stuck, 100_000, { flag: new Int32Array(2) })).rejects.toMatchObject({ code: "THROWN" });
  });

  test("an allocShared array outlives the memory's growth and the runtime", async () => {
    const { runtime, device } = await open(changes);
    const out = device.allocShared("i32", 100);
    device.alloc("u8", 2 ** 26);
    await device.run(scramble, 100, { steps: 3, out });
    await runtime.close();
    expect([...out]).toEqual([...scrambled(100, 3)]);
    expect(device.memory.mode).toBe(changes.threads === 0 ? "discrete" : "managed");
    expect(device.stats().bytesToDevice).toBe(changes.threads === 0 ? 400 : 0);
  });
});

test("tiny launches start no worker, and one long work item starts one", async () => {
  const { device, spawn } = await open();
  const out = device.allocShared("i32", 100);
  for (let k = 0; k < 2000; k++) await device.run(scramble, 100, { steps: 50, out });
  expect(spawn).not.toHaveBeenCalled();
  await device.run(scramble, 1, { steps: 2e8, out });
  expect(spawn).toHaveBeenCalledTimes(1);
});

test.each([
  ["a worker", {}],
  ["the caller, if no worker loads", { spawn: (_, ...handlers) => node.spawn("missing", ...handlers) }],
])("a long kernel is first called by %s", async (_, changes) => {
  const { device, spawn } = await open(changes);
  const out = new Float64Array(1);
  await device.run(sines, 1, { out });
  expect(out[0]).toBeCloseTo(Array.from({ length: 100 }).reduce((s) => Math.sin(s) + 1.5, 0));
  expect(spawn).toHaveBeenCalledTimes(1);
});

test("a reduction has the same bits with any number of threads", async () => {
  const waves = kernel({}, (_, { i }) => Math.sin(i) * 1e3, { reduce: "+" });
  const sums = new Set();
  for (const threads of [0, 1, 3]) {
    const { device } = await open({ threads });
    for (let k = 0; k < 5; k++) sums.add(await device.run(waves, 3e6, {}));
  }
  expect(sums.size).toBe(1);
});

test("lines are printed while the kernel runs, and other queues are served meanwhile", async () => {
  const { device } = await open({ threads: 1 });
  const printed = new Promise((resolve) => vi.spyOn(console, "log").mockImplementation(resolve));
  const flag = device.allocShared("i32", 1);
  const waiting = device.run(waitForFlag, 1, { flag });
  expect(await printed).toBe("waiting");
  const out = new Int32Array(1000);
  await device.queue().run(scramble, 1000, { steps: 200_000, out });
  Atomics.store(flag, 0, 1);
  await waiting;
  expect(out).toEqual(scrambled(1000, 200_000));
});

test("every line is either printed or counted as dropped", async () => {
  const { device } = await open();
  const lines = [];
  for (const method of ["log", "warn"]) vi.spyOn(console, method).mockImplementation((line) => lines.push(line));
  await device.run(
    kernel({}, (_, { i }) => console.log("item", i)),
    300_000,
    {},
  );
  const dropped = Number(lines.pop().match(/\d+/)[0]);
  expect(lines.every((line) => /^item \d+$/.test(line))).toBe(true);
  expect(new Set(lines).size + dropped).toBe(300_000);
});

test("more queues than a worker has task slots all get their answers", async () => {
  const { device } = await open();
  const outs = Array.from({ length: 40 }, () => new Int32Array(200));
  await Promise.all(outs.map((out) => device.queue().run(scramble, 200, { steps: 100_000, out })));
  const expected = scrambled(200, 100_000);
  for (const out of outs) expect(out).toEqual(expected);
});

test("a worker that dies fails its launch, and later launches go on without it", async () => {
  const doomed = (source) => `(post) => {
    const receive = (${source})(post);
    Map.prototype.get = () => () => process.exit(1);
    return receive;
  }`;
  const { device } = await open({ threads: 1, spawn: (source, ...rest) => node.spawn(doomed(source), ...rest) });
  vi.spyOn(console, "log").mockImplementation(() => {});
  await expect(device.run(waitForFlag, 1, { flag: new Int32Array(1) })).rejects.toMatchObject({ code: "DRIVER" });
  const out = new Int32Array(100);
  await device.run(scramble, 100, { steps: 100_000, out });
  expect(out).toEqual(scrambled(100, 100_000));
});

test("workers reach arrays above 2 GiB, in memory that grew after they started", async () => {
  const { device } = await open();
  await device.run(scramble, 1000, { steps: 300_000, out: new Int32Array(1000) });
  const below = device.alloc("u8", 2 ** 31 + 2 ** 20);
  const counts = device.allocShared("i32", 64);
  const x = Int32Array.from({ length: 2 ** 20 }, (_, k) => (k * 7) % 2 ** 20);
  const count = kernel({ x: "i32[]", below: "u8[]", counts: "i32[]" }, ({ x, below, counts }, { i, atomicAdd }) => {
    below[2 ** 31 + x[i]] = 1;
    atomicAdd(counts, x[x[i]] & 63, 1);
  });
  await device.run(count, x.length, { x, below, counts });
  expect([...counts]).toEqual(new Array(64).fill(2 ** 14));
  const top = new Uint8Array(2 ** 20);
  await device.copy(top, below.subarray(2 ** 31));
  expect(top.every((byte) => byte === 1)).toBe(true);
  expect(() => device.alloc("u8", 2 ** 31)).toThrow(expect.objectContaining({ code: "OUT_OF_MEMORY" }));
});

test("an unchecked kernel that leaves the memory fails with BOUNDS", async () => {
  const { device } = await open();
  const stray = kernel({ x: "i32[]" }, ({ x }) => x[x[0]], { unchecked: true, reduce: "+" });
  await expect(device.run(stray, 1, { x: Int32Array.of(2 ** 28) })).rejects.toMatchObject({ code: "BOUNDS" });
  expect(await device.run(stray, 1, { x: Int32Array.of(1, 5) })).toBe(5);
});

test("runtimes share the workers, and closing one leaves the other running", async () => {
  const platform = { ...node, threads: 2 };
  const spawn = vi.spyOn(platform, "spawn");
  const plugins = [{ ...cpu, scan: () => [driverOn(platform)] }];
  const [first, second] = [await createRuntime({ plugins }), await createRuntime({ plugins })];
  runtimes.push(second);
  const out = new Int32Array(1000);
  await first.device().run(scramble, 1000, { steps: 200_001, out });
  const pending = second.device().run(scramble, 1000, { steps: 200_000, out });
  await first.close();
  await pending;
  expect(out).toEqual(scrambled(1000, 200_000));
  expect(spawn).toHaveBeenCalledTimes(2);
});
