import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { needs } from "../../../test-support/tools.ts";
import { SimulatedDriver } from "../../backend-nvptx-sim/src/driver/driver.ts";
import { createSimulator } from "../../backend-nvptx-sim/src/index.ts";
import { useVulkan } from "../../backend-webgpu/test/support/driver.ts";
import { createRuntime, kernel } from "../src/index.ts";

afterEach(() => vi.unstubAllEnvs());

const N = 70;
const PARAMS = { a: "i32[]", b: "i32[]", n: "i32" } as const;

/** A kernel for each way of dealing out work items: side by side, in blocks, in shares of an item, and reducing. */
const BODIES = [
  [
    ({ a, b }, { i }) => {
      b[i] = 2 * a[i];
    },
    [N * N],
  ],
  [
    ({ a, b, n }, { i, j }) => {
      b[j * n + i] = a[i * n + j];
    },
    [N, N],
  ],
  [
    ({ a, b, n }, { i }) => {
      let sum = 0;
      for (let r = 0; r < n * n; r++) sum += a[r] % (i + 2);
      b[i] = sum;
    },
    [9],
  ],
  [({ a }, { i }) => a[i], [N * N], { reduce: "+" }],
];

async function open(plugin, teams, threads) {
  vi.stubEnv("OFFLOAD_LOOP_TEAMS", teams);
  vi.stubEnv("OFFLOAD_LOOP_THREADS", threads);
  const runtime = await createRuntime({ plugins: [plugin], policy: "mandatory" });
  onTestFinished(() => runtime.close());
  return runtime.devices[0];
}

async function resultsOn(device) {
  const results = [];
  for (const [body, range, options] of BODIES) {
    const [a, b] = [Int32Array.from({ length: N * N }, (_, at) => at % 101), new Int32Array(N * N)];
    results.push(await device.run(kernel(PARAMS, body, options), range, { a, b, n: N }), b);
  }
  return results;
}

const expected = () =>
  BODIES.flatMap(([body, [rows, columns = 1], options]) => {
    const args = { a: Int32Array.from({ length: N * N }, (_, at) => at % 101), b: new Int32Array(N * N), n: N };
    let total = 0;
    for (let i = 0; i < rows; i++) for (let j = 0; j < columns; j++) total += body(args, { i, j });
    return [options && total, args.b];
  });

describe.each([
  ["nvptx-sim", true],
  ["gcn-sim", needs("clang-19", "ld.lld-19")],
  ["webgpu", useVulkan()],
])("on %s", (plugin, isPresent) => {
  test.runIf(isPresent).each([
    ["3", "64"],
    ["", "1024"],
  ])("results are the same with teams %j and threads %j", async (teams, threads) => {
    expect(await resultsOn(await open(plugin, teams, threads))).toEqual(expected());
  });
});

test("the driver gets that grid, with no more teams than have work", async () => {
  const launch = vi.spyOn(SimulatedDriver.prototype, "cuLaunchKernel");
  onTestFinished(() => launch.mockRestore());
  const device = await open(createSimulator(), "3", "64");
  const [a, b] = [new Int32Array(N * N), new Int32Array(N * N)];
  for (const items of [N * N, 10]) await device.run(kernel(PARAMS, BODIES[0][0]), items, { a, b, n: N });
  const grids = new Set(launch.mock.calls.map((args) => args.slice(1, 7).join()));
  expect([...grids]).toEqual(["3,1,1,64,1,1", "1,1,1,64,1,1"]);
});

test.each([
  ["0", "", "OFFLOAD_LOOP_TEAMS"],
  ["65536", "", "OFFLOAD_LOOP_TEAMS"],
  ["", "100", "OFFLOAD_LOOP_THREADS"],
])("teams %j and threads %j are an ARGUMENT error", async (teams, threads, name) => {
  await expect(open("cpu", teams, threads)).rejects.toMatchObject({
    code: "ARGUMENT",
    message: expect.stringContaining(name),
  });
});
