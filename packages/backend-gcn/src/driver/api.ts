/** An `hsa_status_t`. */
export type Status = number;

/** A pointer. The host and all agents share one address space, and what the runtime hands out lies below 2^53. */
export type Address = number;

/** The `handle` of an agent, ISA, pool, signal, reader, executable or symbol. In a packet, 0 means no signal. */
export type Handle = number;

/** Where a call that succeeds leaves a result. */
export type Out<T = number> = [T];

/** Called during the call that is given it. Any status but `SUCCESS` ends the iteration, and is returned. */
export type Visitor = (handle: Handle) => Status;

/** An `hsa_amd_event_t`. */
export interface SystemEvent {
  /** One of `EVENT_TYPE`, or a later kind. */
  readonly type: number;
  readonly agent: Handle;
  /** Of a memory fault. It is whatever the kernel computed, so it may be rounded. */
  readonly address: number;
  /** Of a memory fault: bits of `MEMORY_FAULT`. */
  readonly reasons: number;
}

/**
 * The part of the HSA runtime that the plugin uses, with the names, order and meanings of `hsa.h` and `hsa_ext_amd.h`.
 * An array stands for a count and a pointer, and callbacks have no `data`. A `get_info` call writes the attribute's C
 * value into `value`, which must have room for it. A call reports failure by its status; an `OffloadError` that it
 * throws instead reaches the user unchanged.
 *
 * The plugin writes packets and kernel arguments through `view`, and learns of progress only by polling
 * `hsa_signal_load_scacquire` and `hsa_queue_load_read_index_scacquire`: a simulator does its work in those calls.
 */
export interface HsaRuntime {
  /** Counted: the runtime ends at the last `hsa_shut_down`, which waits for the thread that calls handlers. */
  hsa_init(): Status;
  /** Where these are slow: the same calls, made on another thread. */
  readonly background?:
    | {
        hsa_init(): Promise<Status>;
        hsa_executable_freeze(executable: Handle, options: string | null): Promise<Status>;
      }
    | undefined;
  hsa_shut_down(): Status;
  hsa_status_string(status: Status, text: Out<string>): Status;
  hsa_system_get_info(attribute: number, value: Uint8Array): Status;
  /**
   * Unless a handler returns `SUCCESS`, the runtime aborts the process at any event. After a memory fault or a hardware
   * exception, that GPU runs nothing more for this process.
   */
  hsa_amd_register_system_event_handler(handler: (event: SystemEvent) => Status): Status;

  hsa_iterate_agents(visit: Visitor): Status;
  hsa_agent_get_info(agent: Handle, attribute: number, value: Uint8Array): Status;
  hsa_agent_iterate_isas(agent: Handle, visit: Visitor): Status;
  hsa_isa_get_info_alt(isa: Handle, attribute: number, value: Uint8Array): Status;

  hsa_amd_agent_iterate_memory_pools(agent: Handle, visit: Visitor): Status;
  hsa_amd_memory_pool_get_info(pool: Handle, attribute: number, value: Uint8Array): Status;
  hsa_amd_agent_memory_pool_get_info(agent: Handle, pool: Handle, attribute: number, value: Uint8Array): Status;
  /** The memory has any contents, and only the pool's owner reaches it until `hsa_amd_agents_allow_access`. */
  hsa_amd_memory_pool_allocate(pool: Handle, bytes: number, flags: number, address: Out): Status;
  hsa_amd_memory_pool_free(address: Address): Status;
  /** Afterwards only these agents and the owner reach the allocation. C's reserved `flags` is left out. */
  hsa_amd_agents_allow_access(agents: readonly Handle[], address: Address): Status;
  /** `host` comes from `addressOf`. Agents reach the memory at `agentAddress`; no agents at all means every one. */
  hsa_amd_memory_lock(host: Address, bytes: number, agents: readonly Handle[], agentAddress: Out): Status;
  hsa_amd_memory_unlock(host: Address): Status;
  /**
   * Starts once all `dependencies` are 0, and then takes 1 from `completion`. Each GPU of the two must reach both ranges.
   * It may go to a queue of 64 packets that the whole process shares, and the call blocks while that is full.
   */
  hsa_amd_memory_async_copy(
    to: Address,
    toAgent: Handle,
    from: Address,
    fromAgent: Handle,
    bytes: number,
    dependencies: readonly Handle[],
    completion: Handle,
  ): Status;
  /** On ordinary host memory, by whole pages. Each pair is an `SVM_ATTRIB` and its value. */
  hsa_amd_svm_attributes_set(host: Address, bytes: number, pairs: readonly (readonly [number, number])[]): Status;

