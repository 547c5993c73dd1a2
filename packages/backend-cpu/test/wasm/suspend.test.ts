import { toLanes } from "@offload-ts/compiler/lanes";
import { createRuntime } from "@offload-ts/core";
import { expect, test, vi } from "vitest";
import { deviceSubject } from "../../../conformance/src/random/compare.ts";
import { leastCompared, trySeed } from "../../../conformance/src/random/seed.ts";
import cpu from "../../src/index.ts";
import { platform } from "../../src/platform/node.ts";
import { driverOn } from "../../src/wasm/index.ts";

// Random kernels are too short to run out of the usual fuel.
vi.mock("../../src/wasm/worker.ts", async (original) => ({ ...(await original()), FUEL: 1 }));

const forced = vi.hoisted(() => ({ schedule: {} }));
vi.mock("@offload-ts/compiler/lanes", async (original) => {
  const lanes = await original();
  return { ...lanes, toLanes: vi.fn((ir, target, layout) => lanes.toLanes(ir, target, layout, forced.schedule)) };
});

test.each([0, 1])("random kernels are right when every loop stops at every trip (set %i)", async (set) => {
  forced.schedule = set === 1 ? { regions: [{ width: 4 }] } : {};
  const runtime = await createRuntime({ plugins: [{ ...cpu, scan: () => [driverOn({ ...platform, threads: 2 })] }] });
  const subjects = [deviceSubject(runtime, runtime.device())];
  const verdicts = [];
  for (let seed = set; seed < 80; seed += 2) verdicts.push(...(await trySeed(seed, subjects, 0)));
  await runtime.close();
  expect(toLanes).toHaveBeenCalled();
  expect(verdicts.filter(({ status }) => status === "failed" || status === "skipped")).toEqual([]);
  const compared = verdicts.filter(({ status }) => status === "passed").length / verdicts.length;
  expect(compared).toBeGreaterThan(leastCompared(subjects[0]));
});
