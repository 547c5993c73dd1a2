import { kernel } from "@offload-ts/compiler";
import { createRuntime, OffloadError } from "@offload-ts/core";
import { afterEach, describe, expect, it, vi } from "vitest";
import { STATUS } from "../src/driver/constants.ts";
import { RELEASED, watched } from "./simulated.ts";

const MEBIBYTE = 2 ** 20;

const gather = kernel(
  { at: "i32[]", x: "i32[]" },
  ({ at, x }, { i }) => {
    x[i] += 1;
    return at[at[i]];
  },
  { reduce: "max" },
);

async function open(options, settings = { memory: "copy" }) {
  const { plugin, watch } = watched(options);
  const runtime = await createRuntime({ plugins: [plugin], device: "watched", ...settings });
  return { runtime, device: runtime.device(), watch };
}

afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

describe("devices", () => {
  it("each have their own facts, and one that is too old is skipped with the reason", async () => {
    const devices = [
      { architecture: "sm_87", integrated: true, pageableAccess: true },
      { architecture: "sm_61", name: "Old" },
      { architecture: "sm_90" },
      { architecture: "sm_75", managed: false },
    ];
    const { runtime } = await open({ devices }, {});
    const facts = runtime.devices.map(({ manifest, memory }) => `${manifest.architecture} ${memory.mode}`);
    expect(facts).toEqual(["sm_87 shared", "sm_90 managed", "sm_75 discrete"]);
    expect(runtime.skipped).toEqual([{ name: "watched (Old)", reason: expect.stringMatching(/sm_61.*sm_70/) }]);
  });

  it("leave the caller's context current whenever the caller runs", async () => {
    const { runtime, device, watch } = await open({});
    const depth = () => watch.count("cuCtxPushCurrent") - watch.count("cuCtxPopCurrent");
    const depths = new Set();
    runtime.subscribe(() => depths.add(depth()));
    for (let round = 0; round < 2; round++) {
      const result = device.run(gather, 2, { at: Int32Array.of(1, 0), x: new Int32Array(2) });
      depths.add(depth());
      expect(await result).toBe(1);
    }
    await runtime.close();
    expect([[...depths], depth()]).toEqual([[0], 0]);
    expect(watch.count("cuCtxPushCurrent")).toBeGreaterThan(0);
  });

  it.each([721, 810, 911])("are lost after status %i", async (status) => {
    const { device } = await open({ intercept: (name) => (name === "cuEventQuery" ? status : undefined) });
    const launch = device.run(gather, 1, { at: new Int32Array(1), x: new Int32Array(1) });
    await expect(launch).rejects.toMatchObject({ code: "DEVICE_LOST" });
  });

  it("are skipped under a driver from before CUDA 11.8", async () => {
    const intercept = (name, [version]) => {
      if (name !== "cuDriverGetVersion") return undefined;
      version[0] = 11_040;
      return STATUS.SUCCESS;
    };
    await expect(open({ intercept })).rejects.toThrow("for CUDA 11.4; update it to 11.8");
  });

  it("take turns on one thread, in place, in managed memory and by copy", async () => {
    const devices = [{ integrated: true, pageableAccess: true }, {}, { managed: false }];
    const { runtime, watch } = await open({ devices }, {});
    const arrays = runtime.devices.map((device) => device.allocShared("i32", 5));
    const at = Int32Array.of(4, 3, 2, 1, 0);
    for (let round = 0; round < 3; round++) {
      const results = runtime.devices.map((device, position) => device.run(gather, 5, { at, x: arrays[position] }));
      expect(await Promise.all(results)).toEqual([4, 4, 4]);
    }
    expect(arrays.map((x) => x[4])).toEqual([3, 3, 3]);
    expect(watch.count("cuMemAllocManaged")).toBe(1);
  });
});

