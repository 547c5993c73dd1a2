import { kernel } from "@offload-ts/compiler";
import { describe, expect, test } from "vitest";
import { useVulkan } from "./support/driver.ts";
import { failure, withDevice } from "./support/runtime.ts";

const stir = kernel({ y: "i32[]", at: "i32[]", rounds: "i32" }, ({ y, at, rounds }, { i }) => {
  let hash = i | 1;
  for (let round = 0; round < rounds; round++) hash = Math.imul(hash, hash + round) | 1;
  y[i + at[i & 1]] += hash === 0 ? 2 : 1;
});
const ITEMS = 300_001;

describe.runIf(useVulkan())("a launch with a signal", () => {
  const t = withDevice();

  test("runs each item once, though it goes in slices, and reports a fault in the last", async () => {
    const [y, { signal }] = [new Int32Array(ITEMS), new AbortController()];
    await t.device.run(stir, ITEMS, { y, at: new Int32Array(2), rounds: 1 }, { signal });
    expect(y.findIndex((count) => count !== 1)).toBe(-1);
    const past = t.device.run(stir, ITEMS, { y, at: Int32Array.of(1, 0), rounds: 1 }, { signal });
    await expect(past).rejects.toMatchObject(failure("BOUNDS"));
  });

  test("stops between two slices", async () => {
    const [y, at] = [t.device.from(new Int32Array(2 ** 22)), new Int32Array(2)];
    const rounds = t.device.manifest.simulated ? 2000 : 2 ** 20;
    const controller = new AbortController();
    await t.device.finish();
    const launch = t.device.run(stir, y.length, { y, at, rounds }, { signal: controller.signal });
    const peek = async () => {
      const seen = new Int32Array(1);
      await t.device.queue().copy(seen, y.subarray(0, 1));
      return seen[0];
    };
    await expect.poll(peek, { timeout: 60_000 }).toBe(1);
    controller.abort("enough");
    await expect(launch).rejects.toBe("enough");
    expect([...(await y.subarray(y.length - 1).read())]).toEqual([0]);
  });
});
