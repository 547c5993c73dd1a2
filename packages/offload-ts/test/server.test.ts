/** What a long-lived process must survive. */
import { describe, expect, test } from "vitest";
import { needs } from "../../../test-support/tools.ts";
import { runNode, runProgram } from "./support.ts";

const DEVICES = [...(needs("cc") ? ["cpu:native"] : []), "cpu:wasm"];

const ENDLESS = `
  const collatz = kernel({ x: "i32[]" }, ({ x }, { i }) => {
    let value = x[i];
    while (value !== 1) value = value & 1 ? (3 * value + 1) | 0 : value >> 1;
    x[i] = value;
  });
  const runtime = await createRuntime();
  const device = runtime.device();
  await device.run(collatz, 1, { x: Int32Array.of(6) });
  const endless = (options) => device.run(collatz, 1, { x: Int32Array.of(0) }, options).catch((error) => error);
`;

describe.concurrent.each(DEVICES)("on %s", (selector) => {
  const run = (source) => runProgram(source, { env: { OFFLOAD_DEVICE: selector } });

  test("an endless kernel ends at an abort, and the next at close()", async () => {
    const outcome = await run(`${ENDLESS}
      console.log((await endless({ signal: AbortSignal.timeout(50) })).name);
      const x = Int32Array.of(27);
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
