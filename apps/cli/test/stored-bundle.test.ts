import { createSimulator as createAmdSimulator } from "@offload-ts/backend-gcn-sim";
import { createSimulator } from "@offload-ts/backend-nvptx-sim";
import { createRuntime, loadBundle } from "offload-ts";
import { afterAll, describe, expect, test, vi } from "vitest";
import cpu from "../../../packages/backend-cpu/src/index.ts";
import { platform } from "../../../packages/backend-cpu/src/platform/node.ts";
import { driverOn } from "../../../packages/backend-cpu/src/wasm/index.ts";
import { useVulkan } from "../../../packages/backend-webgpu/test/support/driver.ts";
import { needs } from "../../../test-support/tools.ts";
import { CHECKS, CHECKS_2, CHECKS_3 } from "./bundles/checks.js";
import * as source from "./bundles/kernels-3.js";
import { indexOf, VERSION_1, VERSION_2, VERSION_3 } from "./support/stored.ts";
import { bundleOf } from "./support/through-bundle.ts";

/** Small GPUs, so that a modest launch fills them and takes the paths of a large one. */
const nvidia = (architecture) =>
  createSimulator({ machine: { version: 1, devices: [{ architecture, multiprocessors: 1 }] } });
const amd = (target) =>
  createAmdSimulator({ machine: { version: 1, systems: [{ devices: [{ target, computeUnits: 1 }] }] } });

/** As on a page that is not cross-origin isolated. */
const unshared = { ...cpu, scan: () => [driverOn({ ...platform, threads: 0 })] };
const ALL = Object.keys(source);

/** `elsewhere` is the kernels that go to cpu:wasm, and `warns` whether that is worth a warning. */
const DEVICES = [
  { name: "cpu:wasm", device: "cpu:wasm", elsewhere: [] },
  { name: "cpu:wasm without shared memory", device: "cpu:wasm", host: unshared, elsewhere: [] },
  { name: "cpu:native", device: "cpu:native", elsewhere: ALL, runs: needs("cc") },
  {
    name: "cpu:native, under the policy mandatory",
    device: "cpu:native",
    plugin: nvidia("sm_90"),
    elsewhere: ALL,
    runs: needs("cc"),
    policy: "mandatory",
  },
  { name: "sm_90", device: "nvptx-sim", plugin: nvidia("sm_90"), elsewhere: [] },
  { name: "sm_75, which is too old", device: "nvptx-sim", plugin: nvidia("sm_75"), elsewhere: ALL, warns: true },
  { name: "gfx90a", device: "gcn-sim", plugin: amd("gfx90a:xnack+"), elsewhere: [] },
  { name: "webgpu", device: "webgpu", plugin: "webgpu", elsewhere: ["nudge"], warns: true, runs: useVulkan() },
];

const STORED = [
  { version: 1, bundle: VERSION_1, checks: CHECKS },
  { version: 2, bundle: VERSION_2, checks: { ...CHECKS, ...CHECKS_2 } },
  { version: 3, bundle: VERSION_3, checks: { ...CHECKS, ...CHECKS_2, ...CHECKS_3 } },
];
const RUNS = STORED.flatMap((stored) => DEVICES.map((device) => ({ ...stored, ...device })));

for (const {
  version,
  bundle,
  checks,
  name,
  device,
  plugin,
  host = "cpu",
  elsewhere,
  warns,
  policy,
  runs = true,
} of RUNS) {
  describe.runIf(runs)(`a bundle of version ${version} on ${name}`, async () => {
    const runtime = await createRuntime({ plugins: plugin ? [plugin, host] : [host], policy });
    afterAll(() => runtime.close());
    const kernels = loadBundle(bundle);

    test.each(Object.keys(checks))("%s", async (check) => {
      const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
      const [launched, moved] = [new Set(), new Set()];
      const unsubscribe = runtime.subscribe((event) => {
        if (event.type === "launch") launched.add(event.kernel);
        if (event.type === "fallback") moved.add(event.kernel);
      });
      await checks[check](runtime.device(device), kernels).finally(unsubscribe);
      expect([...moved]).toEqual([...launched].filter((kernel) => elsewhere.includes(kernel)));
      if (!warns) expect(warn).not.toHaveBeenCalled();
      warn.mockRestore();
    });
  });
}

/** Every field in the images' signatures, with each word that it holds. */
function vocabularyOf(bundle) {
  const words = new Set();
  const visit = (path, value) => {
    if (typeof value !== "object") words.add(typeof value === "string" ? `${path} = ${value}` : path);
    else for (const [key, inner] of Object.entries(value)) visit(Array.isArray(value) ? path : `${path}.${key}`, inner);
  };
  const images = indexOf(bundle).kernels.flatMap(({ variants }) => variants.flatMap((variant) => variant.images));
  for (const { format, signature } of images) visit(format, signature);
  return words;
}

describe.runIf(needs("clang-19", "ld.lld-19"))("a bundle that is built now", () => {
  test("asks nothing of its reader that the stored one does not, or else it needs a new version", async () => {
    const fresh = await bundleOf(source, ["sm_80", "gfx90a", "wgsl", "wasm"]);
    expect([...fresh.subarray(0, 16)]).toEqual([...VERSION_3.subarray(0, 16)]);
    // Every reader has had the atomic sum of reals, though no stored kernel uses it.
    const known = vocabularyOf(VERSION_3).add("wgsl.arrays.operations = tally");
    expect([...vocabularyOf(fresh)].filter((word) => !known.has(word))).toEqual([]);
  });
});
