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

const first = kernel({ x: "f32[]" }, ({ x }) => x[0], { reduce: "+" });

const device = (await createRuntime({ plugins: [cpu] })).device("cpu:wasm");
const long = () => device.run(count, 1000, { steps: 400_000 });
const endless = () => device.run(count, 1e6, { steps: 4e9 });

/** Each use of this goes through 1.5 GiB or more, with no timer and no request for a collection. */
async function inLittleMemory(turns, action) {
  for (let k = 0; k < turns; k++) await action();
  const mebibytes = process.resourceUsage().maxRSS / 1024;
  console.log(mebibytes < 1200 ? await long() : `${mebibytes} MiB`);
}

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
  async garbage() {
    await inLittleMemory(48, () =>
      device.run(first, 1, {
        x: device
          .allocShared("f32", 2 ** 23)
          .fill(1)
          .subarray(0, 1),
      }),
    );
  },
  async forgotten() {
    await inLittleMemory(160, () => device.fill(device.alloc("f32", 2 ** 23), 1));
  },
  async reopened() {
    const [closed, x] = [[], new Float32Array(2 ** 24)];
    await inLittleMemory(24, async () => {
      closed.push(await createRuntime({ plugins: [cpu] }));
      await closed.at(-1).device("cpu:wasm").run(first, 1, { x });
      await closed.at(-1).close();
    });
  },
};

if (isMainThread) await scenarios[process.argv[2]]();
else {
  const answer = await long();
  if (workerData === "endless") endless();
  setTimeout(() => parentPort.postMessage(answer), 50);
}
