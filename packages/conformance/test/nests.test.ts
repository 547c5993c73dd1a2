import { createRuntime, kernel } from "offload-ts";
import { afterAll, describe, expect, test } from "vitest";
import { needs } from "../../../test-support/tools.ts";
import { useVulkan } from "../../backend-webgpu/test/support/driver.ts";
import { deviceSubject } from "../src/random/compare.ts";
import { nameFor } from "../src/random/nests/schedules.ts";
import { tryNest } from "../src/random/nests/seed.ts";
import { scheduledPluginFor } from "./scheduled-plugins.ts";

const TARGETS = [
  { device: "grid", nests: 80 },
  { device: "interpreter", nests: 10 },
  { device: "cpu:wasm", nests: 20 },
  { device: "cpu:native", tools: ["cc"], nests: 4 },
  { device: "nvptx-sim:sm_90", nests: 12, stops: true },
  { device: "gcn-sim:gfx90a", tools: ["clang-19", "ld.lld-19"], nests: 4, stops: true },
  ...(useVulkan() ? [{ device: "webgpu", nests: 8 }] : []),
];

const STOPPED = [
  { kind: "spread", threads: 64, along: "trips", run: 4 },
  { kind: "blocks", axes: [1, 0], threads: [8, 8], items: [2, 2], aligned: [false, false], depth: 4 },
];

let firstSeed = 1;

for (const { device: selector, tools = [], nests, stops } of TARGETS) {
  const seeds = Array.from({ length: nests }, () => firstSeed++);
  const runtime = await createRuntime({ plugins: [await scheduledPluginFor(selector)] });
  describe.runIf(needs(...tools))(selector, () => {
    afterAll(() => runtime.close());

    test(`agrees with JavaScript on nests ${seeds[0]} to ${seeds.at(-1)}`, async () => {
      const subject = deviceSubject(runtime, runtime.device(selector));
      const verdicts = [];
      for (const seed of seeds) verdicts.push(...(await tryNest(seed, [subject])));
      expect(verdicts.flatMap(({ report }) => report ?? [])).toEqual([]);
      // Some court a fault, and WebGPU skips those in f64.
      expect(verdicts.filter(({ status }) => status === "passed").length).toBeGreaterThan(nests / 3);
    });

    test.each(stops ? STOPPED : [])("a signal stops a long loop in a schedule of $kind", async (schedule) => {
      const long = kernel(
        { n: "i32", a: "f32[]", c: "f32[]" },
        ({ n, a, c }, { i, j }) => {
          let sum = 0;
          for (let r = 0; r < n; r++) sum += a[i + (r & 3)] * a[j + (r & 7)];
          c[i * 5 + j] = sum;
        },
        { name: nameFor(schedule) },
      );
      const [device, a, c] = [runtime.device(selector), new Float32Array(16).fill(1), new Float32Array(25)];
      await device.prepare(long, [5, 5], { n: 2 ** 30, a, c });
      const launch = device.run(long, [5, 5], { n: 2 ** 30, a, c }, { signal: AbortSignal.timeout(100) });
      await expect(launch).rejects.toMatchObject({ name: "TimeoutError" });
      await device.run(long, [5, 5], { n: 9, a, c });
      expect([...c]).toEqual(new Array(25).fill(9));
    });
  });
}
