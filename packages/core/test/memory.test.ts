import { describe, expect, test, vi } from "vitest";
import { createRuntime } from "../src/index.ts";
import { decideMemory } from "../src/memory/decision.ts";
import { sizeClass } from "../src/memory/pool.ts";
import { fakePlugin } from "./support/fake-plugin.ts";
import { onEveryFlavour, openChecked } from "./support/flavours.ts";
import { add, ints, sum } from "./support/kernels.ts";

test.each([
  [{ integrated: true, pageableAccess: true }, "shared", "shared"],
  [{ integrated: true, pageableAccess: true, managed: true }, "shared", "shared"],
  [{ pageableAccess: true, managed: true }, "managed", "shared"],
  [{ pageableAccess: true }, "discrete", "shared"],
  [{ managed: true }, "managed", "managed"],
  [{ integrated: true }, "discrete", "discrete"],
  [{ pinned: true }, "discrete", "discrete"],
])("%j is %s, and %s with direct", (facts, auto, direct) => {
  const decisions = ["auto", "direct", "copy"].map((setting) => decideMemory(facts, setting));
  expect(decisions.map(({ mode }) => mode)).toEqual([auto, direct, "discrete"]);
  for (const { reason } of decisions) expect(reason).toMatch(/^[A-Z].{30,}\.$/);
});

describe("allocShared", () => {
  test.each([
    ["shared", "auto", undefined, 0],
    ["managed", "auto", "allocManaged", 0],
    ["managed", "copy", "allocPinned", 8],
    ["discrete", "auto", "allocPinned", 8],
  ])("on a %s device with memory %s comes from %s", async (mode, memory, symbol, copied) => {
    const { runtime, device, plugin } = await openChecked({ mode }, { memory });
    const x = device.allocShared("i32", 2);
    expect(plugin.calls.find((name) => name.startsWith("alloc"))).toBe(symbol);
    await device.run(add, 2, { x, by: 3 });
    expect(device.stats().bytesFromDevice).toBe(copied);
    await runtime.close();
    expect([...x]).toEqual([3, 3]);
  });

  test("of a GPU cannot be transferred, since the new owner would outlive the memory", async () => {
    const { device, plugin } = await openChecked({ streams: true });
    const { buffer } = device.allocShared("i32", 2);
    await tryToDetach(buffer);
    // Node 21 to 23 cannot guard a buffer of this plugin's size, so there the array is an ordinary one.
    expect(buffer.byteLength > 0).toBe(plugin.live.host > 0);
  });

  test("is ordinary memory to another device", async () => {
    const { runtime, device } = await openChecked({ mode: "managed", found: [{}, {}] });
    const x = device.allocShared("i32", 2);
    await runtime.device(1).run(add, 2, { x, by: 3 });
    expect([[...x], runtime.device(1).stats().bytesFromDevice]).toEqual([[3, 3], 8]);
  });
});

async function tryToDetach(buffer) {
  const ways = [
    () => structuredClone(buffer, { transfer: [buffer] }),
    () => ArrayBuffer.prototype.transfer.call(buffer, 4),
    () => new ReadableStream({ type: "bytes", start: (stream) => stream.enqueue(new Uint8Array(buffer)) }),
  ];
  await Promise.allSettled(ways.map(async (detach) => detach()));
}

describe("a GPU that shares the host's memory", () => {
  test.each([3, 2 ** 14])("works in place on %i elements only if they cannot be detached", async (length) => {
    const { device } = await openChecked({ mode: "shared", streams: true });
    const warn = vi.fn();
    process.on("warning", warn);
    const x = new Int32Array(length);
    await device.run(add, length, { x, by: 3 });
    expect(x[2]).toBe(3);
    await tryToDetach(x.buffer);
    process.off("warning", warn);
    expect(x.length === 0).toBe(device.stats().bytesFromDevice > 0);
    expect(warn).not.toHaveBeenCalled();
  });

  test("works in place on what allocShared gave", async () => {
    const { device } = await openChecked({ mode: "shared", streams: true });
    const x = device.allocShared("i32", 3);
    await device.run(add, 3, { x, by: 3 });
    await tryToDetach(x.buffer);
    expect([[...x], device.stats().bytesFromDevice]).toEqual([[3, 3, 3], 0]);
  });

  test("leaves a WebAssembly memory free to grow", async () => {
    const { device } = await openChecked({ mode: "shared", streams: true });
    const memory = new WebAssembly.Memory({ initial: 1 });
    await device.run(add, 2, { x: new Int32Array(memory.buffer, 0, 2), by: 3 });
    memory.grow(1);
    expect([...new Int32Array(memory.buffer, 0, 3)]).toEqual([3, 3, 0]);
  });
});

test.each([
  ["alloc", "f8", 1, "ARGUMENT"],
  ["alloc", "f32", -1, "ARGUMENT"],
  ["allocShared", "f32", 1.5, "ARGUMENT"],
  ["alloc", "f64", 2 ** 52, "OUT_OF_MEMORY"],
  ["allocShared", "f64", 2 ** 48, "OUT_OF_MEMORY"],
])("%s(%s, %d) is %s", async (name, type, length, code) => {
  const { device } = await openChecked({ mode: "shared" });
  expect(() => device[name](type, length)).toThrow(expect.objectContaining({ code }));
});

