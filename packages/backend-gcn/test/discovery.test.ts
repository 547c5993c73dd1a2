import { describe, expect, test } from "vitest";
import { STATUS } from "../src/driver/constants.ts";
import { machine } from "./support/machine.ts";

async function roundTrip(device) {
  const [resident, back] = [device.alloc("i32", 3), new Int32Array(3)];
  device.copy(resident, Int32Array.of(4, 5, 6));
  await device.copy(back, resident);
  resident.free();
  return [...back];
}

describe("memory modes", () => {
  test.each([
    [
      "an APU whose system opens host memory",
      { target: "gfx1036", integrated: true },
      { hostAccessible: true },
      "shared",
    ],
    ["an APU whose system does not", { target: "gfx1103", integrated: true }, {}, "discrete"],
    ["a card with xnack", { target: "gfx90a:xnack+" }, {}, "managed"],
    [
      "the same where it could fault in any host memory",
      { target: "gfx90a:xnack+" },
      { hostAccessible: true },
      "managed",
    ],
    ["the same with no SVM", { target: "gfx90a:xnack+" }, { svm: false }, "discrete"],
    ["a card without xnack", { target: "gfx906" }, { hostAccessible: true }, "discrete"],
  ])("%s", async (_name, device, system, mode) => {
    expect((await machine([{ devices: [device], ...system }])).device.memory.mode).toBe(mode);
  });

  test("an APU's facts do not reach the card after it", async () => {
    const { runtime } = await machine([
      { devices: [{ target: "gfx1036", integrated: true }, { target: "gfx1100" }], hostAccessible: true },
    ]);
    expect(runtime.devices.map(({ memory, manifest }) => [memory.mode, manifest.memory.integrated])).toEqual([
      ["shared", true],
      ["discrete", false],
    ]);
  });

  test("a runtime too old to say what is an APU still gives its devices", async () => {
    const hsa_agent_get_info = (real, agent, attribute, value) =>
      attribute === 0xa114 ? STATUS.INVALID_ARGUMENT : real(agent, attribute, value);
    const { device } = await machine(undefined, { replace: { hsa_agent_get_info } });
    expect(await roundTrip(device)).toEqual([4, 5, 6]);
  });
});

describe("pools", () => {
  test("two empty and two good kernarg pools", async () => {
    const [empty, good] = [{ kind: "kernarg", bytes: 0 }, { kind: "kernarg" }];
    const pools = [
      { kind: "coarse", allocatable: false },
      { kind: "fine" },
      { kind: "coarse", bytes: 0 },
      { kind: "coarse" },
    ];
    for (const hostPools of [
      [empty, empty, good, good],
      [good, empty, good, empty],
    ]) {
      expect(await roundTrip((await machine([{ devices: [{ pools }], hostPools }])).device)).toEqual([4, 5, 6]);
    }
  });

  test("no usable kernarg pool is the reason for the skip", async () => {
    const { runtime, calls } = await machine([
      { devices: [{}], hostPools: [{ kind: "fine" }, { kind: "kernarg", allocatable: false }] },
    ]);
    expect(runtime.skipped).toEqual([{ name: "amd", reason: expect.stringMatching(/pool for kernel arguments/) }]);
    expect(calls.at(-1)).toEqual(["hsa_shut_down"]);
  });

  test("every host allocation is opened to all GPUs", async () => {
    const { device, named } = await machine([{ devices: [{}, { target: "gfx1030" }, { queues: "none" }] }]);
    device.allocShared("f32", 8);
    await roundTrip(device);
    expect(named("hsa_amd_agents_allow_access").map(([, agents]) => agents.length)).toEqual([3, 3]);
  });

  test("a full pool is OUT_OF_MEMORY, with HSA's status", async () => {
    const { device } = await machine([{ devices: [{ pools: [{ kind: "coarse", bytes: 2 ** 20 }] }] }]);
    const first = device.alloc("u8", 3 * 2 ** 18);
    expect(() => device.alloc("u8", 3 * 2 ** 18)).toThrow(
      expect.objectContaining({
        code: "OUT_OF_MEMORY",
        message: expect.stringMatching(/HSA_STATUS_ERROR_OUT_OF_RESOURCES \(0x1008\)/),
      }),
    );
    first.free();
    expect(await roundTrip(device)).toEqual([4, 5, 6]);
  });
});

test("agents that cannot run kernels are skipped one by one", async () => {
  const devices = [
    { target: "gfx906", queues: "none" },
    { target: "gfx942", queues: "single" },
    { target: "gfx1030", pools: [{ kind: "fine" }] },
    { target: "gfx1100" },
  ];
  const { runtime } = await machine([{ devices }]);
  expect(runtime.devices.map(({ manifest }) => [manifest.architecture, manifest.subgroupWidth])).toEqual([
    ["gfx1100", 32],
  ]);
  expect(runtime.skipped.map(({ reason }) => reason)).toEqual(
    [/kernel dispatch/, /multi-producer/, /coarse-grained/].map((each) => expect.stringMatching(each)),
  );
});

describe("the runtime's life", () => {
  test("no call follows a failed start", async () => {
    const { runtime, calls } = await machine(undefined, { replace: { hsa_init: () => STATUS.OUT_OF_RESOURCES } });
    await runtime.close();
    expect(runtime.skipped[0].reason).toMatch(/hsa_init failed with HSA_STATUS_ERROR_OUT_OF_RESOURCES \(0x1008\)/);
    expect(calls).toEqual([["hsa_init"]]);
  });

  test("it starts once, gives everything back, and its last call is the shutdown", async () => {
    const { runtime, calls, named } = await machine([{ devices: [{}, { target: "gfx1030" }] }]);
    for (const device of runtime.devices) await roundTrip(device);
    await runtime.close();
    expect([named("hsa_init").length, named("hsa_shut_down").length, calls.at(-1)]).toEqual([1, 1, ["hsa_shut_down"]]);
    for (const [take, give] of [
      ["hsa_amd_memory_pool_allocate", "hsa_amd_memory_pool_free"],
      ["hsa_signal_create", "hsa_signal_destroy"],
      ["hsa_queue_create", "hsa_queue_destroy"],
    ]) {
      expect(named(take).length, take).toBeGreaterThan(0);
      expect(named(give), give).toHaveLength(named(take).length);
    }
  });

  test("a pinned array keeps it alive past close", async () => {
    const { runtime, device, named } = await machine();
    const pinned = device.allocShared("i32", 4).fill(7);
    await runtime.close();
    expect([named("hsa_shut_down"), [...pinned]]).toEqual([[], [7, 7, 7, 7]]);
  });
});
