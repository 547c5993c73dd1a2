/** The real plugin over the simulator, as a user has it. */
import { kernel } from "@offload-ts/compiler";
import { createRuntime, kernelFromImages } from "@offload-ts/core";
import { describe, expect, it, onTestFinished } from "vitest";
import { needs } from "../../../test-support/tools.ts";
import { createSimulator } from "../src/index.ts";
import { KEPT_TARGETS, kept } from "./support/objects.ts";
import { TOOLS } from "./support/toolchain.ts";

async function start(options, selector = "gcn-sim:gfx90a") {
  const simulator = createSimulator(options);
  const runtime = await createRuntime({ plugins: [simulator] });
  onTestFinished(() => runtime.close());
  return { simulator, runtime, device: runtime.device(selector) };
}

const small = (entry, params) => kernelFromImages({ entry, params, images: KEPT_TARGETS.map(kept) });
const scale = small("scale", { x: "f32[]", by: "f32" });
const oneTeam = (threads) => ({ teams: [1], threads: [threads] });

describe("the machine", () => {
  it("has these devices by default, each with its own memory mode", async () => {
    const { runtime } = await start();
    expect(
      runtime.devices.map(({ manifest, memory }) => [manifest.architecture, manifest.subgroupWidth, memory.mode]),
    ).toEqual([
      ["gfx906:sramecc-:xnack-", 64, "discrete"],
      ["gfx90a:sramecc+:xnack+", 64, "managed"],
      ["gfx942:sramecc+:xnack-", 64, "discrete"],
      ["gfx1030", 32, "discrete"],
      ["gfx1100", 32, "discrete"],
      ["gfx942:sramecc+:xnack+", 64, "shared"],
      ["gfx1103", 32, "discrete"],
      ["gfx1036", 32, "discrete"],
      ["gfx1151", 32, "discrete"],
      ["gfx908:sramecc+:xnack-", 64, "discrete"],
      ["gfx950:sramecc+:xnack-", 64, "discrete"],
      ["gfx1201", 32, "discrete"],
    ]);
    expect(runtime.devices.every(({ manifest }) => manifest.simulated)).toBe(true);
  });

  it("holds any mix in one system, and an APU's facts stay its own", async () => {
    const devices = [{ target: "gfx1036", integrated: true }, { target: "gfx1100" }, { target: "gfx90a:xnack+" }];
    const { runtime } = await start({ machine: { version: 1, systems: [{ devices, hostAccessible: true }] } });
    expect(runtime.devices.map(({ memory }) => memory.mode)).toEqual(["shared", "discrete", "managed"]);
    for (const device of runtime.devices) {
      const x = Float32Array.of(2, 4);
      await device.run(scale, oneTeam(2), { x, by: 2 });
      expect([...x]).toEqual([1, 2]);
    }
  });

  it.each([
    [{ version: 2 }, /expected 1/],
    [{ version: 1, devices: [] }, /devices/],
    [{ version: 1, systems: [{ devices: [{ target: "gfx1250" }] }] }, /expected one of gfx906/],
    [{ version: 1, systems: [{ devices: [{ target: "gfx1100:xnack+" }] }] }, /does not have the feature xnack/],
    [{ version: 1, systems: [{ devices: [{ target: "sm_90" }] }] }, /expected a target ID/],
  ])("refuses the description %j", (machine, message) => {
    expect(() => createSimulator({ machine })).toThrow(
      expect.objectContaining({ code: "ARGUMENT", message: expect.stringMatching(message) }),
    );
  });

  it("counts the pages of managed memory that move", async () => {
    const { simulator, device } = await start({ machine: { version: 1, pageBytes: 4096 } });
    const x = device.allocShared("f32", 2048).fill(8);
    await device.run(scale, { teams: [8], threads: [256] }, { x, by: 2 });
    expect(simulator.migration()).toMatchObject({ deviceFaults: 2, hostFaults: 0, bytesToDevice: 8192 });
    x[0] = 2;
    await device.run(scale, { teams: [8], threads: [256] }, { x, by: 2 });
    expect(simulator.migration()).toMatchObject({ deviceFaults: 3, hostFaults: 1 });
    expect([x[0], x[1], device.stats().bytesToDevice]).toEqual([1, 2, 0]);
  });

  it("injects faults, and interrupts a kernel", async () => {
    const { simulator, runtime, device } = await start();
    simulator.inject({ kind: "lost-device", device: 4 });
    const x = Float32Array.of(1);
    await expect(runtime.device("gcn-sim:gfx1100").run(scale, oneTeam(1), { x, by: 2 })).rejects.toMatchObject({
      code: "DEVICE_LOST",
    });
    const count = device.allocShared("i32", 1);
    const endless = device.run(small("endless", { x: "i32[]" }), oneTeam(1), { x: count });
    await expect.poll(() => count[0]).toBeGreaterThan(0);
    simulator.interrupt();
    await expect(endless).rejects.toMatchObject({
      code: "DEVICE_LOST",
      message: expect.stringContaining("interrupted"),
    });
  });
});

