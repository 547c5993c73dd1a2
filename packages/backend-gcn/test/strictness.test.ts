/** Where AMD's runtime, compiler and hardware are stricter than HSA's specification. */
import { kernel } from "@offload-ts/compiler";
import { createRuntime, kernelFromImages } from "@offload-ts/core";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { needs } from "../../../test-support/tools.ts";
import cpu from "../../backend-cpu/src/index.ts";
import { KEPT_TARGETS, kept } from "../../backend-gcn-sim/test/support/objects.ts";
import { ISA_INFO, STATUS } from "../src/driver/constants.ts";
import { compile, machine, TOOLS, useClangWith } from "./support/machine.ts";

const small = (entry, params) => kernelFromImages({ entry, params, images: KEPT_TARGETS.map(kept) });
const ONE_THREAD = { teams: [1], threads: [1] };
const MANAGED = [{ devices: [{ target: "gfx90a:xnack+" }] }];

describe("the copy engines", () => {
  /** A kernel that runs until the device is lost, and a queue with more copies behind it than the runtime's can hold. */
  async function blocked() {
    const { device, computer, named } = await machine(MANAGED);
    const [count, queue] = [device.allocShared("i32", 1), device.queue()];
    const [from, to] = [device.alloc("u8", 2 ** 20), device.alloc("u8", 2 ** 20)];
    await device.fill(from, 1);
    queue.run(small("endless", { x: "i32[]" }), ONE_THREAD, { x: count });
    const copies = Promise.allSettled(Array.from({ length: 40 }, () => queue.copy(to, from)));
    await expect.poll(() => count[0]).toBeGreaterThan(0);
    const [[, , , , onQueueError]] = named("hsa_queue_create");
    const lose = () => onQueueError(STATUS.EXCEPTION);
    onTestFinished(lose);
    return { device, copies, lose, system: [...computer.running][0] };
  }

  test("serve other queues, and code is loaded, while copies wait for a kernel", async () => {
    const { device, copies, lose } = await blocked();
    const x = Float32Array.of(6);
    await device.queue().run(small("scale", { x: "f32[]", by: "f32" }), ONE_THREAD, { x, by: 2 });
    lose();
    expect([x[0], ...new Set((await copies).map(({ reason }) => reason.code))]).toEqual([3, "DEVICE_LOST"]);
  });

  test("are idle when a loss is reported, since its memory is then given back", async () => {
    const { device, named, computer } = await machine();
    const [from, to] = [device.alloc("u8", 2 ** 25), device.alloc("u8", 2 ** 25)];
    await device.fill(from, 1);
    const [{ copies }] = computer.running;
    const copied = Promise.all(Array.from({ length: 8 }, () => device.copy(to, from)));
    await vi.waitUntil(() => copies.pending.size > 0, { interval: 0 });
    named("hsa_queue_create")[0][4](STATUS.EXCEPTION);
    await expect(copied).rejects.toMatchObject({ code: "DEVICE_LOST" });
    expect(copies.pending.size).toBe(0);
  });
});

test("a grid may have more than 65,535 threads along its second axis", async () => {
  const { device } = await machine();
  const x = Int32Array.of(0);
  await device.run(small("add_at", { x: "i32[]", at: "i32" }), { teams: [1, 300], threads: [1, 256] }, { x, at: 0 });
  expect(x[0]).toBe(300 * 256);
});

test("a queue that has run packets still times its events", async () => {
  const { plugin } = await machine();
  const host = { skip() {} };
  const device = plugin.start((await plugin.scan(host))[0], host);
  const stream = plugin.createStream(device);
  const events = [false, true, true].map((timed) => plugin.record(device, stream, timed));
  await plugin.wait(device, events[2]);
  expect(plugin.elapsed(device, events[1], events[2])).toBeGreaterThan(0);
  await plugin.stop(device);
});

