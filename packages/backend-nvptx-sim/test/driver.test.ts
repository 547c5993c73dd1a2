import { FLAG, STATUS } from "@offload-ts/backend-nvptx/driver";
import { expect, it } from "vitest";
import { SimulatedDriver } from "../src/driver/driver.ts";
import { createSystem } from "../src/simulator.ts";
import { moduleOf } from "./support/simulate.ts";

/** A driver with a current context and a stream. `get` calls a function whose first parameter is its result. */
function open(options = {}) {
  const system = createSystem({ check: [], onFinding() {}, ...options });
  const driver = new SimulatedDriver(system);
  const get = (call, ...args) => {
    const out = [0];
    expect(driver[call](out, ...args)).toBe(STATUS.SUCCESS);
    return out[0];
  };
  driver.cuInit(0);
  driver.cuCtxPushCurrent(get("cuDevicePrimaryCtxRetain", 0));
  const stream = get("cuStreamCreate", FLAG.STREAM_NON_BLOCKING);
  const pinned = (bytes) => new Uint8Array(driver.view(get("cuMemHostAlloc", bytes, 0), bytes));
  const record = (on = stream, flags = 0) => {
    const event = get("cuEventCreate", flags);
    driver.cuEventRecord(event, on);
    return event;
  };
  const wait = (event = record()) => {
    for (;;) if (driver.cuEventQuery(event) !== STATUS.NOT_READY) return driver.cuEventQuery(event);
  };
  const load = (body) =>
    get(
      "cuModuleGetFunction",
      get("cuModuleLoadDataEx", new TextEncoder().encode(`${moduleOf(body)}\0`), [""]),
      "main",
    );
  const launch = (fn, address, { threads = 1, shared = 0, on = stream } = {}) =>
    driver.cuLaunchKernel(
      fn,
      1,
      1,
      1,
      threads,
      1,
      1,
      shared,
      on,
      new Uint8Array(BigUint64Array.of(BigInt(address)).buffer),
    );
  return { system, driver, get, stream, pinned, record, wait, load, launch };
}

it("needs cuInit, a device and a current context", () => {
  const driver = new SimulatedDriver(createSystem());
  expect(driver.cuDeviceGetCount([0])).toBe(STATUS.NOT_INITIALIZED);
  driver.cuInit(0);
  expect(driver.cuDeviceGet([0], 2)).toBe(STATUS.INVALID_DEVICE);
  expect(driver.cuMemAlloc([0], 8)).toBe(STATUS.INVALID_CONTEXT);
  expect(new SimulatedDriver(createSystem({ machine: { version: 1, devices: [] } })).cuInit(0)).toBe(STATUS.NO_DEVICE);
});

it("refuses bad sizes, addresses and handles", () => {
  const { driver, get, stream, pinned, record, load, launch } = open();
  const memory = get("cuMemAlloc", 64);
  expect(driver.cuMemAlloc([0], 0)).toBe(STATUS.INVALID_VALUE);
  expect(driver.cuMemcpyHtoDAsync(memory + 1, pinned(64), 64, stream)).toBe(STATUS.INVALID_VALUE);
  expect(driver.cuMemcpyHtoDAsync(memory, new Uint8Array(64), 64, stream)).toBe(STATUS.INVALID_VALUE);
  expect(driver.cuMemsetD32Async(memory + 2, 0, 1, stream)).toBe(STATUS.INVALID_VALUE);
  expect(driver.cuMemsetD8Async(memory, 0, 1, record())).toBe(STATUS.INVALID_HANDLE);
  expect(launch(load("ret;"), memory, { threads: 1025 })).toBe(STATUS.INVALID_VALUE);
  expect(launch(load("ret;"), memory, { shared: 49 * 1024 })).toBe(STATUS.INVALID_VALUE);
  expect([driver.cuMemFreeHost(memory), driver.cuMemFree(memory), driver.cuMemFree(memory)]).toEqual([1, 0, 1]);
});

it("counts device memory", () => {
  const { driver, get } = open({ machine: { version: 1, devices: [{ memoryBytes: 1000 }] } });
  const first = get("cuMemAlloc", 600);
  expect(driver.cuMemAlloc([0], 600)).toBe(STATUS.OUT_OF_MEMORY);
  driver.cuMemFree(first);
  expect(driver.cuMemAlloc([0], 600)).toBe(STATUS.SUCCESS);
});

it("reads a copy's source when the stream gets there, and works with nobody asking", async () => {
  const { driver, get, stream, pinned } = open();
  const [memory, from, to] = [get("cuMemAlloc", 4), pinned(4), pinned(4)];
  driver.cuMemcpyHtoDAsync(memory, from, 4, stream);
  driver.cuMemcpyDtoHAsync(to, memory, 4, stream);
  from.set([1, 2, 3, 4]);
  expect([...to]).toEqual([0, 0, 0, 0]);
  await expect.poll(() => [...to]).toEqual([1, 2, 3, 4]);
});

it("fills and copies what takes several slices", () => {
  const { driver, get, stream, pinned, wait } = open();
  const bytes = 9 * 2 ** 20;
  const [memory, to] = [get("cuMemAlloc", bytes), pinned(bytes)];
  driver.cuMemsetD16Async(memory, 0x0201, bytes / 2, stream);
  driver.cuMemsetD8Async(memory + bytes - 3, 7, 1, stream);
  driver.cuMemcpyDtoHAsync(to, memory, bytes, stream);
  expect([wait(), to.indexOf(0), ...to.subarray(-4)]).toEqual([STATUS.SUCCESS, -1, 1, 7, 1, 2]);
});