describe("a queued launch", () => {
  it("is one driver call in its context, with an event for many", async () => {
    const { device, watch } = await open();
    const args = { at: device.alloc("i32", 5), x: device.alloc("i32", 5) };
    // The first gives the arrays their zeros, on a second stream.
    for (let launch = 0; launch < 2; launch++) await device.run(gather, 5, args);
    watch.calls.length = 0;
    for (let launch = 0; launch < 50; launch++) device.run(gather, 5, args);
    expect(watch.calls).toEqual(Array(50).fill(["cuCtxPushCurrent", "cuLaunchKernel", "cuCtxPopCurrent"]).flat());
    await device.finish();
    expect(watch.count("cuEventRecord")).toBe(1);
  });

  it("waits for room when many logs would pass the cap on pinned memory", async () => {
    let pinned = 0;
    const intercept = (name, [, bytes]) => {
      if (name === "cuMemHostAlloc") pinned += bytes;
    };
    const { device } = await open({ intercept });
    const log = vi.spyOn(console, "log").mockImplementation(() => {});
    const wide = kernel({ n: "f64" }, ({ n }) => console.log(n, n, n, n, n, n, n, n, n));
    for (let n = 0; n < 150; n++) device.run(wide, 1, { n });
    await device.finish();
    expect(log.mock.calls.map(([line]) => Number.parseInt(line, 10))).toEqual([...Array(150).keys()]);
    expect(pinned).toBeLessThanOrEqual(65 * MEBIBYTE);
  });
});

describe("arrays pinned in place", () => {
  const pins = (watch) => watch.count("cuMemHostRegister") - watch.count("cuMemHostUnregister");

  it("are those that are large or copied again, up to the cap, until they are idle", async () => {
    vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
    const { device, watch } = await open({ maxRegisteredBytes: 35 * MEBIBYTE });
    const memory = device.alloc("u8", 36 * MEBIBYTE);
    const upload = (array) => device.copy(memory.subarray(0, array.length), array).then(() => pins(watch));
    const [medium, ...large] = [2, 16, 16, 16].map((size) => new Uint8Array(size * MEBIBYTE));

    expect([await upload(medium), await upload(medium), await upload(medium.subarray(5))]).toEqual([0, 1, 1]);
    expect([await upload(large[0]), await upload(large[1]), await upload(large[2])]).toEqual([2, 3, 2]);
    expect(await upload(new Uint8Array(36 * MEBIBYTE))).toBe(2);
    vi.advanceTimersByTime(6000);
    expect([pins(watch), vi.getTimerCount()]).toEqual([0, 0]);
  });

  it("are unpinned before the next copy once they are detached", async () => {
    const { device, watch } = await open();
    const [memory, array] = [device.alloc("u8", 16 * MEBIBYTE), new Uint8Array(16 * MEBIBYTE)];
    await device.copy(memory, array);
    structuredClone(array.buffer, { transfer: [array.buffer] });
    await device.copy(memory.subarray(0, 1), new Uint8Array(1));
    expect([watch.count("cuMemHostRegister"), pins(watch)]).toEqual([1, 0]);
  });
});

