/** Drives a simulated HSA runtime by hand, so that these tests do not depend on the plugin. */
import { decode } from "@msgpack/msgpack";
import {
  DISPATCH_PACKET,
  FENCE_SCOPE,
  PACKET_BYTES,
  PACKET_HEADER,
  PACKET_TYPE,
  PROFILE,
  QUEUE,
  QUEUE_TYPE,
  ROUNDING_MODE,
  readCodeObject,
  STATUS,
  SYMBOL_INFO,
} from "@offload-ts/backend-gcn/driver";
import { createComputer, openRuntimes } from "../../src/computer.ts";

export const RING_PACKETS = 64;
const STACK_BYTES = 8192;

export function header(type, barrier = 1) {
  const { BARRIER, SCACQUIRE_FENCE_SCOPE, SCRELEASE_FENCE_SCOPE } = PACKET_HEADER;
  const { SYSTEM } = FENCE_SCOPE;
  return type | (barrier << BARRIER) | (SYSTEM << SCACQUIRE_FENCE_SCOPE) | (SYSTEM << SCRELEASE_FENCE_SCOPE);
}

export const f32 = (value) => ({ bytes: Float32Array.of(value) });
export const f64 = (value) => ({ bytes: Float64Array.of(value) });
const bytesOf = (array) => new Uint8Array(array.buffer, array.byteOffset, array.byteLength);

export class Gpu {
  findings = [];
  /** The statuses of queue errors and memory faults. */
  failures = [];
  kernels = new Map();

  /** `device` and `system` add to the description of the machine's one GPU and one system. */
  constructor(target, { check = [], device = {}, system = {}, machine = {}, faults = [] } = {}) {
    this.computer = createComputer({
      machine: { version: 1, systems: [{ devices: [{ target, ...device }], ...system }], ...machine },
      check,
      faults,
      onFinding: (finding) => this.findings.push(finding),
    });
    [this.hsa] = openRuntimes(this.computer);
    this.ok(this.hsa.hsa_init());
    [this.cpu, this.agent, this.otherAgent] = this.list((visit) => this.hsa.hsa_iterate_agents(visit));
    [this.finePool, this.kernargPool] = this.poolsOf(this.cpu);
    [this.devicePool] = this.poolsOf(this.agent);
    this.hsa.hsa_amd_register_system_event_handler((fault) => {
      this.failures.push(STATUS.MEMORY_FAULT);
      this.lastFault = fault;
      return STATUS.SUCCESS;
    });
    this.queue = this.createQueue();
  }

  describe(status) {
    const text = [""];
    this.hsa.hsa_status_string(status, text);
    return text[0];
  }

  ok(status) {
    if (status !== STATUS.SUCCESS) throw new Error(this.describe(status));
  }

  /** The result of a call whose last parameter is where it leaves one. */
  get(name, ...args) {
    const out = [0];
    this.ok(this.hsa[name](...args, out));
    return out[0];
  }

  info(name, ...args) {
    const value = new BigUint64Array(1);
    this.ok(this.hsa[name](...args, bytesOf(value)));
    return Number(value[0]);
  }

  list(iterate) {
    const handles = [];
    this.ok(iterate((handle) => handles.push(handle) && STATUS.SUCCESS));
    return handles;
  }

  poolsOf(agent) {
    return this.list((visit) => this.hsa.hsa_amd_agent_iterate_memory_pools(agent, visit));
  }

  signal(value = 1) {
    return this.get("hsa_signal_create", value, []);
  }

  createQueue() {
    const onError = (status) => this.failures.push(status);
    const address = this.get(
      "hsa_queue_create",
      this.agent,
      RING_PACKETS,
      QUEUE_TYPE.MULTI,
      onError,
      -1 >>> 0,
      -1 >>> 0,
    );
    const fields = new DataView(this.hsa.view(address, 40));
    const field = (offset) => Number(fields.getBigUint64(offset, true));
    const ring = new Uint8Array(this.hsa.view(field(QUEUE.base_address), RING_PACKETS * PACKET_BYTES));
    return { address, ring, doorbell: field(QUEUE.doorbell_signal) };
  }

  /** Host memory, open to the GPU unless `open` is false. */
  pinned(bytes, { pool = this.finePool, open = true } = {}) {
    const address = this.get("hsa_amd_memory_pool_allocate", pool, bytes, 0);
    if (open) this.ok(this.hsa.hsa_amd_agents_allow_access([this.agent], address));
    return { address, buffer: this.hsa.view(address, bytes) };
  }

  alloc(bytes) {
    return this.get("hsa_amd_memory_pool_allocate", this.devicePool, bytes, 0);
  }

  /** Between device memory and a host array. */
  copy(address, array, upload) {
    const host = this.hsa.addressOf(array);
    const locked = this.get("hsa_amd_memory_lock", host, array.byteLength, []);
    const [to, from] = upload ? [address, locked] : [locked, address];
    const done = this.signal();
    this.ok(this.hsa.hsa_amd_memory_async_copy(to, this.agent, from, this.agent, array.byteLength, [], done));
    this.wait(done);
    this.ok(this.hsa.hsa_amd_memory_unlock(host));
    return array;
  }

