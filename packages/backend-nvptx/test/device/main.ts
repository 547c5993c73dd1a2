/** Runs the checks on a real GPU, with those that need a process or a thread of their own. */
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { isMainThread, parentPort, Worker, workerData } from "node:worker_threads";
import plugin from "@offload-ts/backend-nvptx";
import { kernel } from "@offload-ts/compiler";
import { createRuntime, kernelFromImages } from "@offload-ts/core";
import { CHECKS, runCheck } from "./checks.ts";

const SCRIPT = fileURLToPath(import.meta.url);
const TRAP = ".version 7.0\n.target sm_70\n.address_size 64\n.visible .entry stop() {\n  trap;\n}";

const open = () => createRuntime({ plugins: [plugin], device: "nvptx", memory: "copy" });
const sum = kernel({ x: "i32[]" }, ({ x }, { i }) => x[i], { reduce: "+" });
const sumOf = (device, value) => device.run(sum, 2 ** 23, { x: new Int32Array(2 ** 23).fill(value) });

/** Each runs in a process of its own, and must end it by itself with status 0. */
const PROGRAMS = {
  async "a program ends with launches pending and nothing closed"() {
    const device = (await open()).device();
    const x = device.allocShared("i32", 1000);
    await sumOf(device, 1);
    for (let launch = 0; launch < 100; launch++) device.run(sum, 1000, { x });
  },
  async "workers each run a kernel, and one is ended in the middle"() {
    const workers = [1, 2, 3, 4, "endless"].map((value) => new Worker(SCRIPT, { workerData: value }));
    const answers = await Promise.all(workers.map(async (worker) => (await once(worker, "message"))[0] / 2 ** 23));
    await workers[4].terminate();
    assert.deepEqual(answers, [1, 2, 3, 4, 0]);
    assert.equal(await sumOf((await open()).device(), 5), 5 * 2 ** 23);
  },
  async "a trap loses the device, and the runtime still closes"() {
    const runtime = await open();
    const device = runtime.device();
    const stop = kernelFromImages({ entry: "stop", params: {}, images: [TRAP] });
    await assert.rejects(device.run(stop, { teams: [1], threads: [1] }, {}), { code: "DEVICE_LOST" });
    await assert.rejects(async () => sumOf(device, 1), { code: "DEVICE_LOST" });
    await runtime.close();
  },
};

function inProcess(name) {
  const child = spawnSync(process.execPath, [...process.execArgv, SCRIPT, name], { encoding: "utf8", timeout: 30_000 });
  assert.equal(child.status, 0, `${child.signal ?? ""} ${child.stderr}`);
}

async function runAll() {
  const isMissing = (need) => need !== "hardware" && spawnSync(need, ["--version"]).error !== undefined;
  const all = [...CHECKS, ...Object.keys(PROGRAMS).map((name) => ({ name, run: () => inProcess(name) }))];
  for (const check of all) {
    const missing = check.needs?.find(isMissing);
    try {
      if (missing !== undefined) console.log(`skipped ${check.name}: no ${missing}`);
      else console.log(`passed  ${check.name} ${(await runCheck(check, plugin)) ?? ""}`);
    } catch (error) {
      console.log(`FAILED  ${check.name}\n${String(error.message).slice(0, 1000)}`);
      process.exitCode = 1;
    }
  }
}

if (!isMainThread) {
  const device = (await open()).device();
  parentPort.postMessage(await sumOf(device, workerData === "endless" ? 0 : workerData));
  while (workerData === "endless") await sumOf(device, 1);
} else if (process.argv[2] !== undefined) {
  await PROGRAMS[process.argv[2]]();
} else {
  // The driver takes a second to start again once nothing holds the context.
  const holder = await open();
  holder.device().alloc("u8", 1);
  await runAll();
  await holder.close();
}
