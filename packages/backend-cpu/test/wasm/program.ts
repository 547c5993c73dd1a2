/** Run in a child process, as a minified bundle. Its argument names the scenario. */
import { isMainThread, parentPort, Worker, workerData } from "node:worker_threads";
import { kernel } from "@offload-ts/compiler";
import { createRuntime } from "@offload-ts/core";
import cpu from "../../src/index.ts";

const count = kernel(
  { steps: "u32" },
  ({ steps }, { i }) => {
    let total = 0;
    for (let k = 0; k < steps; k++) total = (total + ((k ^ i) & 1)) | 0;
    return total;
  },
  { reduce: "+" },
);

const device = (await createRuntime({ plugins: [cpu] })).device("cpu:wasm");
const long = () => device.run(count, 1000, { steps: 400_000 });
const endless = () => device.run(count, 1e6, { steps: 4e9 });

const scenarios = {
  async idle() {
    console.log(await long());
  },
  async pending() {
    await long();
    for (let k = 0; k < 100; k++) device.run(count, 1000, { steps: 10_000 });
    long().then(console.log);
  },
  async exit() {
    console.log(await long());
    endless();
    setTimeout(() => process.exit(0), 50);
  },
  async threads() {
    const answers = ["answer", "answer", "endless"].map(async (role) => {
      const worker = new Worker(process.argv[1], { workerData: role });
      const answer = await new Promise((resolve) => worker.once("message", resolve));
      if (role === "endless") await worker.terminate();
      return answer;
    });
    console.log([...new Set(await Promise.all(answers))].join());
  },
  /** Twice what the memory holds, with no timer and no request for a collection. */
  async garbage() {
    for (let k = 0; k < 2048; k++) {
      device.allocShared("u8", 2 ** 22);
      await device.run(count, 1, { steps: 1 });
    }
    console.log(await long());
  },
};

if (isMainThread) await scenarios[process.argv[2]]();
else {
  const answer = await long();
  if (workerData === "endless") endless();
  setTimeout(() => parentPort.postMessage(answer), 50);
}
