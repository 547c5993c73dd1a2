import { kernel } from "@offload-ts/compiler";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { needs } from "../../../test-support/tools.ts";
import { PACKET_TYPE } from "../src/driver/constants.ts";
import { machine, TOOLS } from "./support/machine.ts";

const step = kernel({ x: "i32[]", by: "i32" }, ({ x, by }, { i }) => {
  x[i] = Math.imul(x[i], 3) + by;
});
const stepped = (count: number) =>
  Array.from({ length: count }).reduce((value, _, by) => (Math.imul(value, 3) + by) | 0, 0);

test("a large shared array is locked once for all its parts, and until the runtime closes", async () => {
  const { runtime, device, named } = await machine();
  const source = new Int32Array(new SharedArrayBuffer(2 ** 24)).fill(7, 5);
  const [there, back] = [device.alloc("i32", source.length), new Int32Array(10)];
  device.copy(there, source);
  device.copy(there.subarray(0, 5), source.subarray(3, 8));
  await device.copy(back, there.subarray(0, 10));
  expect([...back]).toEqual([0, 0, 7, 7, 7, 7, 7, 7, 7, 7]);
  await runtime.close();
  expect([named("hsa_amd_memory_lock").length, named("hsa_amd_memory_unlock").length]).toEqual([1, 1]);
});

test("a managed array, which the copy engines write by its address, cannot be transferred", async () => {
  const { device } = await machine([{ devices: [{ target: "gfx90a:xnack+" }] }]);
  const array = device.allocShared("i32", 4);
  const filled = device.fill(array, 7);
  try {
    structuredClone(array.buffer, { transfer: [array.buffer] });
  } catch {
    // Node 20 copies such a buffer, and later versions throw.
  }
  await filled;
  expect([device.memory.mode, ...array]).toEqual(["managed", 7, 7, 7, 7]);
});

test("an ordinary array of several chunks goes there and back, and is never locked", async () => {
  const { device, named } = await machine();
  const source = new Int32Array(2.5 * 2 ** 20 + 1).map((_, at) => at);
  const [there, back] = [device.alloc("i32", source.length), new Int32Array(source.length)];
  device.copy(there, source);
  await device.copy(back, there);
  expect([back.findIndex((value, at) => value !== at), named("hsa_amd_memory_lock")]).toEqual([-1, []]);
});

test("an array that is pinned in one system is copied in another", async () => {
  const { runtime } = await machine([{ devices: [{ target: "gfx1100" }] }, { devices: [{ target: "gfx1030" }] }]);
  const [first, second] = runtime.devices;
  const [there, back] = [second.alloc("i32", 2), new Int32Array(2)];
  second.copy(there, first.allocShared("i32", 2).fill(7));
  await second.copy(back, there);
  expect([...back]).toEqual([7, 7]);
});

test("a fill of many pages reaches its end and no further", async () => {
  const { device } = await machine();
  const [array, back] = [device.alloc("f64", 3001), new Float64Array(3001)];
  device.fill(array.subarray(1, 3000), 0.1);
  await device.copy(back, array);
  expect(back).toEqual(new Float64Array(3001).fill(0.1, 1, 3000));
});

test("a copy that fails loses the device instead of hanging", async () => {
  let failing: number | undefined;
  const replace = {
    hsa_amd_memory_async_copy(_real, ...args) {
      failing ??= args.at(-1);
      return 0;
    },
    hsa_signal_load_scacquire: (real, signal) => (signal === failing ? -1 : real(signal)),
  };
  const { device } = await machine(undefined, { replace });
  await expect(device.enter({ to: [new Int32Array(4)] })).rejects.toMatchObject({ code: "DEVICE_LOST" });
});

