import { kernel } from "@offload-ts/compiler";
import { createRuntime } from "@offload-ts/core";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { USAGE } from "../src/constants.ts";
import { bufferOf, pluginOn } from "../src/index.ts";
import { openGpu } from "../src/platform-node.ts";
import { useVulkan } from "./support/driver.ts";
import { failure, onOwnDevice, series } from "./support/runtime.ts";

const increment = () =>
  kernel({ y: "i32[]" }, ({ y }, { i }) => {
    y[i] += 1;
  });

test("pluginOn refuses anything but a device", () => {
  expect(() => pluginOn({})).toThrow(expect.objectContaining(failure("ARGUMENT", "GPUDevice")));
});

describe.runIf(useVulkan())("on the program's own device", () => {
  let gpu;
  let runtime;
  let device;
  beforeEach(async () => {
    ({ gpu, runtime, device } = await onOwnDevice());
  });
  afterEach(async () => {
    await runtime.close();
    gpu.destroy();
  });

  /** Changes the argument of every call of one of the device's methods. */
  function tamper(method, change) {
    const original = gpu[method].bind(gpu);
    Object.defineProperty(gpu, method, { configurable: true, value: (descriptor) => original(change(descriptor)) });
    return () => delete gpu[method];
  }

  test("private arrays past what WebGPU assures are UNSUPPORTED where it refuses them", async () => {
    const roomy = kernel({ y: "i32[]" }, ({ y }, { i }) => {
      const own = new Int32Array(2100);
      own[y[i]] = 1;
      y[i] = own[i];
    });
    tamper("createShaderModule", ({ code }) => ({ code: code.replace("var<private>", "var<refused>") }));
    await expect(device.run(roomy, 2, { y: new Int32Array(2) })).rejects.toMatchObject(
      failure("UNSUPPORTED", "8400 bytes of private arrays"),
    );
  });

  async function readDirectly({ buffer, offset, size }) {
    const staging = gpu.createBuffer({ size, usage: USAGE.MAP_READ | USAGE.COPY_DST });
    const encoder = gpu.createCommandEncoder();
    encoder.copyBufferToBuffer(buffer, offset, staging, 0, size);
    gpu.queue.submit([encoder.finish()]);
    await staging.mapAsync(1);
    return [...new Int32Array(staging.getMappedRange())];
  }

  test("the program reads a DeviceArray's buffer, and keeps its device after close", async () => {
    const used = device.alloc("i32", 6);
    await device.fill(used, 9);
    used.free();
    const array = device.alloc("i32", 6);
    const place = await bufferOf(array.subarray(1, 4));
    expect(await readDirectly(place)).toEqual([0, 0, 0]);
    await device.run(increment(), 2, { y: array.subarray(2) });
    expect(await readDirectly(place)).toEqual([0, 1, 1]);
    expect(place.buffer.usage & USAGE.VERTEX).toBe(USAGE.VERTEX);

    await expect(bufferOf(new Int32Array(1))).rejects.toMatchObject(failure("ARGUMENT", "DeviceArray"));
    array.free();
    await expect(bufferOf(array)).rejects.toMatchObject(failure("ARGUMENT", "freed"));
    await runtime.close();
    const buffer = gpu.createBuffer({ size: 4, usage: USAGE.COPY_SRC });
    expect(await readDirectly({ buffer, offset: 0, size: 4 })).toEqual([0]);
  });

  test("reduces without subgroups", async () => {
    const both = kernel({ x: "i32[]" }, ({ x }, { i }) => ({ whole: x[i] * 2 ** 20, real: x[i] / 2 }), {
      reduce: { whole: "+", real: "+" },
    });
    const x = series(Int32Array, 1001, (at) => at - 100);
    expect(await device.run(both, x.length, { x })).toEqual({ whole: 400_400 * 2 ** 20, real: 200_200 });
  });

  test("two ends of a buffer that is too long to bind are each in reach, but not together", async () => {
    const array = device.alloc("i32", 2 ** 25 + 1024);
    const [head, tail] = [array.subarray(0, 2), array.subarray(-3)];
    await device.run(increment(), 2, { y: tail });
    const seen = new Int32Array(3);
    await device.copy(seen, tail);
    expect([...seen]).toEqual([1, 1, 0]);
    const move = kernel({ x: "i32[]", y: "i32[]" }, ({ x, y }) => {
      y[0] = x[0];
    });
    await expect(device.run(move, 1, { x: tail, y: head })).rejects.toMatchObject(failure("UNSUPPORTED", "134217728"));
    expect(() => device.alloc("f32", 2 ** 27)).toThrow(expect.objectContaining(failure("OUT_OF_MEMORY", "268435456")));
  });

  test("queued launches share submits and a bind group", async () => {
    const [count, y] = [increment(), device.alloc("i32", 4)];
    await device.run(count, 4, { y });
    const spy = vi.fn((descriptor) => descriptor);
    tamper("createBindGroup", spy);
    tamper("createCommandEncoder", spy);
    for (let launch = 0; launch < 128; launch++) device.run(count, 4, { y });
    await device.finish();
    expect(spy.mock.calls).toEqual([[undefined], [undefined]]);
    expect(await readDirectly(await bufferOf(y))).toEqual([129, 129, 129, 129]);
  });

  test("a loop with a 64-bit division is not unrolled, which could stall the driver's compiler", async () => {
    const spy = vi.fn((descriptor) => descriptor);
    tamper("createShaderModule", spy);
    const power = kernel({ y: "i32[]", rounds: "i32" }, ({ y, rounds }, { i }) => {
      for (let round = 0; round < rounds; round++) y[i] = (y[i] * 16807) % 2147483647;
    });
    const y = Int32Array.of(1);
    await device.run(power, 1, { y, rounds: 5 });
    expect(y[0]).toBe(1144108930);
    // Four items a thread, and one for the edge of the range.
    expect(spy.mock.lastCall[0].code.match(/= rem_wide\(/g).length).toBeLessThanOrEqual(5);
  });

  test.each([
    ["a failed compile", "createShaderModule", ({ code }) => ({ code: `${code} nonsense` }), "nonsense"],
    [
      "a failed pipeline",
      "createComputePipelineAsync",
      (it) => ({ ...it, compute: { ...it.compute, entryPoint: "x" } }),
      '"x"',
    ],
    ["a validation error", "createBindGroup", (it) => ({ ...it, entries: it.entries.slice(1) }), "entries"],
    ["a failed allocation", "createBuffer", (it) => ({ ...it, size: 2 ** 40 }), "Allocating"],
  ])("%s rejects each launch and writes nothing, until it is mended", async (_, method, change, text) => {
    const [count, y] = [increment(), Int32Array.of(5, 6)];
    const mend = tamper(method, change);
    for (let attempt = 0; attempt < 3; attempt++) {
      await expect(device.run(count, 2, { y })).rejects.toMatchObject(failure("DRIVER", text));
    }
    expect([...y]).toEqual([5, 6]);
    mend();
    await device.run(count, 2, { y });
    expect([...y]).toEqual([6, 7]);
  });

  test("a lost device rejects the launch and all behind it, and host arrays keep their contents", async () => {
    const [count, y] = [increment(), Int32Array.of(5, 6)];
    await device.run(count, 2, { y });
    const launches = [device.run(count, 2, { y }), device.run(count, 2, { y })];
    gpu.destroy();
    for (const { reason } of await Promise.allSettled(launches)) expect(reason).toMatchObject(failure("DEVICE_LOST"));
    await expect(device.run(count, 2, { y })).rejects.toMatchObject(failure("DEVICE_LOST", "destroyed"));
    expect([...y]).toEqual([6, 7]);
  });
});

test.runIf(useVulkan())("a device in compatibility mode, with teams of 128, runs loops, fills and copies", async () => {
  const adapter = await (await openGpu()).requestAdapter({ featureLevel: "compatibility" });
  const gpu = await adapter.requestDevice();
  expect(gpu.limits.maxComputeInvocationsPerWorkgroup).toBe(128);
  const runtime = await createRuntime({ plugins: [pluginOn(gpu)] });
  const device = runtime.device("webgpu");
  const bytes = device.alloc("u8", 2000);
  device.fill(bytes.subarray(1, 999), 3);
  device.copy(bytes.subarray(1001), bytes.subarray(0, 999));
  const total = kernel({ x: "u8[]" }, ({ x }, { i }) => x[i], { reduce: "+" });
  expect(await device.run(total, 2000, { x: bytes })).toBe(2 * 998 * 3);
  const wide = kernel({ y: "i32[]" }, ({ y }, { thread }) => void y[thread.x]++, { threads: [256] });
  await expect(device.run(wide, { teams: [1] }, { y: new Int32Array(256) })).rejects.toMatchObject(
    failure("UNSUPPORTED", "128"),
  );
  await runtime.close();
  gpu.destroy();
});
