import { beforeEach, expect, test, vi } from "vitest";
import { OffloadError } from "../src/index.ts";
import { fakeCpu } from "./support/fake-plugin.ts";
import { onEveryFlavour, openChecked } from "./support/flavours.ts";
import { add, check, errorOf, FAULT, fakeKernel, ints, mixInF64, sum } from "./support/kernels.ts";

const manifest = { numberTypes: ["f32"] };
const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
beforeEach(() => void warn.mockClear());

const unsupported = () => {
  throw new OffloadError("UNSUPPORTED", "Too many bindings.");
};

onEveryFlavour((open) => {
  test.each(["shared", "managed"])("it keeps its place, and works on the device's copies (a %s CPU)", async (mode) => {
    const { runtime, device } = await open({ manifest }, {}, fakeCpu({ mode }));
    const events = [];
    runtime.subscribe((event) => event.type === "fallback" && events.push(event));
    const [x, y] = [ints(1, 2), device.alloc("i32", 3)];
    device.enter({ to: [x] });
    device.run(add, 2, { x, by: 10 });
    device.run(mixInF64, 2, { x, y: y.subarray(1) });
    device.run(mixInF64, 2, { x: y.subarray(0, 2), y: y.subarray(1) });
    expect(await device.run(sum, 3, { x: y })).toBe(33 + 69);
    expect(x).toEqual(ints(1, 2));
    expect(warn.mock.calls).toEqual([[expect.stringMatching(/mixInF64 runs on host:plain, because fake:0 .* f64/)]]);
    expect(events).toMatchObject(Array(2).fill({ device: "fake:0", to: "host:plain", kernel: "mixInF64" }));
  });

  test("a fault on the CPU stops the device's queue, and nothing goes back", async () => {
    const { device } = await open({ manifest }, {}, fakeCpu());
    const spoil = fakeKernel("spoil", { x: "i32[]" }, ({ x }) => x.fill(9) && FAULT, { writes: ["x"], usesF64: true });
    const x = device.alloc("i32", 1);
    device.run(spoil, 1, { x });
    await expect(device.run(add, 1, { x, by: 1 })).rejects.toMatchObject({ code: "BOUNDS" });
    expect(await device.run(sum, 1, { x })).toBe(0);
  });

  test("it does not run behind a failure", async () => {
    const { device } = await open({ manifest }, {}, fakeCpu());
    const y = ints(1);
    device.run(check, 1, { bad: true });
    await expect(device.run(mixInF64, 1, { x: y, y })).rejects.toMatchObject({ code: "BOUNDS" });
    expect(y).toEqual(ints(1));
  });

  test.each(["compile", "load", "launch"])("a plugin may refuse in %s", async (symbol) => {
    const { device } = await open({ symbols: { [symbol]: async () => unsupported() } }, {}, fakeCpu());
    const x = ints(1, 2);
    for (let count = 0; count < 2; count++) device.run(add, 2, { x, by: 1 });
    expect(await device.run(sum, 2, { x })).toBe(7);
    expect(warn).toHaveBeenCalledWith(expect.stringContaining("Too many bindings."));
  });
});

test.each([
  [{ threads: [512, 1, 1] }, { teams: [1] }, "512 threads, and the device's limit is 256"],
  [{ threads: [1, 1, 128] }, { teams: [1] }, "[1, 1, 128] threads, and the device's limit is [256, 256, 64]"],
  [{ threads: [1, 1, 1] }, { teams: [1, 70000] }, "[1, 70000, 1] teams"],
  [{ threads: [1, 1, 1], teamMemoryBytes: 2048 }, { teams: [1] }, "2048 bytes, and the device's limit is 1024"],
])("%j is past a limit, with both figures", async (options, range, figures) => {
  const { device } = await openChecked({}, {}, fakeCpu());
  const { code, message } = await errorOf(
    device.run(
      fakeKernel("big", {}, () => {}, options),
      range,
      {},
    ),
  );
  expect(code).toBe("UNSUPPORTED");
  expect(message.split("Nor can host:plain")).toEqual(Array(2).fill(expect.stringContaining(figures)));
});

test("an array past the device's limit goes to the first CPU that takes it", async () => {
  const small = { limits: { arrayBytes: 4 } };
  const cpus = fakeCpu({ found: [small, { architecture: "roomy" }] });
  const { runtime, device } = await openChecked({ found: [small] }, {}, cpus);
  expect(await device.run(sum, 2, { x: ints(1, 2) })).toBe(3);
  expect(runtime.devices.map((each) => each.stats().launches)).toEqual([0, 0, 1]);
  expect(warn).toHaveBeenCalledWith(expect.stringContaining("x has 8 bytes, and the device's limit is 4"));
});

test.each([
  ["mandatory", [fakeCpu()], 'The policy is "mandatory"'],
  ["default", [], 'add "cpu" to the plugins'],
])("with the policy %s and no way to fall back, the error says why", async (policy, others, advice) => {
  const { device } = await openChecked({ manifest }, { policy }, ...others);
  const y = ints(1);
  const { code, message } = await errorOf(device.run(mixInF64, 1, { x: y, y }));
  expect([code, y[0], warn.mock.calls]).toEqual(["UNSUPPORTED", 1, []]);
  expect(message).toMatch(/^fake:0 cannot run mixInF64: it computes in f64/);
  expect(message).toContain(advice);
});

test("prepare loads a kernel where it would fall back to, or says why it cannot run", async () => {
  const cpu = fakeCpu();
  const args = { x: ints(1), y: ints(1) };
  await (await openChecked({ manifest }, {}, cpu)).device.prepare(mixInF64, 1, args);
  expect([cpu.live.module, cpu.calls.includes("launch")]).toEqual([1, false]);
  const { device } = await openChecked({ manifest });
  await expect(device.prepare(mixInF64, 1, args)).rejects.toThrow("cannot run mixInF64");
  await device.finish();
});