describe("when each driver call fails in turn", () => {
  const logged = kernel({ x: "i32[]" }, ({ x }) => console.log(x[0]));

  async function program(device, x) {
    const other = device.queue();
    const memory = device.alloc("i32", x.length);
    try {
      other.waitFor(device.fill(memory, 2));
      other.run(logged, 1, { x: memory });
      return await other.run(gather, x.length, { at: memory, x });
    } finally {
      memory.free();
    }
  }

  async function attempt(failing, status) {
    let calls = -Infinity;
    // Polls and the calls around them vary in number from run to run; the others are counted from the first use.
    const counted = (name) => !RELEASED.test(name) && !/^cuCtxP(ush|op)/.test(name);
    let polled: number | undefined;
    const intercept = (name, [handle]) => {
      if (!counted(name) || (name === "cuEventQuery" && handle === polled)) return undefined;
      polled = name === "cuEventQuery" ? handle : undefined;
      return calls++ === failing ? status : undefined;
    };
    const { runtime, device, watch } = await open({ intercept });
    calls = 0;
    const x = new Int32Array(3);
    const outcome = await program(device, x).catch((error) => error);
    const reached = calls > failing;
    calls = -Infinity;
    await device.finish().catch(() => {});
    const again = await program(device, new Int32Array(3)).catch((error) => error);
    await runtime.close();
    return { reached, outcome, again, x, held: watch.held };
  }

  it.each([
    ["UNKNOWN", "DRIVER"],
    ["LAUNCH_FAILED", "DEVICE_LOST"],
  ])("with %s, the error is %s and nothing leaks", async (name, code) => {
    vi.spyOn(console, "log").mockImplementation(() => {});
    let failing = 0;
    for (; ; failing++) {
      const { reached, outcome, again, x, held } = await attempt(failing, STATUS[name]);
      if (!reached) {
        expect([outcome, again, held]).toEqual([2, 2, 0]);
        break;
      }
      expect(outcome, `call ${failing}`).toBeInstanceOf(OffloadError);
      expect(outcome).toMatchObject({ code, message: expect.stringContaining(`CUDA_ERROR_${name}`) });
      // The last calls come after the download.
      expect(["0,0,0", "1,1,1"]).toContain(x.join());
      if (code === "DEVICE_LOST") expect(again).toMatchObject({ code });
      else expect([again, held], `call ${failing}`).toEqual([2, 0]);
    }
    expect(failing).toBeGreaterThan(25);
  });
});

describe("a graph", () => {
  function record(device) {
    const [at, x] = [device.alloc("i32", 3), device.alloc("i32", 3)];
    const step = device.graph((queue) => queue.run(gather, 3, { at, x }, { into: at.subarray(0, 1) }));
    return { step, x };
  }

  it("is replayed by few launches of CUDA graphs, and no other", async () => {
    const { runtime, device, watch } = await open();
    const { step, x } = record(device);
    await step.run({ times: 130 });
    expect([...(await x.read())]).toEqual([130, 130, 130]);
    expect(["cuGraphLaunch", "cuLaunchKernel"].map(watch.count)).toEqual([2, 0]);
    await runtime.close();
    expect(watch.held).toBe(0);
  });

  it("fails with each of its driver calls, and leaks nothing", async () => {
    let failing: string | undefined;
    const { runtime, device, watch } = await open({
      intercept: (name) => (name === failing ? STATUS.UNKNOWN : undefined),
    });
    const { step, x } = record(device);
    for (failing of [
      "cuGraphCreate",
      "cuGraphAddKernelNode",
      "cuGraphAddDependencies",
      "cuGraphInstantiate",
      "cuGraphLaunch",
    ]) {
      await expect(step.run()).rejects.toMatchObject({ code: "DRIVER", message: expect.stringContaining(failing) });
    }
    failing = undefined;
    step.run();
    expect([...(await x.read())]).toEqual([1, 1, 1]);
    await runtime.close();
    expect(watch.held).toBe(0);
  });
});

it("a signal stops a graph in an endless kernel, and the nodes behind it do nothing", async () => {
  const endless = kernel({ x: "i32[]" }, ({ x }) => {
    for (let value = x[0]; value !== 1; x[1] += 1) value = value % 2 === 0 ? value >> 1 : (3 * value + 1) | 0;
  });
  const { runtime, device, watch } = await open();
  const [x, mark] = [device.from(Int32Array.of(1, 0)), device.alloc("i32", 1)];
  const step = device.graph((queue) => {
    queue.run(endless, 1, { x });
    queue.fill(mark, 7);
  });
  step.run();
  await Promise.all([x, mark].map((array) => device.fill(array, 0)));
  await expect(step.run({ times: 5, signal: AbortSignal.timeout(30) })).rejects.toMatchObject({ name: "TimeoutError" });
  expect([...(await mark.read()), watch.count("cuLaunchKernel")]).toEqual([0, 0]);
  await runtime.close();
  expect(watch.held).toBe(0);
});