describe("the pool", () => {
  test("rounds sizes up by at most an eighth, to a size that it rounds no further", () => {
    for (let bytes = 1; bytes < 2 ** 40; bytes = Math.ceil(bytes * 1.07)) {
      expect(sizeClass(bytes)).toBeGreaterThanOrEqual(bytes);
      expect(sizeClass(bytes)).toBeLessThanOrEqual(Math.max(bytes * 1.125, bytes + 255));
      expect(sizeClass(sizeClass(bytes))).toBe(sizeClass(bytes));
    }
  });

  test("5,000 rounds of varying size reuse memory, stay under the cap and leave nothing live", async () => {
    const plugin = fakePlugin({ streams: true });
    const runtime = await createRuntime({ plugins: [{ ...plugin, poolBytes: 50_000 }] });
    const device = runtime.device();
    for (let round = 0; round < 5000; round++) {
      await device.run(add, 1, { x: new Int32Array(1 + (((round >> 2) * 7919) % 3000)), by: 1 });
      if (plugin.live.bytes > 50_000) expect.fail(`the pool holds ${plugin.live.bytes} bytes`);
    }
    expect(plugin.calls.filter((name) => name === "alloc").length).toBeLessThan(1300);
    expect([device.stats().liveBytes, plugin.live.event, plugin.live.stream, plugin.live.module]).toEqual([0, 0, 1, 1]);
  });

  test("is emptied before the device counts as full, and gives up its rounding too", async () => {
    const { device } = await openChecked({ capacity: 10_000 });
    device.alloc("u8", 6000).free();
    const all = device.alloc("u8", 10_000);
    expect(() => device.alloc("u8", 1)).toThrow(expect.objectContaining({ code: "OUT_OF_MEMORY" }));
    await expect(device.enter({ to: [ints(1)] })).rejects.toMatchObject({ code: "OUT_OF_MEMORY" });
    all.free();
    expect(await device.run(sum, 1, { x: ints(1) })).toBe(1);
  });

  test("with poolBytes 0, memory is exact and freed at once", async () => {
    const plugin = fakePlugin();
    const array = (await createRuntime({ plugins: [{ ...plugin, poolBytes: 0 }] })).device().alloc("u8", 5);
    expect(plugin.live.bytes).toBe(5);
    array.free();
    array.free();
    expect(plugin.live.bytes).toBe(0);
  });
});

onEveryFlavour((open) => {
  const contents = async (device, array) => {
    const host = new Int32Array(array.length);
    await device.copy(host, array);
    return [...host];
  };

  test("queued launches that each fill the device take turns", async () => {
    const { device } = await open({ capacity: 5000 });
    const totals = [1, 2, 3].map((value) => device.run(sum, 1, { x: new Int32Array(1000).fill(value) }));
    expect(await Promise.all(totals)).toEqual([1000, 2000, 3000]);
  });

  test("copy goes through three devices in one queue's order", async () => {
    const { runtime, device } = await open({ found: [{}, {}, {}] });
    const [a, b, c, d] = [0, 1, 1, 2].map((index) => runtime.device(index).alloc("i32", 3));
    device.copy(a, ints(1, 2, 3));
    device.run(add, 3, { x: a, by: 10 });
    device.copy(b, a);
    device.fill(b.subarray(0, 1), -7);
    device.copy(c, b);
    device.copy(d.subarray(1), c.subarray(0, 2));
    for (const array of [a, b, c]) array.free();
    expect(await contents(device, d)).toEqual([0, -7, 12]);
  });

  test("copy within one array moves it, in either direction", async () => {
    const { device } = await open();
    const x = device.alloc("i32", 4);
    device.copy(x, ints(1, 2, 3, 4));
    device.copy(x.subarray(1), x.subarray(0, 3));
    expect(await contents(device, x)).toEqual([1, 1, 2, 3]);
    device.copy(x.subarray(0, 3), x.subarray(1));
    expect(await contents(device, x)).toEqual([1, 2, 3, 3]);
  });

  test("fill converts as a typed array does", async () => {
    const { device } = await open();
    for (const host of [new Uint8ClampedArray(3), new Int16Array(3), new Float64Array(3)]) {
      const array = device.alloc({ 1: "u8c", 2: "i16", 8: "f64" }[host.BYTES_PER_ELEMENT], 3);
      device.fill(array.subarray(1), 70000.25);
      await device.copy(host, array);
      expect(host).toEqual(host.constructor.of(0, 70000.25, 70000.25));
    }
  });

  test("copy refuses arrays that differ", async () => {
    const { device } = await open();
    await expect(device.copy(ints(1), device.alloc("i32", 2))).rejects.toThrow("is i32[1] and the source is i32[2]");
    await expect(device.copy(ints(1), new Float32Array(1))).rejects.toThrow("f32[1]");
    await device.copy(device.alloc("i32", 0), ints());
  });
});

test("an overlapping copy of more than one staging piece", async () => {
  const { device } = await openChecked({ streams: true, extras: false });
  const host = new Int32Array(9 * 2 ** 20).map((_, index) => index);
  const x = device.alloc("i32", host.length);
  device.copy(x, host);
  device.copy(x.subarray(3), x.subarray(0, -3));
  await device.copy(host, x);
  expect(host.findIndex((value, index) => index >= 3 && value !== index - 3)).toBe(-1);
});
