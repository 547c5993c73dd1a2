/** What needs a process of its own: node scenarios.mjs NAME. It runs the built packages. */
import { once } from "node:events";
import { isMainThread, parentPort, Worker, workerData } from "node:worker_threads";
import { kernel } from "@offload-ts/compiler";
import { createRuntime } from "@offload-ts/core";
import cpu from "../../dist/index.js";

const count = kernel({ x: "i32[]" }, ({ x }, { i }) => void x[i]++);
const forever = kernel({ x: "i32[]" }, ({ x }, { i }) => {
  while (x[i] >= 0) x[i] = (x[i] + 1) & 0xffff;
});

const runtime = await createRuntime({ plugins: [cpu] });
const device = runtime.device();
const x = new Int32Array(2 ** 20);
const start = (scenario) => new Worker(new URL(import.meta.url), { workerData: scenario });

async function startForever() {
  device.run(forever, x.length, { x });
  while (!x.some(Boolean)) await new Promise((resume) => setTimeout(resume, 5));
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
  async stuck() {
    await startForever();
    return "running";
  },
};

const answer = await scenarios[isMainThread ? process.argv[2] : workerData]();
if (!isMainThread) parentPort.postMessage(answer);
else if (answer) console.log(answer);