describe("findings in an image from elsewhere", () => {
  it("name the parameter and the line", async () => {
    const { device } = await start();
    await expect(device.run(scale, oneTeam(64), { x: new Float32Array(10), by: 2 })).rejects.toMatchObject({
      code: "BOUNDS",
      message: expect.stringMatching(/x\[10\] is out of bounds: the length is 10.*thread \(10, 0, 0\).*small\.cl:16/s),
    });
  });

  it("leave the device usable after a race", async () => {
    const { device } = await start({ check: ["race"] });
    const reverse = small("reverse", { x: "i32[]", careful: "i32", shift: "i32" });
    const launch = (careful) => device.run(reverse, oneTeam(128), { x: new Int32Array(128), careful, shift: 0 });
    await expect(launch(0)).rejects.toMatchObject({ code: "RACE" });
    await launch(1);
  });
});

describe.runIf(needs(...TOOLS)).each(["gfx90a", "gfx1100"])("a kernel of our own on %s", (target) => {
  const selector = `gcn-sim:${target}`;

  it("has its race named by array and source line", async () => {
    const { device } = await start({ check: "all" }, selector);
    const racy = kernel({ x: "i32[]", total: "i32[]" }, ({ x, total }, { i }) => {
      total[0] = x[i];
    });
    const args = { x: Int32Array.from({ length: 1024 }, (_, i) => i), total: new Int32Array(1) };
    await expect(device.run(racy, 1024, args)).rejects.toMatchObject({
      code: "RACE",
      message: expect.stringMatching(/race on total\[0\].*total\[0\] = x\[i\]/s),
    });
  });

  it("is found to read what the host has changed since the upload", async () => {
    const { device } = await start({ check: "all" }, selector);
    const copy = kernel({ x: "f32[]", y: "f32[]" }, ({ x, y }, { i }) => {
      y[i] = x[i];
    });
    const [x, y] = [new Float32Array(100), new Float32Array(100)];
    const stale = device.data({ to: [x] }, async () => {
      await device.run(copy, 100, { x, y });
      x[7] = 1;
      await device.run(copy, 100, { x, y });
    });
    await expect(stale).rejects.toMatchObject({ code: "STALE", message: expect.stringContaining("x[7]") });
  });

  const waiters = {
    "at barriers": ({ x, at }, { thread, shared, barrier }) => {
      const flag = shared("i32", 1);
      if (thread.x === 0) flag[0] = 0;
      barrier();
      for (let round = 0; ; round = (round + 1) & 15) {
        const done = flag[0];
        barrier();
        if (done) break;
        if (thread.x === 5 && round === 7) flag[0] = x[at[thread.x]] + 1;
        barrier();
      }
    },
    "on an atomic": ({ x, at }, { thread, team, atomicAdd }) => {
      if (team.x === 0) {
        let index = 0;
        for (let round = 0; round < 3000; round++) index = Math.max(index, at[round & 127]);
        atomicAdd(x, 0, x[index] + 1);
      } else if (thread.x === 0) while (atomicAdd(x, 0, 0) === 0);
    },
  };

  it.each(Object.keys(waiters))("ends when threads wait %s for one that has faulted", async (how) => {
    const { device } = await start({ machine: { version: 1, kernelTimeoutMs: 20_000 } }, selector);
    const waiter = kernel({ x: "i32[]", at: "i32[]" }, waiters[how], { threads: [128] });
    const args = { x: new Int32Array(128), at: new Int32Array(128).fill(999) };
    await expect(device.run(waiter, { teams: [2] }, args)).rejects.toMatchObject({ code: "BOUNDS" });
  });
});
