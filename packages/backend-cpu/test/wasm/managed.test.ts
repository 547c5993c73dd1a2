import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { kernel } from "@offload-ts/compiler";
import { createRuntime } from "@offload-ts/core";
import { afterAll, expect, test } from "vitest";
import cpu from "../../src/index.ts";
import { platform } from "../../src/platform/node.ts";
import { driverOn } from "../../src/wasm/index.ts";

const runtime = await createRuntime({ plugins: [{ ...cpu, scan: () => [driverOn(platform)] }] });
const device = runtime.device();
afterAll(() => runtime.close());

const add = kernel({ x: "i32[]", y: "i32[]" }, ({ x, y }, { i }) => {
  y[i] += x[i];
});

test("an allocShared array's buffer is that array and nothing else", async () => {
  const [x, y] = [device.allocShared("i32", 1000).fill(1234), device.allocShared("i32", 3)];
  await device.run(add, 3, { x, y });
  expect([...new Int32Array(y.buffer)]).toEqual([1234, 1234, 1234]);
});

test("a worker shares the array that it was posted", async () => {
  const y = device.allocShared("i32", 4);
  const code =
    "const w = require('worker_threads'); w.parentPort.once('message', () => w.parentPort.postMessage([...w.workerData]))";
  const worker = new Worker(code, { eval: true, workerData: y, execArgv: [] });
  await device.run(add, 4, { x: Int32Array.of(1, 2, 3, 4), y });
  worker.postMessage("look");
  expect((await once(worker, "message"))[0]).toEqual([1, 2, 3, 4]);
});

test("views that overlap, across pages, are one memory to the kernel", async () => {
  const whole = device.allocShared("i32", 50_001).fill(1);
  const twice = kernel({ x: "i32[]", y: "i32[]" }, ({ x, y }, { i }) => {
    x[i + 7] += 1;
    y[i] *= x[i + 7];
  });
  await device.run(twice, 30_000, { x: whole.subarray(8000), y: whole.subarray(8007) });
  expect(whole.findIndex((value, at) => value !== (at >= 8007 && at < 38_007 ? 4 : 1))).toBe(-1);
});

test("the atomics of launches on several queues all count", async () => {
  const count = kernel({ counts: "i32[]" }, ({ counts }, { i, atomicAdd }) => {
    atomicAdd(counts, i % 10_000, 1);
  });
  const counts = device.allocShared("i32", 10_000);
  await device.enter({ to: [counts] });
  await Promise.all([1, 2, 3, 4].map((k) => device.queue().run(count, k * 1e6, { counts })));
  await device.exit({ from: [counts] });
  expect(new Set(counts)).toEqual(new Set([1000]));
});

test("a running kernel and the host see each other's stores, and none undoes its neighbour", async () => {
  const handshake = kernel({ bytes: "u8[]", flag: "i32[]" }, ({ bytes, flag }, { atomicAdd }) => {
    bytes[0] = 1;
    while (atomicAdd(flag, 0, 0) === 0);
    bytes[2] = 3;
    bytes[6] = 7;
  });
  const [bytes, flag] = [device.allocShared("u8", 7), device.allocShared("i32", 1)];
  const running = device.run(handshake, 1, { bytes, flag });
  while (bytes[0] === 0) await new Promise((resume) => setTimeout(resume, 1));
  bytes[1] = 2;
  flag[0] = 1;
  await running;
  expect([...bytes]).toEqual([1, 2, 3, 0, 0, 0, 7]);
});

test("a launch that does not fit the heap fails, and leaves its arrays usable", async () => {
  const y = device.allocShared("i32", 1);
  const first = kernel({ y: "i32[]", x: "i32[]" }, ({ y, x }) => {
    y[0] += x[0];
  });
  const x = device.allocShared("i32", 2 ** 30 - 1);
  await expect(device.run(first, 1, { y, x })).rejects.toMatchObject({ code: "OUT_OF_MEMORY" });
  await device.run(first, 1, { y, x: Int32Array.of(5) });
  expect(y[0]).toBe(5);
});
