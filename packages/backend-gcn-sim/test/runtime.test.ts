/** The simulated runtime refuses what hardware would, and orders only what it was told to. */
import {
  AGENT_INFO,
  AMD_AGENT_INFO,
  BARRIER_PACKET,
  DISPATCH_PACKET,
  ISA_INFO,
  PACKET_BYTES,
  PACKET_TYPE,
  QUEUE_TYPE,
  STATUS,
  SVM_ATTRIB,
} from "@offload-ts/backend-gcn/driver";
import { describe, expect, it } from "vitest";
import { f32, Gpu, header, line, RING_PACKETS } from "./support/gpu.ts";
import { kept, withSmall } from "./support/objects.ts";

function barrierPacket(type, ...signals) {
  const packet = new DataView(new ArrayBuffer(PACKET_BYTES));
  packet.setUint16(0, header(type), true);
  for (const [index, signal] of signals.entries())
    packet.setBigUint64(BARRIER_PACKET.dep_signal + 8 * index, BigInt(signal), true);
  return packet;
}

function halve(gpu, address) {
  gpu.run("scale", line(1, 1), address, f32(2));
}

describe("start and stop", () => {
  it("counts users, and refuses calls after the last has left", () => {
    const gpu = new Gpu("gfx906");
    const { hsa } = gpu;
    const signal = gpu.signal();
    expect([hsa.hsa_init(), hsa.hsa_shut_down(), hsa.hsa_signal_load_scacquire(signal)]).toEqual([0, 0, 1]);
    expect([hsa.hsa_shut_down(), hsa.hsa_shut_down()]).toEqual([STATUS.SUCCESS, STATUS.NOT_INITIALIZED]);
    expect(() => hsa.hsa_signal_load_scacquire(signal)).toThrow(/NOT_INITIALIZED/);
  });

  it("refuses a handle that was destroyed, or is of another kind", () => {
    const gpu = new Gpu("gfx906");
    const signal = gpu.signal();
    expect([gpu.hsa.hsa_signal_destroy(signal), gpu.hsa.hsa_signal_destroy(signal)]).toEqual([
      0,
      STATUS.INVALID_SIGNAL,
    ]);
    expect(gpu.hsa.hsa_agent_get_info(gpu.devicePool, AGENT_INFO.DEVICE, new Uint8Array(4))).toBe(STATUS.INVALID_AGENT);
    expect(() => gpu.hsa.hsa_signal_load_scacquire(signal)).toThrow(/misused/);
  });
});

describe("attributes", () => {
  it("names the ISA with every feature of its processor", () => {
    const gpu = new Gpu("gfx90a:xnack+");
    const [isa] = gpu.list((visit) => gpu.hsa.hsa_agent_iterate_isas(gpu.agent, visit));
    const name = new Uint8Array(gpu.info("hsa_isa_get_info_alt", isa, ISA_INFO.NAME_LENGTH));
    gpu.ok(gpu.hsa.hsa_isa_get_info_alt(isa, ISA_INFO.NAME, name));
    expect(new TextDecoder().decode(name)).toBe("amdgcn-amd-amdhsa--gfx90a:sramecc-:xnack+\0");
  });

  it("marks an APU by bit 1, and refuses a buffer that C would overrun", () => {
    const gpu = new Gpu("gfx1036", { device: { integrated: true } });
    expect(gpu.info("hsa_agent_get_info", gpu.agent, AMD_AGENT_INFO.MEMORY_PROPERTIES)).toBe(2);
    expect(() => gpu.info("hsa_agent_get_info", gpu.agent, AGENT_INFO.NAME)).toThrow(/takes 64 bytes, and got 8/);
  });
});

