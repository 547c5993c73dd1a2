import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, onTestFinished, test } from "vitest";
import { useVulkan } from "./support/driver.ts";

const START = `
const { kernel } = await import("@offload-ts/compiler");
const { createRuntime } = await import("@offload-ts/core");
const runtime = await createRuntime({ plugins: [await import("@offload-ts/backend-webgpu")] });
const total = kernel({}, (_, { i }) => i, { reduce: "+" });
`;

/** What a program prints. It must end by itself, with status 0 and nothing on stderr. */
async function outputOf(program, env = process.env) {
  const args = ["--expose-gc", "--input-type=module", "--eval", program];
  const { stdout, stderr } = await promisify(execFile)(process.execPath, args, {
    env,
    timeout: 25_000,
    killSignal: "SIGKILL",
  });
  expect(stderr).toBe("");
  return stdout.trim();
}

test.runIf(process.platform === "linux")("scanning prints nothing, with or without a driver", async () => {
  const said = await outputOf(`${START} console.log(runtime.skipped[0]?.reason ?? "found");`, {});
  expect(said).toMatch(/^found$|No Vulkan driver is installed/);
});

test.runIf(process.platform === "linux" && !readdirSync("/dev").some((name) => /^(dri|nvidia|dxg)/.test(name)))(
  "scanning prints nothing with a GPU's driver and no GPU",
  async () => {
    const folder = mkdtempSync(join(tmpdir(), "offload-vulkan-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    mkdirSync(join(folder, "vulkan/icd.d"), { recursive: true });
    const manifest = { file_format_version: "1.0.0", ICD: { library_path: "absent.so", api_version: "1.3.0" } };
    writeFileSync(join(folder, "vulkan/icd.d/radeon_icd.json"), JSON.stringify(manifest));
    const said = await outputOf(`${START} console.log(runtime.skipped[0].reason);`, { XDG_DATA_DIRS: folder });
    expect(said).toContain("/dev has none");
  },
);

describe.runIf(useVulkan())("a program ends by itself", () => {
  test.each([
    ["with a device that it never used", "console.log(runtime.devices.length * 45);"],
    ["after a collection", `const sum = await runtime.device("webgpu").run(total, 10, {}); gc(); console.log(sum);`],
    ["after close", `console.log(await runtime.device("webgpu").run(total, 10, {})); await runtime.close(); gc();`],
    [
      "with launches pending",
      `for (let n = 1; n <= 100; n++) runtime.device("webgpu").run(total, n, {}).then((sum) => n === 10 && console.log(sum));`,
    ],
    [
      "by process.exit in a launch",
      `const device = runtime.device("webgpu"); console.log(await device.run(total, 10, {})); device.run(total, 1e5, {}); setImmediate(() => process.exit());`,
    ],
  ])("%s", async (_, rest) => {
    expect(await outputOf(START + rest)).toBe("45");
  });

  test.each([
    ["by process.exit", "console.log(45); process.exit();"],
    [
      "after close, and its own exit listeners",
      `await Promise.all([runtime.close(), launch.catch(() => {})]); gc();
       process.on("exit", () => console.log(45));`,
    ],
  ])("with an endless shader running, %s", async (_, rest) => {
    const program = `${START}
      const collatz = kernel({ x: "i32[]" }, ({ x }, { i }) => {
        for (let v = x[i]; v !== 1; x[i]++) v = v % 2 === 0 ? v >> 1 : (3 * v + 1) | 0;
      });
      await runtime.device("webgpu").run(collatz, 1, { x: Int32Array.of(27) });
      const launch = runtime.device("webgpu").run(collatz, 1, { x: Int32Array.of(0) });
      await new Promise((resume) => setTimeout(resume, 100));`;
    expect(await outputOf(program + rest)).toBe("45");
  });

  test("in a worker thread Dawn is left out, with the reason", async () => {
    const work = `${START} (await import("node:worker_threads")).parentPort.postMessage(runtime.skipped[0].reason);`;
    const program = `
      import { Worker } from "node:worker_threads";
      new Worker(${JSON.stringify(work)}, { eval: true }).on("message", console.log);`;
    expect(await outputOf(program)).toContain("worker thread");
  });
});

test.runIf(useVulkan())("a trace has the device's time for each launch, and the host's for copies", async () => {
  const folder = mkdtempSync(join(tmpdir(), "offload-trace-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const OFFLOAD_TRACE = join(folder, "trace.json");
  const program = `${START}
    const count = kernel({ y: "u8[]" }, ({ y }, { i }) => { y[i] += 1; });
    const [device, y] = [runtime.device("webgpu"), new Uint8Array(5)];
    await Promise.all([device.run(count, 5, { y }), device.run(count, 5, { y })]);
    console.log(y.join(), await device.run(total, 10, {}));`;
  expect(await outputOf(program, { ...process.env, OFFLOAD_TRACE })).toBe("2,2,2,2,2 45");
  const { traceEvents } = JSON.parse(readFileSync(OFFLOAD_TRACE, "utf8"));
  const [launches, copies] = ["launch", "copy"].map((kind) => traceEvents.filter(({ cat }) => cat === kind));
  expect(launches.map(({ args, dur }) => [args.clock, dur > 0])).toEqual(Array(3).fill(["device", true]));
  expect(new Set(copies.map(({ args }) => args.clock))).toEqual(new Set(["host"]));
});