it("holds a stream at an event of another, and times events", () => {
  const { driver, get, stream, pinned, record, wait, load, launch } = open();
  const [flag, other] = [pinned(8), get("cuStreamCreate", 1)];
  const start = record();
  launch(load("L: ld.volatile.global.u32 %r1, [out]; setp.eq.u32 %p1, %r1, 0; @%p1 bra L;"), driver.addressOf(flag));
  driver.cuStreamWaitEvent(other, record(stream), 0);
  driver.cuMemsetD8Async(driver.addressOf(flag) + 4, 7, 1, other);
  const end = record(other);
  for (let poll = 0; poll < 3; poll++) expect(driver.cuEventQuery(end)).toBe(STATUS.NOT_READY);
  expect([flag[4], driver.cuEventElapsedTime([0], start, end)]).toEqual([0, STATUS.NOT_READY]);
  flag[0] = 1;
  expect([wait(end), flag[4]]).toEqual([STATUS.SUCCESS, 7]);
  expect(get("cuEventElapsedTime", start, end)).toBeGreaterThan(0);
  expect(driver.cuEventElapsedTime([0], start, record(stream, FLAG.EVENT_DISABLE_TIMING))).toBe(STATUS.INVALID_HANDLE);
});

it("keeps a kernel's fault until the context ends, and drops the work behind it", () => {
  const { system, driver, get, stream, pinned, wait, load, launch } = open();
  const [memory, behind] = [get("cuMemAlloc", 4), pinned(1)];
  launch(load("st.global.u32 [out], 1;"), memory);
  driver.cuMemsetD8Async(driver.addressOf(behind), 1, 1, stream);
  driver.cuMemFree(memory);
  expect([wait(), driver.cuMemAlloc([0], 4), behind[0]]).toEqual([STATUS.ILLEGAL_ADDRESS, STATUS.ILLEGAL_ADDRESS, 0]);
  driver.cuDevicePrimaryCtxRelease(0);
  expect(system.contexts.size).toBe(0);
  driver.cuCtxPushCurrent(get("cuDevicePrimaryCtxRetain", 0));
  expect([driver.cuMemAlloc([0], 4), driver.cuStreamDestroy(stream)]).toEqual([STATUS.SUCCESS, STATUS.INVALID_HANDLE]);
});

it("lets a discrete card reach ordinary memory only while it is registered", () => {
  const { driver, wait, load, launch } = open();
  const [memory, store] = [new Uint8Array(4), load("st.global.u8 [out], 3;")];
  const address = driver.addressOf(memory);
  expect([driver.cuMemHostRegister(memory, 4, 0), driver.cuMemHostRegister(memory, 2, 0)]).toEqual([0, 712]);
  expect([launch(store, address), wait(), memory[0]]).toEqual([0, 0, 3]);
  expect([driver.cuMemHostUnregister(address), driver.cuMemHostUnregister(address)]).toEqual([0, 713]);
  expect([launch(store, address), wait()]).toEqual([0, STATUS.ILLEGAL_ADDRESS]);
});

it("copies a graph's parameters, changes them for later launches only, and refuses what it cannot order", () => {
  const { driver, get, stream, pinned, wait, load } = open();
  const [first, second] = [pinned(4), pinned(4)];
  const fn = load("red.global.add.u32 [out], 1;");
  const on = (memory, x = 1) => {
    const params = new Uint8Array(BigUint64Array.of(BigInt(driver.addressOf(memory))).buffer);
    return { fn, teams: [1, 1, 1], threads: [x, 1, 1], sharedBytes: 0, params };
  };
  for (const memory of [first, second]) memory.fill(0);
  const [graph, params] = [get("cuGraphCreate", 0), on(first)];
  const node = get("cuGraphAddKernelNode", graph, [], params);
  params.params.fill(0);
  expect(driver.cuGraphAddKernelNode([0], graph, [node], on(first, 1025))).toBe(STATUS.INVALID_VALUE);
  expect(driver.cuGraphAddKernelNode([0], graph, [stream], on(first))).toBe(STATUS.INVALID_VALUE);
  const executable = get("cuGraphInstantiate", graph, 0);
  driver.cuGraphLaunch(executable, stream);
  driver.cuGraphExecKernelNodeSetParams(executable, node, on(second, 2));
  driver.cuGraphLaunch(executable, stream);
  const loose = get("cuGraphAddKernelNode", graph, [], on(first));
  const programmatic = Uint8Array.of(1, 0, 1, 0, 0, 0, 0, 0);
  expect(driver.cuGraphAddDependencies(graph, node, loose, programmatic)).toBe(STATUS.NOT_SUPPORTED);
  expect(driver.cuGraphInstantiate([0], graph, 0)).toBe(STATUS.NOT_SUPPORTED);
  driver.cuGraphDestroy(graph);
  expect(driver.cuGraphExecKernelNodeSetParams(executable, node, on(first))).toBe(STATUS.INVALID_VALUE);
  driver.cuGraphExecDestroy(executable);
  expect([wait(), first[0], second[0], driver.cuGraphLaunch(executable, stream)]).toEqual([
    0,
    1,
    2,
    STATUS.INVALID_HANDLE,
  ]);
});
