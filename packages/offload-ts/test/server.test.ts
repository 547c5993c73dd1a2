/** What a long-lived process must survive. */
import { describe, expect, test } from "vitest";
import { needs } from "../../../test-support/tools.ts";
import { runNode, runProgram } from "./support.ts";

const DEVICES = [...(needs("cc") ? ["cpu:native"] : []), "cpu:wasm", "nvptx-sim"];

const ENDLESS = `
  const collatz = kernel({ x: "i32[]" }, ({ x }, { i, atomicAdd }) => {
    // It counts in memory, or the simulator would soon report a deadlock.
    for (; x[i] !== 1; atomicAdd(x, 1, 1)) x[i] = x[i] & 1 ? 3 * x[i] + 1 : x[i] >> 1;
  });
  const runtime = await createRuntime();
  const device = runtime.device();
  await device.run(collatz, 1, { x: Int32Array.of(6, 0) });
  const endless = (options) => device.run(collatz, 1, { x: Int32Array.of(0, 0) }, options).catch((error) => error);
`;

describe.concurrent.each(DEVICES)("on %s", (selector) => {
  const run = (source) => runProgram(source, { env: { OFFLOAD_DEVICE: selector } });

  test("an endless kernel ends at an abort, and the next at close()", async () => {
    const outcome = await run(`${ENDLESS}
      console.log((await endless({ signal: AbortSignal.timeout(50) })).name);
      const x = Int32Array.of(27, 0);
      await device.run(collatz, 1, { x });
      const second = endless();
      await runtime.close();
      console.log(x[0], (await second).code);
    `);
    expect(outcome).toEqual({ status: 0, stdout: "TimeoutError\n1 CLOSED", stderr: "" });
  });

  test("an endless kernel does not keep process.exit() waiting", async () => {
    expect(await run(`${ENDLESS} endless(); await sleep(50); process.exit(7);`)).toMatchObject({ status: 7 });
  });
});

test.runIf(process.platform === "linux")("a short soak leaves nothing behind", async () => {
  const env = { OFFLOAD_DEVICE: "cpu:wasm" };
  const { status, stdout, stderr } = await runNode(["--expose-gc", "scripts/soak.mjs", "5000", "5000"], { env });
  expect({ status, stderr }, stdout).toEqual({ status: 0, stderr: "" });
});
