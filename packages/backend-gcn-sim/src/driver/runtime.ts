import {
  type Handle,
  type HsaRuntime,
  PROFILE,
  QUEUE_TYPE,
  ROUNDING_MODE,
  STATUS,
  type Status,
  SVM_ATTRIB,
  type Visitor,
} from "@offload-ts/backend-gcn/driver";
import { OffloadError } from "@offload-ts/core/plugin";
import { SLOT_BYTES } from "@offload-ts/sim";
import { type Agent, QUEUES } from "./agents.ts";
import {
  accessAttributes,
  agentAttributes,
  answer,
  isaAttributes,
  poolAttributes,
  systemAttributes,
} from "./attributes.ts";
import { Copy } from "./copy.ts";
import { Executable } from "./executable.ts";
import { Queue } from "./queue.ts";
import { fail, hex, Refusal, statusName } from "./statuses.ts";
import type { Signal, System } from "./system.ts";

function isOneOf(values: Record<string, number>, value: number): boolean {
  return Object.values(values).includes(value);
}

function visitAll(handles: readonly Handle[], visit: Visitor): Status {
  for (const handle of handles) {
    const status = visit(handle);
    if (status !== STATUS.SUCCESS) return status;
  }
  return STATUS.SUCCESS;
}

function checkQueue(system: System, agent: Agent, packets: number, type: number): void {
  const { fewestPackets, mostPackets, most } = QUEUES;
  if (
    !isOneOf(QUEUE_TYPE, type) ||
    !Number.isInteger(Math.log2(packets)) ||
    packets < fewestPackets ||
    packets > mostPackets
  ) {
    fail(
      STATUS.INVALID_ARGUMENT,
      `a queue has a known type, and a power of two from ${fewestPackets} to ${mostPackets} packets`,
    );
  }
  const takes = agent.gpu?.queues ?? "none";
  if (takes === "none" || (takes === "single" && type === QUEUE_TYPE.MULTI)) {
    fail(STATUS.INVALID_QUEUE_CREATION, "the agent has no queues of that type");
  }
  if (system.queues.values().filter((queue) => queue.agent === agent).length === most) {
    fail(STATUS.OUT_OF_RESOURCES, `an agent has at most ${most} queues`);
  }
}