  /** No `consumers` at all means that any agent may wait for it. */
  hsa_signal_create(initial: number, consumers: readonly Handle[], signal: Out): Status;
  hsa_signal_destroy(signal: Handle): Status;
  hsa_signal_load_scacquire(signal: Handle): number;
  /** On a queue's doorbell, `value` is the index of the last packet that is ready. */
  hsa_signal_store_screlease(signal: Handle, value: number): void;

  /**
   * `queue` gets the address of an `hsa_queue_t`; see `QUEUE`. After `onError` the queue runs nothing more, and the
   * failed packet's signal never changes. A segment size of 0xffffffff means unknown.
   */
  hsa_queue_create(
    agent: Handle,
    packets: number,
    type: number,
    onError: (status: Status, queue: Address) => void,
    privateSegmentBytes: number,
    groupSegmentBytes: number,
    queue: Out,
  ): Status;
  /** Abandons the queue's unfinished packets, and runs no more. It does not wait for any handler. */
  hsa_queue_inactivate(queue: Address): Status;
  /** Abandons the queue's unfinished packets. It waits for the thread that calls the error and fault handlers. */
  hsa_queue_destroy(queue: Address): Status;
  hsa_queue_load_read_index_scacquire(queue: Address): number;
  /** Returns the index before the addition. */
  hsa_queue_add_write_index_relaxed(queue: Address, count: number): number;

  /** `image` must stay alive and unchanged until the reader is destroyed. */
  hsa_code_object_reader_create_from_memory(image: Uint8Array, bytes: number, reader: Out): Status;
  hsa_code_object_reader_destroy(reader: Handle): Status;
  hsa_executable_create_alt(profile: number, roundingMode: number, options: string | null, executable: Out): Status;
  /** C's last parameter, the loaded code object, is left out. */
  hsa_executable_load_agent_code_object(
    executable: Handle,
    agent: Handle,
    reader: Handle,
    options: string | null,
  ): Status;
  /** It uploads the code, and blocks behind the copies that were submitted before. */
  hsa_executable_freeze(executable: Handle, options: string | null): Status;
  hsa_executable_destroy(executable: Handle): Status;
  /** A kernel goes by its descriptor's name, which ends in ".kd". */
  hsa_executable_get_symbol_by_name(executable: Handle, name: string, agent: Handle, symbol: Out): Status;
  hsa_executable_symbol_get_info(symbol: Handle, attribute: number, value: Uint8Array): Status;

  /** It has no effect after the queue's first packet. */
  hsa_amd_profiling_set_profiler_enabled(queue: Address, enable: number): Status;
  /** Writes the start and end of the packet that last completed `signal`, in ticks of `TIMESTAMP_FREQUENCY`. */
  hsa_amd_profiling_get_dispatch_time(agent: Handle, signal: Handle, time: BigUint64Array): Status;

  /**
   * In place of C's pointers: a buffer whose byte 0 is at `address`, and which may be longer than `bytes`. `address`
   * is the start of an allocation from a host pool, of an `hsa_queue_t`, or of a queue's ring. `Atomics` work on it.
   * Ask once, and keep the buffer while the memory is in use: a simulator's bytes live only as long as it does.
   */
  view(address: Address, bytes: number): ArrayBufferLike;
  /** The most bytes that `view` takes. */
  readonly maxViewBytes: number;
  /** The address of an array's first byte. It does not keep the array alive. */
  addressOf(memory: ArrayBufferView): Address;
}