describe("memory", () => {
  it("keeps to each pool's size and permission", () => {
    const pools = [
      { kind: "coarse", bytes: 8192 },
      { kind: "coarse", bytes: 0 },
      { kind: "fine", allocatable: false },
    ];
    const gpu = new Gpu("gfx906", { device: { pools } });
    const first = gpu.alloc(4097);
    expect(() => gpu.alloc(1)).toThrow(/OUT_OF_RESOURCES/);
    expect([first, first].map((address) => gpu.hsa.hsa_amd_memory_pool_free(address))).toEqual([
      0,
      STATUS.INVALID_ARGUMENT,
    ]);
    expect(gpu.alloc(8192) % 4096).toBe(0);
    for (const pool of gpu.poolsOf(gpu.agent).slice(1)) {
      expect(gpu.hsa.hsa_amd_memory_pool_allocate(pool, 1, 0, [0])).toBe(STATUS.INVALID_ALLOCATION);
    }
  });

  it("hides device memory from the host, and from another GPU", () => {
    const gpu = withSmall("gfx90a", { system: { devices: [{}, {}] } });
    expect(() => gpu.hsa.view(gpu.alloc(4), 4)).toThrow(/the host cannot reach/);
    const others = gpu.get("hsa_amd_memory_pool_allocate", gpu.poolsOf(gpu.otherAgent)[0], 4, 0);
    expect(() => halve(gpu, others)).toThrow(/MEMORY_FAULT.*not open to this GPU/);
  });

  it("faults on a host pool until it is opened to the agent", () => {
    const gpu = withSmall();
    const { address, buffer } = gpu.pinned(4, { open: false });
    new Float32Array(buffer)[0] = 3;
    expect(() => halve(gpu, address)).toThrow(/MEMORY_FAULT.*not open to this GPU/);
    gpu.ok(gpu.hsa.hsa_amd_agents_allow_access([gpu.agent], address));
    halve(gpu, address);
    expect(new Float32Array(buffer)[0]).toBe(1.5);
  });

  it.each([
    ["gfx1036", true, true, true],
    ["gfx1036", true, false, false],
    ["gfx90a:xnack+", false, true, true],
    ["gfx90a:xnack-", false, true, false],
  ])(
    "%s, integrated %s, in a system that says %s, reaches ordinary memory: %s",
    (target, integrated, hostAccessible, reaches) => {
      const gpu = withSmall(target, { device: { integrated }, system: { hostAccessible } });
      const x = Float32Array.of(3);
      if (reaches) halve(gpu, gpu.hsa.addressOf(x));
      else expect(() => halve(gpu, gpu.hsa.addressOf(x))).toThrow(/neither locked nor opened/);
      expect(x[0]).toBe(reaches ? 1.5 : 3);
    },
  );

  it("opens whole pages by the SVM attributes, and counts their migration", () => {
    const gpu = withSmall("gfx90a:xnack+", { machine: { pageBytes: 4096 } });
    const x = new Float32Array(2048).fill(3);
    const address = gpu.hsa.addressOf(x);
    gpu.ok(gpu.hsa.hsa_amd_svm_attributes_set(address, 4, [[SVM_ATTRIB.AGENT_ACCESSIBLE, gpu.agent]]));
    expect(() => gpu.run("scale", line(2048), address, f32(2))).toThrow(/\[1024\] is in host memory that is neither/);
    expect([x[1023], x[1024]]).toEqual([1.5, 3]);
    expect(gpu.computer.machine.migration.deviceFaults).toBeGreaterThan(0);
    gpu.ok(gpu.hsa.hsa_amd_svm_attributes_set(address, 4, [[SVM_ATTRIB.AGENT_NO_ACCESS, gpu.agent]]));
    expect(() => halve(gpu, address)).toThrow(/MEMORY_FAULT/);
  });

  it("copies only from memory that stays locked", () => {
    const gpu = new Gpu("gfx906");
    const { hsa, agent } = gpu;
    const array = new Uint8Array(16);
    const [host, device, done] = [hsa.addressOf(array), gpu.alloc(16), gpu.signal()];
    const copy = () => hsa.hsa_amd_memory_async_copy(device, agent, host, agent, array.length, [], done);
    gpu.get("hsa_amd_memory_lock", host, 8, []);
    expect(copy()).toBe(STATUS.INVALID_ARGUMENT);
    gpu.get("hsa_amd_memory_lock", host + 8, 8, []);
    gpu.ok(copy());
    gpu.ok(hsa.hsa_amd_memory_unlock(host));
    expect(() => gpu.wait(done)).toThrow(/MEMORY_FAULT: a copy failed/);
  });

  it("injects faults", () => {
    const faults = [{ kind: "out-of-memory", after: 1 }, { kind: "lost-device" }];
    const gpu = withSmall("gfx90a", { faults });
    const address = gpu.alloc(4);
    expect(() => gpu.alloc(4)).toThrow(/OUT_OF_RESOURCES/);
    expect(() => halve(gpu, address)).toThrow(/FATAL/);
  });
});