describe.runIf(needs(...TOOLS))("atomics", () => {
  const update = kernel({ sum: "f64[]", words: "i32[]" }, ({ sum, words }, { i, atomicAdd, atomicMax, atomicXor }) => {
    atomicAdd(sum, i & 1, 0.5);
    atomicMax(words, 0, i);
    atomicXor(words, 1, i);
  });

  test("work in fine-grained memory, with a clang that takes all memory for coarse", async () => {
    useClangWith("-munsafe-fp-atomics");
    const { device } = await machine(MANAGED);
    const [sum, words] = [device.allocShared("f64", 2), device.allocShared("i32", 2)];
    await device.run(update, 101, { sum, words });
    expect([...sum, ...words]).toEqual([25.5, 25, 100, 100]);
  });

  test("work on ordinary memory across PCIe", async () => {
    const { plugin } = await machine([{ ...MANAGED[0], hostAccessible: true }]);
    const runtime = await createRuntime({ plugins: [plugin], memory: "direct" });
    onTestFinished(() => runtime.close());
    const [sum, words] = [new Float64Array(2), new Int32Array(2)];
    await runtime.devices[0].run(update, 101, { sum, words });
    expect([...sum, ...words, runtime.devices[0].stats().bytesToDevice]).toEqual([25.5, 25, 100, 100, 0]);
  });

  test("that a card would drop are an error on the simulator", async () => {
    const text = "kernel void add(global double *x) { __builtin_amdgcn_global_atomic_fadd_f64(x, 1.0); }";
    const images = [compile("add.cl", text, "gfx90a", ["-O2"])];
    const { device } = await machine(MANAGED);
    const add = kernelFromImages({ entry: "add", params: { x: "f64[]" }, images });
    await expect(device.run(add, ONE_THREAD, { x: device.allocShared("f64", 1) })).rejects.toThrow(
      /add_f64 does nothing in fine-grained memory/,
    );
  });

  test("are not needed for printing, where the link has none", async () => {
    const print = vi.spyOn(console, "log").mockImplementation(() => {});
    onTestFinished(() => print.mockRestore());
    const { device } = await machine([{ devices: [{ target: "gfx1100", hostAtomics: false }] }]);
    await device.run(
      kernel({}, (_, { i }) => console.log(i)),
      3,
      {},
    );
    expect(print.mock.calls.flat().sort()).toEqual(["0", "1", "2"]);
  });
});

test.runIf(needs(...TOOLS))("a square root is exact under clang 17, whose own is the bare instruction", async () => {
  useClangWith("-w -U__clang_major__ -D__clang_major__=17 -D__builtin_sqrtf=__builtin_amdgcn_sqrtf");
  const { device } = await machine();
  const x = Float32Array.of(1e-40, 2, -0, -1, Infinity);
  const expected = x.map(Math.sqrt);
  const root = kernel({ x: "f32[]" }, ({ x }, { i }) => {
    x[i] = Math.sqrt(x[i]);
  });
  await device.run(root, x.length, { x });
  expect(x).toEqual(expected);
});

test
  .runIf(needs(...TOOLS))
  .each([
    ["gfx1390", /offload-ts does not know the processor gfx1390/],
    ...["gfx1154", "gfx1170", "gfx1250", "gfx1310"].map((name) => [
      name,
      RegExp(`clang does not know the processor ${name}`),
    ]),
  ])("%s falls back to the CPU, with the reason", async (processor, reason) => {
  useClangWith("");
  const hsa_isa_get_info_alt = (real, isa, attribute, value) => {
    if (attribute !== ISA_INFO.NAME) return real(isa, attribute, value);
    new TextEncoder().encodeInto(`amdgcn-amd-amdhsa--${processor}`, value);
    return STATUS.SUCCESS;
  };
  const { plugin } = await machine([{ devices: [{ target: "gfx1100" }] }], { replace: { hsa_isa_get_info_alt } });
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  const runtime = await createRuntime({ plugins: [plugin, cpu] });
  onTestFinished(() => runtime.close().then(() => warn.mockRestore()));
  const sum = kernel({}, (_, { i }) => i, { reduce: "+" });
  expect(await runtime.device("amd").run(sum, 10, {})).toBe(45);
  expect(warn.mock.calls.join()).toMatch(reason);
});