  load(image) {
    const reader = this.get("hsa_code_object_reader_create_from_memory", image, image.length);
    this.executable = this.get("hsa_executable_create_alt", PROFILE.BASE, ROUNDING_MODE.DEFAULT, null);
    this.ok(this.hsa.hsa_executable_load_agent_code_object(this.executable, this.agent, reader, null));
    this.ok(this.hsa.hsa_executable_freeze(this.executable, null));
    this.ok(this.hsa.hsa_code_object_reader_destroy(reader));
    for (const facts of decode(readCodeObject(image).metadata)["amdhsa.kernels"]) {
      this.kernels.set(facts[".name"], { facts, object: this.symbol(facts[".symbol"], SYMBOL_INFO.KERNEL_OBJECT) });
    }
    return this;
  }

  symbol(name, attribute = SYMBOL_INFO.VARIABLE_ADDRESS) {
    const symbol = this.get("hsa_executable_get_symbol_by_name", this.executable, name, this.agent);
    return this.info("hsa_executable_symbol_get_info", symbol, attribute);
  }

  /** An argument is an address or an integer, or `{ bytes }`. `size` counts threads. */
  dispatchPacket(name, { size, threads, sharedBytes = 0 }, args) {
    const { facts, object } = this.kernels.get(name);
    const hidden = { hidden_grid_dims: size.length };
    [..."xyz"].forEach((letter, axis) => {
      const [extent, width] = [size[axis] ?? 1, threads[axis] ?? 1];
      hidden[`hidden_block_count_${letter}`] = Math.floor(extent / width);
      hidden[`hidden_group_size_${letter}`] = width;
      hidden[`hidden_remainder_${letter}`] = extent % width;
    });
    const kernarg = this.pinned(facts[".kernarg_segment_size"] || 1, { pool: this.kernargPool });
    const fixedBytes = facts[".group_segment_fixed_size"];
    (facts[".args"] ?? []).forEach((arg, index) => {
      const kind = arg[".value_kind"];
      const value = kind === "dynamic_shared_pointer" ? fixedBytes : (args[index] ?? hidden[kind] ?? 0);
      const bytes = bytesOf(value.bytes ?? BigInt64Array.of(BigInt(value)));
      new Uint8Array(kernarg.buffer).set(bytes.subarray(0, arg[".size"]), arg[".offset"]);
    });
    const packet = new DataView(new ArrayBuffer(PACKET_BYTES));
    const at = DISPATCH_PACKET;
    packet.setUint16(at.header, header(PACKET_TYPE.KERNEL_DISPATCH), true);
    packet.setUint16(at.setup, size.length, true);
    for (let axis = 0; axis < 3; axis++) {
      packet.setUint16(at.workgroup_size_x + 2 * axis, threads[axis] ?? 1, true);
      packet.setUint32(at.grid_size_x + 4 * axis, size[axis] ?? 1, true);
    }
    const stack = facts[".uses_dynamic_stack"] ? STACK_BYTES : 0;
    packet.setUint32(at.private_segment_size, facts[".private_segment_fixed_size"] + stack, true);
    packet.setUint32(at.group_segment_size, fixedBytes + sharedBytes, true);
    packet.setBigUint64(at.kernel_object, BigInt(object), true);
    packet.setBigUint64(at.kernarg_address, BigInt(kernarg.address), true);
    // The arguments live as long as their buffer does.
    this.kept = [kernarg, this.kept];
    return packet;
  }

  /** Returns the packet's completion signal. */
  submit(packet, { address, ring, doorbell } = this.queue) {
    const done = this.signal();
    packet.setBigUint64(DISPATCH_PACKET.completion_signal, BigInt(done), true);
    const index = this.hsa.hsa_queue_add_write_index_relaxed(address, 1);
    ring.set(bytesOf(packet), (index % RING_PACKETS) * PACKET_BYTES);
    this.hsa.hsa_signal_store_screlease(doorbell, index);
    return done;
  }

  /** After a failure it throws, and goes on as a new process would, with a new queue. */
  wait(signal) {
    while (this.hsa.hsa_signal_load_scacquire(signal) !== 0) {
      if (this.failures.length === 0) continue;
      this.ok(this.hsa.hsa_queue_destroy(this.queue.address));
      for (const { evicted } of this.computer.running) evicted.clear();
      this.queue = this.createQueue();
      this.ok(this.failures.pop());
    }
  }

  /** Typed arrays among the arguments are copied in and back. */
  run(name, grid, ...args) {
    const values = args.map((arg) => (ArrayBuffer.isView(arg) ? this.alloc(arg.byteLength) : arg));
    const arrays = args.map((array, index) => [values[index], array]).filter(([, array]) => ArrayBuffer.isView(array));
    for (const [address, array] of arrays) this.copy(address, array, true);
    this.wait(this.submit(this.dispatchPacket(name, grid, values)));
    for (const [address, array] of arrays) {
      this.copy(address, array, false);
      this.ok(this.hsa.hsa_amd_memory_pool_free(address));
    }
  }
}

/** A grid along x. */
export const line = (size, threads = 64, sharedBytes = 0) => ({ size: [size], threads: [threads], sharedBytes });
