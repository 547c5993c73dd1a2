import { setTimeout as sleep } from "node:timers/promises";
import { kernel } from "@offload-ts/compiler";
import { createRuntime } from "@offload-ts/core";
import { describe, expect, it, onTestFinished } from "vitest";
import { STATUS } from "../src/driver/constants.ts";
import { begin } from "./device/stop-checks.ts";
import { watched } from "./simulated.ts";

const endless = kernel({ x: "i32[]" }, ({ x }) => {
  for (let v = x[0]; v !== 1; x[1] = v) v = Math.imul(v, v + 2);
});
const adder = (amount: number) => kernel({ y: "i32[]" }, new Function("{ y }", `y[0] += ${amount};`));

/** Runs `check` while a kernel that never ends is running, and gives it the way to abort that. */
async function whileBusy(check) {
  const { watch, plugin } = watched({ blocks: true });
  const runtime = await createRuntime({ plugins: [{ ...plugin, poolBytes: 0 }], memory: "copy" });
  const [device] = runtime.devices;
  const [known, y] = [adder(1), device.from(new Int32Array(1))];
  await device.run(known, 1, { y });
  const stop = await begin({ runtime, device }, endless, 1, { x: device.from(new Int32Array(2)) });
  await check({ device, plugin, watch, known, y, stop });
  await runtime.close();
  expect([watch.blocked, watch.held]).toEqual([[], 0]);
}

describe("while a kernel runs for ever, on a driver that would wait for it", () => {
  it("a new kernel waits to be loaded, and others go on meanwhile", () =>
    whileBusy(async ({ device, known, y, stop }) => {
      const [late, seen] = [new Int32Array(1), new Int32Array(1)];
      const loading = device.queue().run(adder(7), 1, { y: late });
      await sleep(30);
      const other = device.queue();
      other.run(known, 1, { y });
      await other.copy(seen, y);
      expect([late[0], seen[0]]).toEqual([0, 2]);
      await Promise.all([stop(), loading]);
      expect(late[0]).toBe(7);
    }));

  it("memory is freed afterwards, even that of another runtime which has closed", () =>
    whileBusy(async ({ device, plugin, watch, known, stop }) => {
      await device.queue().run(known, 1, { y: new Int32Array(1) });
      const other = await createRuntime({ plugins: [plugin] });
      await other.devices[0].fill(other.devices[0].alloc("i32", 1), 1);
      await other.close();
      const freed = watch.count("cuMemFree");
      await stop();
      expect(watch.count("cuMemFree")).toBe(freed + 2);
    }));
});

it("the launches behind a long kernel never fill the queue of a driver that would then block", async () => {
  let stalled = true;
  const intercept = (name) => (stalled && name === "cuEventQuery" ? STATUS.NOT_READY : undefined);
  const { watch, plugin } = watched({ blocks: true, intercept });
  const runtime = await createRuntime({ plugins: [plugin], memory: "copy" });
  const [device] = runtime.devices;
  const [known, y] = [adder(1), device.from(new Int32Array(1))];
  for (let launch = 0; launch < 1500; launch++) device.run(known, 1, { y });
  await expect.poll(() => watch.count("cuLaunchKernel")).toBeGreaterThan(100);
  await sleep(30);
  expect(watch.count("cuLaunchKernel")).toBeLessThan(400);
  stalled = false;
  expect([...(await y.read())]).toEqual([1500]);
  await runtime.close();
});

describe("a download into an array that the program could transfer", () => {
  const BYTES = 2 ** 24;

  /** `direct` lists the copies into the program's arrays, and whether a turn of the event loop passed during each. */
  async function open(options = {}) {
    const direct = [];
    let [turn, current] = [0, undefined];
    const intercept = (name, [to]) => {
      if (name === "cuMemcpyDtoHAsync" && to.buffer.byteLength >= BYTES) {
        current = { turn, spansTurns: false };
        direct.push(current);
        queueMicrotask(() => turn++);
      }
      if (name === "cuEventQuery" && current) current.spansTurns = turn !== current.turn;
      if (name === "cuEventRecord" && current?.recorded) current = undefined;
      else if (name === "cuEventRecord" && current) current.recorded = true;
    };
    const runtime = await createRuntime({ plugins: [watched({ intercept, ...options }).plugin], memory: "copy" });
    onTestFinished(() => runtime.close());
    const [device] = runtime.devices;
    const source = device.alloc("u8", 3 * BYTES);
    await device.fill(source, 7);
    return { runtime, device, source, direct };
  }

  it("goes straight there only while no other code runs, and ends once the array is transferred", async () => {
    const { device, source, direct } = await open();
    const whole = new Uint8Array(3 * BYTES);
    await device.copy(whole, source);
    expect([whole[0], whole.at(-1), direct.map(({ spansTurns }) => spansTurns)]).toEqual([7, 7, [false, false]]);

    const array = new Uint8Array(3 * BYTES);
    const copied = device.copy(array, source).catch((error) => error);
    while (array[0] === 0) await new Promise(setImmediate);
    const taken = structuredClone(array, { transfer: [array.buffer] });
    expect([(await copied).code, taken.at(-1), direct.length]).toEqual(["ARGUMENT", 0, 3]);
  });

  it("is staged while a kernel runs, unless the buffer is shared", async () => {
    const { runtime, device, source, direct } = await open();
    const stop = await begin({ runtime, device }, endless, 1, { x: device.from(new Int32Array(2)) });
    for (const [Class, copies] of [
      [ArrayBuffer, 0],
      [SharedArrayBuffer, 1],
    ]) {
      const array = new Uint8Array(new Class(BYTES));
      await device.queue().copy(array, source.subarray(0, BYTES));
      expect([array.at(-1), direct.length]).toEqual([7, copies]);
    }
    await stop();
  });

  it("is staged where registered pages would not outlive the array", async () => {
    const { device, source, direct } = await open({ devices: [{ integrated: true, pageableAccess: true }] });
    const array = new Uint8Array(BYTES);
    await device.copy(array, source.subarray(0, BYTES));
    expect([array.at(-1), direct]).toEqual([7, []]);
  });
});
