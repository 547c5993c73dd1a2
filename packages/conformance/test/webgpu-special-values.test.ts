/** WGSL promises nothing of NaN and infinities, so the suite skips these cases. On a driver that keeps them, they hold. */
import { createRuntime } from "offload-ts";
import { afterAll, describe, expect, test } from "vitest";
import { useVulkan } from "../../backend-webgpu/test/support/driver.ts";
import { TOPICS } from "../src/cases/index.ts";
import { f64, ieee } from "../src/harness/needs.ts";
import { runCase } from "../src/harness/run-case.ts";

const WITH_SUBNORMALS = /subnormals|within 4 ulp/;

describe.runIf(useVulkan())("NaN and infinities on WebGPU", async () => {
  const runtime = await createRuntime({ plugins: ["webgpu", "cpu"] });
  afterAll(() => runtime.close());

  for (const topic of TOPICS) {
    for (const { name, needs, run } of topic.cases) {
      if (!needs.includes(ieee) || needs.includes(f64) || WITH_SUBNORMALS.test(name)) continue;
      test(`${topic.name}: ${name}`, async () => {
        const { status, reason } = await runCase(runtime, runtime.device("webgpu"), topic, { name, needs: [], run });
        expect(status, reason).toBe("passed");
      });
    }
  }
});
