import { STATUS } from "@offload-ts/backend-gcn/driver";
import { describe, expect, it } from "vitest";
import { tabulate } from "./support/data.ts";
import { f32, line } from "./support/gpu.ts";
import { KEPT_TARGETS, withSmall } from "./support/objects.ts";
import { source } from "./support/toolchain.ts";

const lines = source("objects/small.cl").split("\n");
const placeOf = (text) => ({ file: "small.cl", line: lines.findIndex((line) => line.includes(text)) + 1 });
const indices = (length) => tabulate(Int32Array, length, (i) => i);
const kinds = (gpu) => gpu.findings.map(({ kind }) => kind);

describe.each(KEPT_TARGETS)("on %s", (target) => {
  const checked = (machine = {}) => withSmall(target, { check: "all", machine });

  it("runs correct kernels in silence", () => {
    const gpu = checked();
    const [x, order, primes] = [Float32Array.of(1, 2, 3), indices(128), new Int32Array(100)];
    gpu.run("scale", line(3, 3), x, f32(3));
    gpu.run("reverse", line(128, 128), order, 1, 0);
    gpu.run("count", line(100, 50), primes);
    expect(x).toEqual(Float32Array.of(1 / 3, 2 / 3, 1));
    expect(order).toEqual(indices(128).reverse());
    expect(primes).toEqual(primes.map((_, i) => [2, 3, 5, 7][i % 4]));
    expect(gpu.copy(gpu.symbol("counter"), new Int32Array(1), false)[0]).toBe(105);
    expect(gpu.findings).toEqual([]);
  });

  it("names the thread, the element and the line of an access out of bounds", () => {
    const gpu = withSmall(target);
    const x = gpu.alloc(4 * 100);
    const run = () => gpu.wait(gpu.submit(gpu.dispatchPacket("scale", line(128), [x, f32(2)])));
    expect(run).toThrow(/MEMORY_FAULT: In kernel scale, device memory\[100\] is out of bounds/);
    const threads = [{ team: [1, 0, 0], thread: [36, 0, 0], source: placeOf("/= by") }];
    expect(gpu.findings).toMatchObject([{ kind: "out-of-bounds", index: 100, threads }]);
    expect(gpu.lastFault).toMatchObject({ agent: gpu.agent, address: x + 400 });
  });

  it("stops accesses outside team and private memory, and misaligned atomics", () => {
    const gpu = withSmall(target);
    expect(() => gpu.run("reverse", line(128, 128), indices(128), 1, 1)).toThrow(/APERTURE.*team memory\[128\] is out/);
    gpu.run("pick", line(8, 8), indices(8));
    expect(() => gpu.run("pick", line(64), indices(64))).toThrow(/of private memory is out of bounds/);
    expect(() => gpu.run("add_at", line(1, 1), indices(4), 2)).toThrow(/misaligned/);
  });

  it("stops a null pointer, a freed one, and a write to a constant", () => {
    const gpu = withSmall(target);
    expect(() => gpu.run("scale", line(64), 0, f32(1))).toThrow(/address 0x0 is in no allocation/);
    const freed = gpu.alloc(256);
    const done = gpu.submit(gpu.dispatchPacket("scale", line(64), [freed, f32(1)]));
    gpu.ok(gpu.hsa.hsa_amd_memory_pool_free(freed));
    expect(() => gpu.wait(done)).toThrow(/used after it was freed/);
    expect(() => gpu.run("scale", line(1, 1), gpu.symbol("primes"), f32(1))).toThrow(/is read-only/);
  });

  it("finds a race in team memory, and the read of what was not yet written", () => {
    const gpu = checked();
    gpu.run("reverse", line(128, 128), indices(128), 0, 0);
    expect(kinds(gpu)).toEqual(["uninitialized", "race"]);
    expect(gpu.findings[1].threads.map(({ source }) => source)).toEqual([
      placeOf("= staged["),
      placeOf("staged[THREAD +"),
    ]);
  });

  it("finds a race between teams in global memory", () => {
    const gpu = checked();
    gpu.run("reverse", line(256, 128), indices(128), 1, 0);
    expect(new Set(kinds(gpu))).toEqual(new Set(["race"]));
    expect(gpu.findings[0].threads.map(({ team }) => team[0])).toEqual([0, 1]);
  });

  it("finds a read of device memory that nothing has set", () => {
    const gpu = checked();
    gpu.run("scale", line(64), gpu.alloc(256), f32(2));
    expect(gpu.findings).toMatchObject([{ kind: "uninitialized", index: 0 }]);
  });

  it("finds a barrier that only some wavefronts reach", () => {
    const gpu = checked();
    gpu.run("split_barrier", line(128, 128), indices(128));
    expect(kinds(gpu)).toEqual(["barrier"]);
  });

  it("reports a trap as the queue's exception", () => {
    const gpu = withSmall(target);
    const x = indices(100).map((i) => (i === 77 ? -1 : i));
    expect(() => gpu.run("check", line(100, 100), x)).toThrow(/HSA_STATUS_ERROR_EXCEPTION/);
    expect(gpu.findings).toMatchObject([{ kind: "trap", threads: [{ thread: [77, 0, 0] }] }]);
  });

  it("lets the host release a kernel that waits for it, between turns of the event loop", async () => {
    const gpu = withSmall(target, { machine: { deadlockMs: 0 } });
    const flag = gpu.pinned(4);
    new Int32Array(flag.buffer)[0] = 0;
    const done = gpu.submit(gpu.dispatchPacket("await", line(64), [flag.address]));
    await new Promise((resolve) => setTimeout(resolve, 20));
    expect(gpu.hsa.hsa_signal_load_scacquire(done)).toBe(1);
    new Int32Array(flag.buffer)[0] = 1;
    gpu.wait(done);
  });

  it("reports a deadlock, and stops a kernel that runs on and on", () => {
    const gpu = withSmall(target, { machine: { deadlockMs: 0 } });
    expect(() => gpu.run("await", line(256, 128), new Int32Array(1))).toThrow(/spins/);
    const watched = withSmall(target, { machine: { deadlockMs: 0, kernelTimeoutMs: 30 } });
    expect(() => watched.run("endless", line(1, 1), new Int32Array(1))).toThrow(/ran for more than 30 ms/);
    expect([...kinds(gpu), ...kinds(watched)]).toEqual(["deadlock", "timeout"]);
  });

  it("abandons a running kernel with its queue", () => {
    const gpu = withSmall(target);
    const count = gpu.pinned(4);
    const done = gpu.submit(gpu.dispatchPacket("endless", line(1, 1), [count.address]));
    const [before] = new Int32Array(count.buffer);
    while (new Int32Array(count.buffer)[0] === before) gpu.hsa.hsa_signal_load_scacquire(done);
    expect(gpu.hsa.hsa_queue_destroy(gpu.queue.address)).toBe(STATUS.SUCCESS);
    const [last] = new Int32Array(count.buffer);
    expect([gpu.hsa.hsa_signal_load_scacquire(done), new Int32Array(count.buffer)[0]]).toEqual([1, last]);
  });
});
