import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { expect, test } from "vitest";
import { kernelFromImages, OffloadError } from "../src/index.ts";
import { gate, NOTHING_LIVE, open } from "./support/fake-plugin.ts";
import { openChecked } from "./support/flavours.ts";
import { add, check, fakeKernel, ints, mix, sum, turn } from "./support/kernels.ts";

setFlagsFromString("--expose-gc");
const gc = runInNewContext("gc");

/** Collects until finalizers have made `done` true, or for as long as they could need. */
async function collect(done = () => false) {
  for (let round = 0; round < 4 && !done(); round++) {
    await turn();
    gc();
    await new Promise((resolve) => setTimeout(resolve, 5));
  }
}

test("a forgotten DeviceArray is freed, but not while a view or an operation has it", async () => {
  const door = gate();
  const { device } = await openChecked({ streams: true, delay: door.delay });
  const views = [device.alloc("i32", 100).subarray(10, 12)];
  device.fill(views[0], 4);
  await collect();
  door.shut();
  const total = device.run(sum, 1, { x: views.pop() });
  await collect();
  expect(device.stats().liveBytes).toBe(400);
  door.open();
  expect(await total).toBe(8);
  await collect(() => device.stats().liveBytes === 0);
  expect(device.stats().liveBytes).toBe(0);
});

test("a forgotten graph is destroyed, with its temporaries, even if its kernel's scope holds it", async () => {
  const { device, plugin } = await openChecked({ graphs: true });
  await (() => {
    const scoped = { ...add, scope: () => step };
    const step = device.graph((queue) => {
      using x = device.alloc("i32", 100);
      queue.run(scoped, 1, { x, by: 1 });
    });
    return step.run();
  })();
  expect([plugin.live.graph, device.stats().liveBytes]).toEqual([1, 400]);
  await collect(() => plugin.live.graph + device.stats().liveBytes === 0);
  expect([plugin.live.graph, device.stats().liveBytes]).toEqual([0, 0]);
});

test("host memory that the program drops lives until its operation ends, and no longer", async () => {
  const door = gate();
  // This plugin keeps no hold of its own, as a driver that has only an address does not.
  const buffers = [];
  const copyIn = (_, __, from) => void buffers.push(new WeakRef(from.buffer));
  const { device } = await openChecked({ streams: true, delay: door.delay, symbols: { copyIn } });
  const resident = device.alloc("i32", 1);
  const mapped = ints(1);
  await Promise.all([device.fill(resident, 0), device.run(add, 1, { x: resident, by: 1 })]);
  door.shut();
  device.run(add, 1, { x: resident, by: 1 });
  const promises = [
    device.run(sum, 1, { x: ints(1) }),
    device.copy(resident, ints(2)),
    device.enter({ to: [mapped] }, { snapshot: true }),
  ];
  const alive = () => buffers.filter((buffer) => buffer.deref() !== undefined).length;
  await collect();
  expect(alive()).toBe(3);
  door.open();
  await Promise.all(promises);
  await collect(() => alive() === 0);
  expect(alive()).toBe(0);
});

test("an allocShared array lives as long as any view, also after close, and is then released", async () => {
  const { runtime, device, plugin } = await openChecked({ mode: "managed" });
  const views = [device.allocShared("i32", 8).subarray(4)];
  await device.run(add, 4, { x: views[0], by: 1 });
  await runtime.close();
  await collect();
  expect([plugin.live.host, views.pop()[0]]).toEqual([1, 1]);
  await collect(() => plugin.live.host === 0);
  expect(plugin.live.host).toBe(0);
});

test("the modules of collected kernels are unloaded, unless a variable is still in use", async () => {
  const { device, plugin } = await openChecked({ streams: true });
  const foreign = () => kernelFromImages({ entry: "k", params: {}, images: [{ format: "js", data: () => {} }] });
  const launchMany = () => {
    for (let count = 0; count < 50; count++) {
      device.run(
        fakeKernel("brief", {}, () => {}),
        1,
        {},
      );
      device.run(foreign(), { teams: [1], threads: [1] }, {});
    }
  };
  launchMany();
  const variable = await device.global(foreign(), "counter", "u32");
  expect(plugin.calls.filter((name) => name === "load")).toHaveLength(101);
  await collect(() => plugin.live.module === 1);
  expect(plugin.live.module).toBe(1);
  await device.fill(variable, 1);
});