describe("executables", () => {
  it("refuses code for another processor, naming both", () => {
    expect(() => new Gpu("gfx942").load(kept("gfx90a"))).toThrow(
      /INCOMPATIBLE_ARGUMENTS.*gfx90a.*gfx942:sramecc-:xnack-/,
    );
  });

  it("finds a kernel only by its descriptor's name", () => {
    expect(() => withSmall().symbol("scale")).toThrow(/INVALID_SYMBOL_NAME/);
  });

  it("does not run a kernel whose executable was destroyed while it waited", () => {
    const gpu = withSmall();
    const done = gpu.submit(gpu.dispatchPacket("scale", line(1, 1), [gpu.alloc(4), f32(1)]));
    gpu.ok(gpu.hsa.hsa_executable_destroy(gpu.executable));
    expect(() => gpu.wait(done)).toThrow(/INVALID_CODE_OBJECT/);
  });
});

describe("packets", () => {
  const at = DISPATCH_PACKET;
  const wide = (offset, change) => (packet) =>
    packet.setBigUint64(offset, change(packet.getBigUint64(offset, true)), true);

  it.each([
    ["an unknown type", (packet) => packet.setUint8(0, PACKET_TYPE.AGENT_DISPATCH), /INVALID_PACKET_FORMAT/],
    ["a reserved fence scope", (packet) => packet.setUint8(1, 6), /INVALID_PACKET_FORMAT/],
    ["a reserved field", (packet) => packet.setUint8(at.reserved2, 1), /INVALID_PACKET_FORMAT/],
    ["no dimensions", (packet) => packet.setUint8(at.setup, 0), /INCOMPATIBLE_ARGUMENTS/],
    ["an extent past its dimensions", (packet) => packet.setUint8(at.grid_size_y, 2), /INCOMPATIBLE_ARGUMENTS/],
    ["an empty grid", (packet) => packet.setUint32(at.grid_size_x, 0), /INVALID_ARGUMENT/],
    ["an empty work-group", (packet) => packet.setUint16(at.workgroup_size_x, 0), /INVALID_ARGUMENT/],
    ["too little team memory", (packet) => packet.setUint32(at.group_segment_size, 0), /needs 512 bytes of team/],
    ["too much team memory", (packet) => packet.setUint32(at.group_segment_size, 65540, true), /INVALID_ALLOCATION/],
    ["too much private memory", (packet) => packet.setUint32(at.private_segment_size, 2 ** 20, true), /OUT_OF_RES/],
    ["a kernel object that is none", wide(at.kernel_object, (value) => value + 8n), /INVALID_CODE_OBJECT/],
    ["no arguments", wide(at.kernarg_address, () => 0n), /MEMORY_FAULT: the arguments of reverse/],
  ])("with %s fail their queue", (_, spoil, error) => {
    const gpu = withSmall();
    const packet = gpu.dispatchPacket("reverse", line(128, 128), [gpu.alloc(512), 1, 0]);
    spoil(packet);
    expect(() => gpu.wait(gpu.submit(packet))).toThrow(error);
  });

  it("take arguments only from a kernarg pool, aligned", () => {
    const gpu = withSmall();
    for (const [pool, shift, error] of [
      [gpu.finePool, 0, /not from a kernarg pool/],
      [gpu.kernargPool, 8, /not aligned/],
    ]) {
      const packet = gpu.dispatchPacket("scale", line(1, 1), [0, f32(1)]);
      const memory = gpu.pinned(4096, { pool });
      packet.setBigUint64(at.kernarg_address, BigInt(memory.address + shift), true);
      expect(() => gpu.wait(gpu.submit(packet))).toThrow(error);
    }
  });

  it("must not change after the doorbell, as they do when the ring is overrun", () => {
    const gpu = new Gpu("gfx906");
    const signals = Array.from({ length: RING_PACKETS + 1 }, () => gpu.submit(barrierPacket(PACKET_TYPE.BARRIER_AND)));
    expect(() => gpu.wait(signals[0])).toThrow(/packet 0 was changed after its doorbell rang/);
  });

  it("go round the ring, whose slots come back invalid", () => {
    const gpu = new Gpu("gfx906");
    for (let count = 0; count < 3 * RING_PACKETS; count++) gpu.wait(gpu.submit(barrierPacket(PACKET_TYPE.BARRIER_AND)));
    expect(gpu.hsa.hsa_queue_load_read_index_scacquire(gpu.queue.address)).toBe(3 * RING_PACKETS);
    expect(gpu.queue.ring[0]).toBe(PACKET_TYPE.INVALID);
  });

  it("wait behind a barrier packet for all, or any, of its signals", () => {
    const gpu = new Gpu("gfx906");
    const [first, second] = [gpu.signal(), gpu.signal()];
    const all = gpu.submit(barrierPacket(PACKET_TYPE.BARRIER_AND, first, second));
    const any = gpu.submit(barrierPacket(PACKET_TYPE.BARRIER_OR, first, second), gpu.createQueue());
    gpu.hsa.hsa_signal_store_screlease(second, 0);
    gpu.wait(any);
    expect(gpu.hsa.hsa_signal_load_scacquire(all)).toBe(1);
    gpu.hsa.hsa_signal_store_screlease(first, 0);
    gpu.wait(all);
  });

  it.each([
    [1, true],
    [0, false],
  ])("with the barrier bit %i keep their order: %s", (barrier, ordered) => {
    const gpu = withSmall();
    const outcomes = Array.from({ length: 8 }, () => {
      const cell = gpu.pinned(4);
      new Int32Array(cell.buffer)[0] = 0;
      const signals = ["count", "add_at"].map((name) => {
        const packet = gpu.dispatchPacket(name, line(1, 1), [cell.address, 0]);
        packet.setUint16(0, header(PACKET_TYPE.KERNEL_DISPATCH, barrier), true);
        return gpu.submit(packet);
      });
      for (const signal of signals) gpu.wait(signal);
      return new Int32Array(cell.buffer)[0];
    });
    expect(outcomes.every((value) => value === 3)).toBe(ordered);
  });

  it("need a queue of a size and type that the agent has", () => {
    const gpu = new Gpu("gfx906", { system: { devices: [{}, { queues: "single" }] } });
    const create = (agent, packets) => gpu.hsa.hsa_queue_create(agent, packets, QUEUE_TYPE.MULTI, () => {}, 0, 0, [0]);
    expect(create(gpu.agent, 100)).toBe(STATUS.INVALID_ARGUMENT);
    expect(create(gpu.otherAgent, 64)).toBe(STATUS.INVALID_QUEUE_CREATION);
    expect(create(gpu.cpu, 64)).toBe(STATUS.INVALID_QUEUE_CREATION);
  });

  it("are timed on a profiled queue", () => {
    const gpu = withSmall();
    gpu.ok(gpu.hsa.hsa_amd_profiling_set_profiler_enabled(gpu.queue.address, 1));
    const done = gpu.submit(gpu.dispatchPacket("scale", line(1, 1), [gpu.alloc(4), f32(1)]));
    gpu.wait(done);
    const time = new BigUint64Array(2);
    gpu.ok(gpu.hsa.hsa_amd_profiling_get_dispatch_time(gpu.agent, done, time));
    expect(time[1]).toBeGreaterThan(time[0]);
  });
});
