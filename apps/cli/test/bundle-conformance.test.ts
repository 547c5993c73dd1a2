import { runConformance } from "@offload-ts/conformance";
import { createRuntime } from "offload-ts";
import { describe, expect, onTestFinished, test } from "vitest";
import { useVulkan } from "../../../packages/backend-webgpu/test/support/driver.ts";
import { needs } from "../../../test-support/tools.ts";
import { throughBundles } from "./support/through-bundle.ts";

/** The topics that depend on the choice of a variant, or on what is stored beside the code. */
const TOPICS = ["aliasing", "faults", "console.log", "reductions", "teams"];
/** Cases whose programs take parameters that core supplies. */
const SUPPLIED = ["Math.random: the numbers do not", "reductions of records: a team kernel"];
const METHODS = ["array methods: `set` copies", "classes and recursion: a class in the body"];
const SIZED = ["64-bit integers: splitmix64", "64-bit integers: console.log", "f16 and bf16: f16 elements"];

for (const { selector, target, topics, runs = true } of [
  { selector: "cpu:wasm", target: "wasm", topics: [...TOPICS, ...SUPPLIED, ...SIZED, ...METHODS] },
  { selector: "nvptx-sim", target: "sm_80", topics: TOPICS },
  { selector: "webgpu", target: "wgsl", topics: ["aliasing", "console.log"], runs: useVulkan() },
  { selector: "gcn-sim:gfx1100", target: "gfx1100", topics: ["console.log"], runs: needs("clang-19", "ld.lld-19") },
]) {
  describe.runIf(runs)(`the conformance suite through bundles, on ${selector}`, () => {
    test.each(topics)("%s", async (topic) => {
      const runtime = await createRuntime({ plugins: [selector.split(":")[0]] });
      onTestFinished(() => runtime.close());
      const device = throughBundles(runtime.device(selector), target);
      const { passed, results } = await runConformance(runtime, device, {
        filter: topic.includes(":") ? topic : `${topic}: `,
      });
      expect(results.filter(({ status }) => status === "failed")).toEqual([]);
      expect(passed).toBeGreaterThan(0);
    });
  });
}
