import { describe, expect, test } from "vitest";
import { needs } from "../../../test-support/tools.ts";
import { PRELUDE, runProgram } from "./support.ts";

const DEVICES = [...(needs("cc") ? ["cpu:native"] : []), "cpu:wasm", "nvptx-sim"];

describe.each(DEVICES)("on %s", (selector) => {
  const run = (source) => runProgram(source, { env: { OFFLOAD_DEVICE: selector } });

  test.each([
    ["without close", ""],
    ["with close", "await runtime.close();"],
    ["after the runtime is collected", "runtime = device = undefined; gc(); await sleep(10); gc();"],
  ])("a program with 100 launches pending finishes them and exits, %s", async (_, ending) => {
    const outcome = await run(`
      let runtime = await createRuntime();
      let device = runtime.device();
      const x = device.allocShared("f32", 4096);
      device.alloc("f32", 16);
      device.enter({ to: [new Float32Array(8)] });
      for (let count = 0; count < 100; count++) device.run(add, x.length, { x, by: 1 });
      process.on("exit", () => console.log(x[4095]));
      ${ending}
    `);
    expect(outcome).toEqual({ status: 0, stdout: "100", stderr: "" });
  });

  test("four workers each get their answer, a fifth is ended mid-launch, and the parent lives", async () => {
    const worker = `${PRELUDE}
      import { parentPort, workerData } from "node:worker_threads";
      const device = (await createRuntime()).device();
      if (workerData === 5) {
        const x = new Int32Array(256);
        await device.run(spin, 256, { x, n: 1 });
        const endless = device.run(spin, 256, { x, n: 2e9 });
        parentPort.postMessage("running");
        await endless;
      }
      const x = new Float32Array(5000);
      await device.run(add, x.length, { x, by: workerData });
      parentPort.postMessage(x[4999]);
    `;
    const outcome = await run(`
      import { once } from "node:events";
      import { Worker } from "node:worker_threads";
      const url = new URL("data:text/javascript," + encodeURIComponent(${JSON.stringify(worker)}));
      const workers = [1, 2, 3, 4, 5].map((workerData) => new Worker(url, { workerData, execArgv: [] }));
      const answers = workers.map(async (worker) => (await once(worker, "message"))[0]);
      await answers[4];
      await sleep(200);
      await workers[4].terminate();
      const x = new Float32Array(1);
      await (await createRuntime()).device().run(add, 1, { x, by: 6 });
      console.log([...(await Promise.all(answers)), x[0]].join());
    `);
    expect(outcome).toEqual({ status: 0, stdout: "1,2,3,4,running,6", stderr: "" });
  });
});

describe("an error", () => {
  const run = (source) =>
    runProgram(
      `const runtime = await createRuntime();
       const device = runtime.device();
       const x = new Float32Array(4);
       const fail = (queue) => {
         queue.run(add, 5, { x: new Float32Array(4), by: 1 });
         for (let count = 0; count < 10; count++) queue.run(add, 4, { x, by: 1 });
       };
       ${source}`,
      { env: { OFFLOAD_DEVICE: "cpu:wasm" } },
    );

  test("that is never received ends the program as an unhandled rejection", async () => {
    const { status, stderr } = await run("fail(device);");
    expect(status).toBe(1);
    expect(stderr).toMatch(/\nOffloadError: [\s\S]*code: 'BOUNDS'/);
  });

  test("is one unhandled rejection, however many queues and operations share it", async () => {
    const outcome = await run(`
      process.on("unhandledRejection", (error) => console.log(error.code));
      fail(device);
      device.queue().waitFor(device);
      device.data({ to: [x] }, () => {});
      await runtime.close();
    `);
    expect(outcome).toEqual({ status: 0, stdout: "BOUNDS", stderr: "" });
  });

  test("is an unhandled rejection as soon as nothing can receive it", async () => {
    const outcome = await run(`
      let raised = false;
      process.on("unhandledRejection", (error) => { raised = error.code; });
      (() => void device.queue().run(add, 5, { x: 1, by: 1 }))();
      for (let round = 0; round < 100 && !raised; round++) { await sleep(5); gc(); }
      console.log(raised);
    `);
    expect(outcome).toEqual({ status: 0, stdout: "ARGUMENT", stderr: "" });
  });

  test("may be received long after it happened", async () => {
    const outcome = await run(`
      fail(device);
      while (!device.idle) await sleep(5);
      gc();
      await sleep(50);
      await device.finish().catch((error) => console.log(error.code, x[0]));
    `);
    expect(outcome).toEqual({ status: 0, stdout: "BOUNDS 0", stderr: "" });
  });

  test("is at least printed when the program calls process.exit", async () => {
    const { stderr } = await run("device.run(add, 1, {}); process.exit(0);");
    expect(stderr).toContain("nothing has awaited: The argument x of add");
  });

  test("CLOSED for held work is not an unhandled rejection", async () => {
    const outcome = await run(`
      device.callback(() => {});
      for (let count = 0; count < 1000; count++) device.run(add, 4, { x, by: 1 });
      await runtime.close();
      console.log(x[0]);
    `);
    expect(outcome).toEqual({ status: 0, stdout: "255", stderr: "" });
  });
});