test("a forgotten runtime gives everything back, after its queues, regions and held work are done", async () => {
  const [door, inside] = [gate(), gate()];
  const x = ints(0);
  inside.shut();
  const start = async () => {
    const { device, plugin } = await open({ streams: true, delay: door.delay });
    return { plugin, queues: [device.queue()] };
  };
  const { plugin, queues } = await start();
  await collect();
  const region = (() => queues[0].data({ tofrom: [x] }, inside.delay))();
  (() => void queues.pop().run(add, 1, { x, by: 1 }))();
  await collect();
  inside.open();
  await region;
  await collect(() => plugin.live.device === 0);
  expect([x[0], plugin.live, plugin.violations]).toEqual([1, NOTHING_LIVE, []]);

  const second = await start();
  door.shut();
  (() => {
    const queue = second.queues.pop();
    for (let count = 0; count < 300; count++) queue.run(add, 1, { x, by: 1 });
  })();
  await collect();
  door.open();
  await collect(() => second.plugin.live.device === 0);
  expect([x[0], second.plugin.live]).toEqual([301, NOTHING_LIVE]);
});

test("a loop that awaits ready keeps memory flat", async () => {
  let calls = 0;
  const delay = () => (++calls % 500 === 0 ? 1 : 0);
  const { device, plugin } = await openChecked({ streams: true, delay });
  const [other, x] = [device.queue(), device.alloc("i32", 1)];
  const heapAfter = async (rounds) => {
    for (let round = 0; round < rounds; round++) {
      await device.ready;
      await other.ready;
      const launch = device.run(add, 1, { x, by: 1 });
      if (round % 10 === 0) other.waitFor(launch);
      device.run(check, 1, { bad: false });
    }
    plugin.calls.length = 0;
    gc();
    return process.memoryUsage().heapUsed;
  };
  const before = await heapAfter(5000);
  const after = await heapAfter(50_000);
  // Holding on to 100,000 operations would take tens of megabytes.
  expect(after - before).toBeLessThan(1.5e6);
  expect(await device.run(sum, 1, { x })).toBe(55_000);
});

test("forgotten DeviceArrays do not fill a device, even in a loop that awaits only finished work", async () => {
  // The memory is out of the collector's sight, as a GPU's is.
  let used = 0;
  const alloc = (_, bytes) => {
    if (used + bytes > capacity) throw new OffloadError("OUT_OF_MEMORY", "It is full.");
    used += bytes;
    return { bytes };
  };
  const free = (_, { bytes }) => {
    used -= bytes;
  };
  const { runtime, device } = await open({ symbols: { alloc, free, fill() {} } });
  let capacity = 2 ** 28;
  for (let round = 0; round < 20; round++) await device.fill(device.alloc("f32", 2 ** 23), 1);
  // With room to spare, they are collected long before it is full.
  capacity = Number.POSITIVE_INFINITY;
  for (let round = 0; round < 60; round++) await device.fill(device.alloc("f32", 2 ** 23), 1);
  expect(device.stats().liveBytes).toBeLessThan(50 * 2 ** 25);
  await runtime.close();
});

test("a DeviceArray keeps its runtime open", async () => {
  const array = await open().then(({ device }) => device.from(ints(4)));
  await collect();
  expect(await array.read()).toEqual(ints(4));
});

test("a held launch takes about half a kilobyte, though its arrays are not mapped", async () => {
  const { device } = await openChecked({ mode: "managed" });
  const [x, y, count] = [ints(0), ints(0), 50_000];
  device.callback(() => {});
  gc();
  const before = process.memoryUsage().heapUsed;
  for (let launch = 0; launch < count; launch++) device.run(mix, 1, { x, y });
  gc();
  expect((process.memoryUsage().heapUsed - before) / count).toBeLessThan(600);
});
