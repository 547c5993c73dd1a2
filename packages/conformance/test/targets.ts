import { createRuntime } from "offload-ts";
import { afterAll, describe, test } from "vitest";
import { noteSkip } from "../../../test-support/skips.ts";
import { needs } from "../../../test-support/tools.ts";
import { useVulkan } from "../../backend-webgpu/test/support/driver.ts";
import { pluginFor } from "./plugins.ts";

const AMD_TOOLS = ["clang-19", "ld.lld-19"];

/**
 * A backend joins the suite and the random comparison with one line here. `programs` is its share of random programs.
 * A `hardware` target is skipped where there is none. A `twin` differs from the target before it in its memory, and so leaves
 * the topics of pure computation to that one.
 */
const TARGETS = [
  { device: "interpreter", programs: 120 },
  { device: "cpu:native", tools: ["cc"], programs: 15 },
  { device: "cpu:native", tools: ["cc"], memory: "copy", twin: true, programs: 5 },
  { device: "cpu:wasm", programs: 60 },
  { device: "nvptx-sim:sm_90", programs: 30 },
  { device: "nvptx-sim:sm_87", twin: true, programs: 10 },
  { device: "nvptx", hardware: true, programs: 200 },
  { device: "gcn-sim:gfx90a", tools: AMD_TOOLS, programs: 10 },
  { device: "gcn-sim:gfx942", tools: AMD_TOOLS, twin: true, programs: 10 },
  { device: "gcn-sim:gfx1100", tools: AMD_TOOLS, programs: 10 },
  { device: "gcn", hardware: true, programs: 200 },
  ...(useVulkan() ? [{ device: "webgpu", programs: 20 }] : []),
];

/** Declares a suite for each target. Its runtime has the CPU too, so that a wrong fallback would be seen. */
export async function describeTargets(declare) {
  for (const { device, tools = [], hardware, memory, twin, programs } of TARGETS) {
    const name = memory ? `${device} with memory: ${memory}` : device;
    const [plugin] = device.split(":");
    const runtime = await createRuntime({ plugins: [...new Set([pluginFor(device), "cpu"])], memory });
    const absence = hardware && runtime.skipped.find((skipped) => skipped.name === plugin);
    if (absence) noteSkip(absence.reason);
    const canRun = needs(...tools) && !absence;
    describe(name, () => {
      afterAll(() => runtime.close());
      if (!canRun) test.skip("has its device and tools");
      else declare(runtime, runtime.device(device), programs, twin);
    });
  }
}
