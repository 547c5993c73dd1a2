/** What needs a process of its own: node scenarios.mjs NAME. It runs the built packages. */
import assert from "node:assert/strict";
import { AsyncLocalStorage, createHook } from "node:async_hooks";
import { once } from "node:events";
import { existsSync, statSync } from "node:fs";
import { isMainThread, parentPort, Worker, workerData } from "node:worker_threads";
import { kernel } from "@offload-ts/compiler";
import { createRuntime } from "@offload-ts/core";
import cpu from "../../dist/index.js";

const count = kernel({ x: "i32[]" }, ({ x }, { i }) => void x[i]++);
const forever = kernel({ x: "i32[]" }, ({ x }, { i }) => {
  while (x[i] >= 0) x[i] = (x[i] + 1) & 0xffff;
});

const untilFlag = kernel({ x: "i32[]", flag: "i32[]" }, ({ x, flag }, { i, atomicAdd }) => {
  do atomicAdd(x, i, 1);
  while (atomicAdd(flag, 0, 0) === 0);
});
const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

// As a polyfill or a library of "primordials" would keep it.
const { transfer } = ArrayBuffer.prototype;

const name = isMainThread ? process.argv[2] : workerData;
const storage = new AsyncLocalStorage();
if (name === "hooks") {
  createHook({ init() {}, before() {}, after() {}, destroy() {} }).enable();
  storage.enterWith("first");
}

const runtime = await createRuntime({ plugins: [cpu] });
const device = runtime.device();
const x = new Int32Array(2 ** 20);
const start = (scenario) => new Worker(new URL(import.meta.url), { workerData: scenario });

async function startForever() {
  device.run(forever, x.length, { x });
  while (!x.some(Boolean)) await pause(5);
}

const scenarios = {
  async describe() {
    await device.run(count, x.length, { x });
    return JSON.stringify({ id: device.id, last: x.at(-1), skipped: runtime.skipped });
  },
  pending() {
    for (let launch = 0; launch < 100; launch++) device.run(count, x.length, { x });
    process.on("exit", () => console.log(x.at(-1)));
  },
  async exit() {
    await startForever();
    console.log("running");
    process.exit(0);
  },
  async workers() {
    const answers = [1, 2, 3, 4].map(() => once(start("describe"), "message"));
    const doomed = start("stuck");
    await once(doomed, "message");
    const lasts = (await Promise.all(answers)).map(([answer]) => JSON.parse(answer).last);
    await doomed.terminate();
    await device.run(count, x.length, { x });
    return [...lasts, x.at(-1)].join();
  },
  async terminated() {
    const end = async (milliseconds) => {
      const worker = start("busy");
      await once(worker, "message");
      await pause(milliseconds);
      await worker.terminate();
    };
    for (const milliseconds of [0, 8]) await Promise.all([end(milliseconds), end(milliseconds + 1)]);
    await device.run(count, x.length, { x });
    return `${x.at(-1)}`;
  },
  async busy() {
    await startForever();
    const churn = async () => {
      for (const queue = device.queue(); ; ) await queue.run(count, 2 ** 22, { x: new Int32Array(2 ** 22) });
    };
    await device.queue().run(count, 2 ** 22, { x: new Int32Array(2 ** 22) });
    for (let k = 0; k < 3; k++) churn();
    return "running";
  },
  async hooks() {
    const answers = runtime.devices.map((each) =>
      storage.run("kept", async () => {
        const y = new Int32Array(2 ** 24);
        await each.run(count, y.length, { x: y });
        return `${each.id} ${y.at(-1)} ${storage.getStore()}`;
      }),
    );
    return (await Promise.all(answers)).join(", ");
  },
  async transfer() {
    const ways = [(buffer) => void structuredClone(buffer, { transfer: [buffer] })];
    for (const bytes of transfer ? [0, 8, 2 ** 27] : []) {
      ways.push((buffer) => {
        const moved = structuredClone(buffer, { transfer: [buffer] });
        const resized = transfer.call(moved, bytes);
        assert.deepEqual([moved.detached, resized.byteLength], [true, bytes]);
        assert(bytes === 0 || new Int32Array(resized)[0] > 0);
      });
    }
    const codes = [];
    for (const detach of ways) {
      const [y, flag] = [new Int32Array(2 ** 24), new Int32Array(1)];
      const launch = device.run(untilFlag, y.length - 1, { x: y.subarray(0, -1), flag });
      while (y[0] === 0) await pause(1);
      // Another launch on the same buffer comes and goes.
      await device.queue().run(untilFlag, 1, { x: y.subarray(-1), flag: Int32Array.of(1) });
      detach(y.buffer);
      gc();
      await pause(20);
      flag[0] = 1;
      codes.push(await launch.catch(({ code }) => code));
    }
    gc();
    await pause(20);
    return `${codes.join(" ")} ${process.memoryUsage().arrayBuffers < 2 ** 25 ? "freed" : "kept"}`;
  },
  async compiling() {
    const { PIDS, ENDING } = process.env;
    const worker = ENDING === "terminate" ? start("describe") : void device.run(count, x.length, { x });
    while (!existsSync(PIDS) || statSync(PIDS).size === 0) await pause(5);
    if (worker) await worker.terminate();
    else if (ENDING === "exit") process.exit(0);
    else process.kill(process.pid, ENDING);
  },
  async stuck() {
    await startForever();
    return "running";
  },
};

const answer = await scenarios[name]();
if (!isMainThread) parentPort.postMessage(answer);
else if (answer) console.log(answer);
