import { fileURLToPath } from "node:url";
import { runInNewContext } from "node:vm";
import { kernel } from "@offload-ts/compiler";
import { build } from "esbuild";
import { expect, it, vi } from "vitest";
import { createSimulator } from "../src/index.ts";
import { failure, moduleOf, runPtx, simulate } from "./support/simulate.ts";

const increment = kernel({ x: "i32[]" }, ({ x }, { i }) => {
  x[i] += 1;
});

it("has a discrete card with managed memory, and an integrated one that works in place", async () => {
  const { runtime } = await simulate();
  expect(
    runtime.devices.map(({ id, manifest, memory }) => [id, manifest.architecture, manifest.simulated, memory.mode]),
  ).toEqual([
    ["nvptx-sim:0", "sm_90", true, "managed"],
    ["nvptx-sim:1", "sm_87", true, "shared"],
  ]);
  const x = new Int32Array(3);
  await runtime.devices[1].run(increment, 3, { x });
  expect([[...x], runtime.devices[1].stats().bytesToDevice]).toEqual([[1, 1, 1], 0]);
});

it("builds the machine that it is given", async () => {
  const devices = [{ name: "Old", architecture: "sm_70", managed: false, memoryBytes: 2 ** 20 }];
  const { device } = await simulate({ machine: { version: 1, devices } });
  expect(device).toMatchObject({
    manifest: { description: "Old", architecture: "sm_70" },
    memory: { mode: "discrete" },
  });
  const held = device.alloc("u8", 600_000);
  expect(() => device.alloc("u8", held.length)).toThrow(expect.objectContaining({ code: "OUT_OF_MEMORY" }));
});

it.each([
  [{ machine: { version: 2 } }, "machine.version"],
  [{ machine: { version: 1, devices: [{}, { architecture: "gfx90a" }] } }, "machine.devices[1].architecture"],
  [{ machine: { version: 1, pageBytes: 5000 } }, "power of two"],
  [{ check: ["races"] }, "race, uninitialized"],
  [{ faults: [{ kind: "fire" }] }, "faults[0].kind"],
  [{ checks: "all" }, '"checks"'],
])("refuses %j", (options, words) => {
  expect(() => createSimulator(options)).toThrow(
    expect.objectContaining({ code: "ARGUMENT", message: expect.stringContaining(words) }),
  );
});

it("refuses a bad OFFLOAD_CHECK by name", () => {
  vi.stubEnv("OFFLOAD_CHECK", "race,typo");
  expect(() => createSimulator()).toThrow(/OFFLOAD_CHECK is "race,typo"/);
  vi.unstubAllEnvs();
});

it("migrates the managed pages that a kernel touches, and those that the host then changes", async () => {
  const { simulator, device } = await simulate({ machine: { version: 1, pageBytes: 4096 } });
  const x = device.allocShared("i32", 8 * 1024);
  await device.run(increment, 2 * 1024 + 1, { x });
  const first = { deviceFaults: 3, bytesToDevice: 3 * 4096, hostFaults: 0, bytesToHost: 0 };
  expect(simulator.migration()).toEqual(first);
  await device.run(increment, 2 * 1024 + 1, { x });
  expect(simulator.migration()).toEqual(first);
  x[1500] = 40;
  await device.run(increment, 2 * 1024 + 1, { x });
  expect(simulator.migration()).toEqual({ deviceFaults: 4, bytesToDevice: 4 * 4096, hostFaults: 1, bytesToHost: 4096 });
  expect([x[0], x[1500], x[2049]]).toEqual([3, 41, 0]);
});

it("runs out of memory when told to, and recovers", async () => {
  const { simulator, device } = await simulate();
  const x = new Int32Array(1000);
  await device.run(increment, 10, { x: x.subarray(0, 10) });
  // The runtime empties its pool and asks again before it gives up.
  simulator.inject({ kind: "out-of-memory", times: 2 });
  expect(await failure(device.run(increment, 1000, { x }))).toMatchObject({ code: "OUT_OF_MEMORY" });
  await device.run(increment, 1000, { x });
  expect([x[0], x[999]]).toEqual([2, 1]);
});

it("loses one device in the middle of a launch, and leaves the host's array alone", async () => {
  const { runtime, device } = await simulate({ faults: [{ kind: "lost-device", after: 1 }] });
  const x = new Int32Array(50_000);
  await device.run(increment, x.length, { x });
  const errors = await Promise.all([1, 2].map(() => failure(device.run(increment, x.length, { x }))));
  expect(errors).toMatchObject([{ code: "DEVICE_LOST" }, { code: "DEVICE_LOST" }]);
  expect(new Set(x)).toEqual(new Set([1]));
  await runtime.device("nvptx-sim:1").run(increment, x.length, { x });
  expect(new Set(x)).toEqual(new Set([2]));
});

it("fails the launch, and not the process, when a listener throws", async () => {
  const { device } = await simulate({ onOutput: () => JSON.parse("") });
  const declarations = `.extern .func (.param .b32 count) vprintf(.param .b64 format, .param .b64 values);
    .global .b8 line[2] = {10, 0};`;
  const text = moduleOf("cvta.global.u64 %rd1, line; call (%r1), vprintf, (%rd1, 0);", declarations);
  expect((await failure(runPtx(device, text))).message).toContain("could not go on: SyntaxError");
});

it("runs with only what a browser has", async () => {
  const contents = `import { createRuntime } from "@offload-ts/core"; import { kernel } from "@offload-ts/compiler";
    import { createSimulator } from "./index.ts";
    const sum = kernel({}, (_, { i }) => i, { reduce: "+" });
    createRuntime({ plugins: [createSimulator({ check: "all" })] }).then((runtime) => runtime.device("nvptx-sim").run(sum, 100, {})).then(resolve, reject);`;
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: fileURLToPath(new URL("../src", import.meta.url)) },
    bundle: true,
    write: false,
    platform: "browser",
    conditions: ["@offload-ts/source"],
  });
  const timers = { setTimeout: (task, delay) => Number(setTimeout(task, delay)), clearTimeout, queueMicrotask };
  const sum = new Promise((resolve, reject) => {
    runInNewContext(outputFiles[0].text, {
      ...timers,
      AbortController,
      TextEncoder,
      TextDecoder,
      performance,
      console,
      resolve,
      reject,
    });
  });
  expect(await sum).toBe(4950);
});