describe.runIf(needs(...TOOLS))("kernels", () => {
  test("wait for a full ring, in order, on reused signals and arguments", async () => {
    const { device, named } = await machine(undefined, { queuePackets: 1 });
    const x = new Int32Array(2);
    await device.data({ tofrom: [x] }, async () => {
      for (let by = 0; by < 2000; by++) device.run(step, 2, { x, by });
    });
    expect([...x]).toEqual([stepped(2000), stepped(2000)]);
    expect(named("hsa_queue_create")[0][2]).toBeLessThan(256);
    expect(named("hsa_signal_create").length).toBeLessThan(40);
    expect(named("hsa_amd_memory_pool_allocate").length).toBeLessThan(10);
  });

  test("have their header stored last, and before the doorbell", async () => {
    const stores = vi.spyOn(Atomics, "store");
    onTestFinished(() => stores.mockRestore());
    const seen = [];
    stores.mockImplementation((ring, slot, header) => {
      if ((header & 0xff) === PACKET_TYPE.KERNEL_DISPATCH)
        seen.push({ was: ring[slot] & 0xff, hasKernel: ring[slot + 8] !== 0 });
      ring[slot] = header;
    });
    await (await machine()).device.run(step, 1, { x: new Int32Array(1), by: 1 });
    expect(seen).toEqual([{ was: PACKET_TYPE.INVALID, hasKernel: true }]);
  });

  test("of nine queues share four hardware queues, and wait for one another on the device", async () => {
    const { device, named } = await machine();
    const [x, back] = [device.alloc("i32", 1), new Int32Array(1)];
    await device.run(step, 1, { x, by: 0 });
    const queues = Array.from({ length: 9 }, () => device.queue());
    for (const [by, queue] of queues.entries()) {
      for (const earlier of queues.slice(0, by)) queue.waitFor(earlier);
      queue.run(step, 1, { x, by });
    }
    await queues[8].copy(back, x);
    expect([back[0], named("hsa_queue_create").length]).toEqual([stepped(9), 4]);
  });

  test("print while they run", async () => {
    const flag = new Int32Array(1);
    const print = vi.spyOn(console, "log").mockImplementation(() => flag.fill(1));
    onTestFinished(() => print.mockRestore());
    const { device } = await machine([{ devices: [{ target: "gfx1036", integrated: true }], hostAccessible: true }]);
    const waits = kernel({ flag: "i32[]" }, ({ flag }, { atomicAdd }) => {
      console.log("waiting", 7);
      while (atomicAdd(flag, 0, 0) === 0);
    });
    await device.run(waits, 1, { flag });
    expect(print.mock.calls).toEqual([["waiting 7"]]);
  });

  test("stop as a team when one thread faults and the rest wait for it", async () => {
    const { device } = await machine();
    const stuck = kernel(
      { x: "i32[]" },
      ({ x }, { thread, shared, barrier }) => {
        const done = shared("i32", 1);
        if (thread.x === 0) done[0] = 0;
        barrier();
        while (done[0] === 0) {
          barrier();
          if (thread.x === 100) done[0] = x[x[0]];
          barrier();
        }
      },
      { threads: [128] },
    );
    await expect(device.run(stuck, { teams: [2] }, { x: Int32Array.of(9) })).rejects.toMatchObject({ code: "BOUNDS" });
  });

  test("are listed under OFFLOAD_DEBUG, with agents and pools", async () => {
    vi.stubEnv("OFFLOAD_DEBUG", "1");
    const print = vi.spyOn(console, "error").mockImplementation(() => {});
    onTestFinished(() => void [vi.unstubAllEnvs(), print.mockRestore()]);
    await (await machine()).device.run(step, 1, { x: new Int32Array(1), by: 1 });
    expect(print.mock.calls.join("\n")).toMatch(
      /agent 1 is GPU, gfx90a.*has a pool: global coarse_grained.*hsa: dispatch /s,
    );
  });
});

test("with no clang, a kernel says what to install", async () => {
  vi.stubEnv("PATH", "");
  vi.stubEnv("ROCM_PATH", "/nonexistent");
  onTestFinished(() => vi.unstubAllEnvs());
  const { device } = await machine();
  await expect(device.run(step, 1, { x: new Int32Array(1), by: 1 })).rejects.toThrow(
    /needs clang.*Install ROCm's compiler/s,
  );
});