/** The HSA runtime of one simulated system. `hsa_status_string` adds why the status was last given. */
export function simulatedRuntime(system: System): HsaRuntime {
  const { agents, pools, signals, queues, executables, memory, computer } = system;
  const { scheduler, space } = computer.machine;
  const agentsOf = (handles: readonly Handle[]): Agent[] => handles.map((handle) => agents.get(handle));
  let users = 0;
  let polled = new WeakSet<Signal>();

  function live<T>(body: () => T): T {
    if (users === 0) fail(STATUS.NOT_INITIALIZED, "the runtime is not initialised");
    return body();
  }

  /** Runs a call that returns a status. */
  function call(body: () => unknown, statusOf: (result: unknown) => Status = () => STATUS.SUCCESS): Status {
    try {
      return statusOf(live(body));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      system.reasons.set(error.status, error.message);
      return error.status;
    }
  }

  const iterate = (handles: () => readonly Handle[], visit: Visitor): Status =>
    call(() => visitAll(handles(), visit), Number);

  /** Runs a call that has no way to fail. Where it is misused, the real one's behaviour is undefined. */
  function unfailing<T>(body: () => T): T {
    try {
      return live(body);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      throw new OffloadError("DRIVER", `The HSA runtime was misused (${statusName(error.status)}): ${error.message}.`);
    }
  }

  function work(): void {
    scheduler.advance();
    if (system.aborted !== undefined) throw system.aborted;
  }

  /** One slice for each round of polls, however many signals a round asks about. */
  function poll(signal: Signal): void {
    if (polled.has(signal)) {
      polled = new WeakSet();
      work();
    }
    polled.add(signal);
  }

  return {
    hsa_init() {
      if (users++ === 0) computer.running.add(system);
      return STATUS.SUCCESS;
    },
    hsa_shut_down: () =>
      call(() => {
        if (--users > 0) return;
        computer.running.delete(system);
        system.shutDown();
      }),
    hsa_status_string(status, text) {
      const name = statusName(status);
      if (name === undefined) return STATUS.INVALID_ARGUMENT;
      text[0] = system.reasons.has(status) ? `${name}: ${system.reasons.get(status)}` : name;
      return STATUS.SUCCESS;
    },
    hsa_system_get_info: (attribute, value) => call(() => answer(systemAttributes(system.facts), attribute, value)),
    hsa_amd_register_system_event_handler: (handler) => call(() => system.eventHandlers.push(handler)),

    hsa_iterate_agents: (visit) => iterate(() => agents.values().map(({ handle }) => handle), visit),
    hsa_agent_get_info: (agent, attribute, value) =>
      call(() => answer(agentAttributes(agents.get(agent)), attribute, value)),
    hsa_agent_iterate_isas: (agent, visit) => iterate(() => [agents.get(agent).isa].filter((isa) => isa !== 0), visit),
    hsa_isa_get_info_alt: (isa, attribute, value) =>
      call(() => answer(isaAttributes(system.isas.get(isa)), attribute, value)),

    hsa_amd_agent_iterate_memory_pools: (agent, visit) =>
      iterate(() => agents.get(agent).pools.map(({ handle }) => handle), visit),
    hsa_amd_memory_pool_get_info: (pool, attribute, value) =>
      call(() => answer(poolAttributes(pools.get(pool)), attribute, value)),
    hsa_amd_agent_memory_pool_get_info: (agent, pool, attribute, value) =>
      call(() => answer(accessAttributes(agents.get(agent), pools.get(pool)), attribute, value)),
    hsa_amd_memory_pool_allocate: (handle, bytes, flags, address) =>
      call(() => {
        const pool = pools.get(handle);
        if (flags !== 0) fail(STATUS.INVALID_ARGUMENT, "the flags must be 0");
        if (computer.faults.strikes("out-of-memory", pool.owner.ordinal))
          fail(STATUS.OUT_OF_RESOURCES, "a fault was injected");
        address[0] = memory.allocate(pool, bytes).address;
      }),
    hsa_amd_memory_pool_free: (address) =>
      call(() => {
        const region = memory.regionAt(address);
        memory.poolOf(region);
        memory.free(region);
      }),
    hsa_amd_agents_allow_access: (handles, address) =>
      call(() => memory.allow(memory.regionAt(address), agentsOf(handles))),
    hsa_amd_memory_lock: (host, bytes, handles, agentAddress) =>
      call(() => {
        memory.lock(host, bytes, handles.length === 0 ? agents.values() : agentsOf(handles));
        agentAddress[0] = host;
      }),
    hsa_amd_memory_unlock: (host) => call(() => memory.unlock(host)),
    hsa_amd_memory_async_copy: (to, toAgent, from, fromAgent, bytes, dependencies, completion) =>
      call(() => {
        const gpus = agentsOf([fromAgent, toAgent]).filter(({ gpu }) => gpu !== undefined);
        // AMD's runtime returns at once for an empty copy, and leaves its signal alone.
        if (bytes === 0) return;
        const engine = agents.get(fromAgent).gpu === undefined ? "upload" : "utility";
        const request = { to, from, bytes, gpus, engine, dependencies: [...dependencies], completion } as const;
        system.copies.submit(new Copy(system, request));
      }),
    hsa_amd_svm_attributes_set: (host, bytes, pairs) =>
      call(() => {
        if (pairs.some(([attribute]) => !isOneOf(SVM_ATTRIB, attribute)))
          fail(STATUS.INVALID_ARGUMENT, "an attribute is unknown");
        const agentOf = (attribute: number, value: number): Agent | undefined =>
          attribute === SVM_ATTRIB.GLOBAL_FLAG ? undefined : agents.get(value);
        memory.setAttributes(
          host,
          bytes,
          pairs.map(([attribute, value]) => [attribute, agentOf(attribute, value)]),
        );
      }),

    hsa_signal_create: (value, consumers, signal) =>
      call(() => {
        agentsOf(consumers);
        signal[0] = signals.add({ value, queue: undefined, times: undefined });
      }),
    hsa_signal_destroy: (signal) =>
      call(() => {
        if (signals.get(signal).queue !== undefined) fail(STATUS.INVALID_SIGNAL, "a doorbell belongs to its queue");
        signals.take(signal);
      }),
    hsa_signal_load_scacquire: (handle) =>
      unfailing(() => {
        const signal = signals.get(handle);
        if (signal.value > 0) poll(signal);
        return signal.value;
      }),
    hsa_signal_store_screlease: (handle, value) =>
      unfailing(() => {
        const signal = signals.get(handle);
        if (signal.queue === undefined) signal.value = value;
        else signal.queue.announce(value);
      }),

    hsa_queue_create: (handle, packets, type, onError, _privateBytes, _groupBytes, address) =>
      call(() => {
        const agent = agents.get(handle);
        checkQueue(system, agent, packets, type);
        const queue = new Queue(system, { agent, packets, type, onError });
        address[0] = queues.add(queue, queue.address);
      }),
    hsa_queue_inactivate: (queue) => call(() => queues.get(queue).halt()),
    hsa_queue_destroy: (queue) => call(() => queues.take(queue).destroy()),
    hsa_queue_load_read_index_scacquire: (address) =>
      unfailing(() => {
        const queue = queues.get(address);
        if (queue.isFilling) work();
        return queue.readIndex;
      }),
    hsa_queue_add_write_index_relaxed: (address, count) =>
      unfailing(() => {
        const queue = queues.get(address);
        queue.writeIndex += count;
        return queue.writeIndex - count;
      }),

    hsa_code_object_reader_create_from_memory: (image, bytes, reader) =>
      call(() => {
        if (bytes <= 0 || bytes > image.length) fail(STATUS.INVALID_ARGUMENT, `the image does not have ${bytes} bytes`);
        reader[0] = system.readers.add(image.subarray(0, bytes));
      }),
    hsa_code_object_reader_destroy: (reader) => call(() => system.readers.take(reader)),
    hsa_executable_create_alt: (profile, roundingMode, _options, executable) =>
      call(() => {
        if (!isOneOf(PROFILE, profile) || !isOneOf(ROUNDING_MODE, roundingMode)) {
          fail(STATUS.INVALID_ARGUMENT, "the profile or the rounding mode is unknown");
        }
        executable[0] = executables.add(new Executable(memory, system.symbols));
      }),
    hsa_executable_load_agent_code_object: (executable, agent, reader) =>
      call(() => executables.get(executable).load(agents.get(agent), system.readers.get(reader))),
    hsa_executable_freeze: (handle) =>
      call(() => {
        const executable = executables.get(handle);
        for (const agent of executable.agents) system.copies.drainUtilityQueue(agent);
        executable.freeze();
      }),
    hsa_executable_destroy: (executable) => call(() => executables.take(executable).destroy()),
    hsa_executable_get_symbol_by_name: (executable, name, agent, symbol) =>
      call(() => {
        symbol[0] = executables.get(executable).symbol(agents.get(agent), name);
      }),
    hsa_executable_symbol_get_info: (symbol, attribute, value) =>
      call(() => answer(system.symbols.get(symbol), attribute, value)),

    hsa_amd_profiling_set_profiler_enabled: (address, enable) =>
      call(() => {
        const queue = queues.get(address);
        // The packet processor latches the setting at the queue's first packet.
        if (queue.writeIndex === 0) queue.profiling = enable !== 0;
      }),
    hsa_amd_profiling_get_dispatch_time: (agent, signal, time) =>
      call(() => {
        agents.get(agent);
        time.set((signals.get(signal).times ?? [0, 0]).map(BigInt));
      }),

    view: (address, bytes) =>
      unfailing(() => {
        const region = memory.regionAt(address);
        const buffer = region.hostVisible && bytes <= region.bytes ? region.lend() : undefined;
        return buffer ?? fail(STATUS.INVALID_ARGUMENT, `the host cannot reach ${bytes} bytes at ${hex(address)}`);
      }),
    maxViewBytes: SLOT_BYTES,
    addressOf: ({ buffer, byteOffset }) => space.regionOf(buffer).address + byteOffset,
  };
}
