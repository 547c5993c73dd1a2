import { constants } from "node:buffer";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { requireOptional, resolveOptional } from "@offload-ts/backend-kit/native";
import { OffloadError } from "@offload-ts/core/plugin";
import type { Handle, HsaRuntime, Status, Visitor } from "./api.ts";
import { STATUS } from "./constants.ts";
import { EVENT } from "./layouts.ts";

type Koffi = typeof import("koffi")["default"];

const LIBRARY = "libhsa-runtime64.so.1";

/**
 * Every function that the plugin calls. A handle is a structure of one `uint64_t`, which is passed as that integer is;
 * pointers that only the runtime follows are declared as integers too, since koffi gives those as numbers.
 */
export const PROTOTYPES = [
  "int hsa_init()",
  "int hsa_shut_down()",
  "int hsa_status_string(int, _Out_ const char **)",
  "int hsa_system_get_info(int, void *)",
  "int hsa_amd_register_system_event_handler(void *, void *)",
  "int hsa_iterate_agents(void *, void *)",
  "int hsa_agent_get_info(uint64, int, void *)",
  "int hsa_agent_iterate_isas(uint64, void *, void *)",
  "int hsa_isa_get_info_alt(uint64, int, void *)",
  "int hsa_amd_agent_iterate_memory_pools(uint64, void *, void *)",
  "int hsa_amd_memory_pool_get_info(uint64, int, void *)",
  "int hsa_amd_agent_memory_pool_get_info(uint64, uint64, int, void *)",
  "int hsa_amd_memory_pool_allocate(uint64, size_t, uint32, _Out_ uint64 *)",
  "int hsa_amd_memory_pool_free(uint64)",
  "int hsa_amd_agents_allow_access(uint32, void *, void *, uint64)",
  "int hsa_amd_memory_lock(uint64, size_t, void *, int, _Out_ uint64 *)",
  "int hsa_amd_memory_unlock(uint64)",
  "int hsa_amd_memory_async_copy(uint64, uint64, uint64, uint64, size_t, uint32, void *, uint64)",
  "int hsa_amd_svm_attributes_set(uint64, size_t, void *, size_t)",
  "int hsa_signal_create(int64, uint32, void *, _Out_ uint64 *)",
  "int hsa_signal_destroy(uint64)",
  "int64 hsa_signal_load_scacquire(uint64)",
  "void hsa_signal_store_screlease(uint64, int64)",
  "int hsa_queue_create(uint64, uint32, uint32, void *, void *, uint32, uint32, _Out_ uint64 *)",
  "int hsa_queue_inactivate(uint64)",
  "int hsa_queue_destroy(uint64)",
  "uint64 hsa_queue_load_read_index_scacquire(uint64)",
  "uint64 hsa_queue_add_write_index_relaxed(uint64, uint64)",
  "int hsa_code_object_reader_create_from_memory(void *, size_t, _Out_ uint64 *)",
  "int hsa_code_object_reader_destroy(uint64)",
  "int hsa_executable_create_alt(int, int, const char *, _Out_ uint64 *)",
  "int hsa_executable_load_agent_code_object(uint64, uint64, uint64, const char *, void *)",
  "int hsa_executable_freeze(uint64, const char *)",
  "int hsa_executable_destroy(uint64)",
  "int hsa_executable_get_symbol_by_name(uint64, const char *, void *, _Out_ uint64 *)",
  "int hsa_executable_symbol_get_info(uint64, int, void *)",
  "int hsa_amd_profiling_set_profiler_enabled(uint64, int)",
  "int hsa_amd_profiling_get_dispatch_time(uint64, uint64, void *)",
] as const;

function libraryPath(): string {
  const inRocm = join(process.env.ROCM_PATH || "/opt/rocm", "lib", LIBRARY);
  return process.env.HSA_RUNTIME_LIB || (existsSync(inRocm) ? inRocm : LIBRARY);
}

/** Binds AMD's HSA runtime. Throws `NO_DEVICE`, with the reason, where koffi, the library or a symbol is missing. */
export async function openLibhsa(path = libraryPath()): Promise<HsaRuntime> {
  const loading = resolveOptional("koffi", "@offload-ts/backend-gcn").then(requireOptional<Koffi>);
  const koffi = await loading.catch((cause: Error) => {
    const message = `The optional package koffi, which calls the HSA runtime, did not load (${cause.message.split("\n")[0]}). Install it.`;
    throw new OffloadError("NO_DEVICE", message, { cause });
  });
  try {
    if (!bindings.has(path)) bindings.set(path, bind(koffi, path));
    return bindings.get(path)!;
  } catch (cause) {
    const advice = "Install ROCm, or name the library in HSA_RUNTIME_LIB.";
    throw new OffloadError("NO_DEVICE", `No usable HSA runtime (${path}): ${(cause as Error).message}. ${advice}`, {
      cause,
    });
  }
}

/** Libraries stay loaded: the runtime's threads may outlive the plugin's last call. */
const bindings = new Map<string, HsaRuntime>();

function bind(koffi: Koffi, path: string): HsaRuntime {
  const library = koffi.load(path);
  const functions = Object.fromEntries(PROTOTYPES.map((each) => [/hsa_\w+/.exec(each)![0], library.func(each)]));
  const c = functions as unknown as Record<keyof HsaRuntime, (...args: unknown[]) => number>;
  const callback = (
    result: string,
    params: string[],
    run: (...args: never[]) => unknown,
  ): ReturnType<Koffi["register"]> => koffi.register(run, koffi.pointer(koffi.proto(result, params)));
  const handles = (list: readonly Handle[]): BigUint64Array | null =>
    list.length > 0 ? BigUint64Array.from(list, BigInt) : null;
  const iterate = (call: (...args: unknown[]) => number, owner: readonly Handle[], visit: Visitor): number => {
    const visitor = callback("int", ["uint64", "void *"], visit);
    try {
      return call(...owner, visitor, null);
    } finally {
      koffi.unregister(visitor);
    }
  };
  // A callback cannot be taken back from the runtime, so there is one of each kind, and it is never unregistered.
  const queueListeners = new Map<number, (status: number, queue: number) => void>();
  let onQueueError: ReturnType<typeof callback> | undefined;

  return {
    ...(c as unknown as HsaRuntime),
    background: {
      hsa_init: promisify(functions.hsa_init!.async) as () => Promise<Status>,
      hsa_executable_freeze: promisify(functions.hsa_executable_freeze!.async) as () => Promise<Status>,
    },
    hsa_amd_register_system_event_handler(handler) {
      const onEvent = (event: number): number => {
        const fields = new DataView(koffi.decode(BigInt(event), "uint8", EVENT.fault_reason_mask + 4).buffer);
        const wide = (offset: number): number => Number(fields.getBigUint64(offset, true));
        return handler({
          type: fields.getUint32(EVENT.event_type, true),
          agent: wide(EVENT.agent),
          address: wide(EVENT.virtual_address),
          reasons: fields.getUint32(EVENT.fault_reason_mask, true),
        });
      };
      return c.hsa_amd_register_system_event_handler(callback("int", ["uint64", "void *"], onEvent), null);
    },
    hsa_iterate_agents: (visit) => iterate(c.hsa_iterate_agents, [], visit),
    hsa_agent_iterate_isas: (agent, visit) => iterate(c.hsa_agent_iterate_isas, [agent], visit),
    hsa_amd_agent_iterate_memory_pools: (agent, visit) => iterate(c.hsa_amd_agent_iterate_memory_pools, [agent], visit),
    hsa_amd_agents_allow_access: (agents, address) =>
      c.hsa_amd_agents_allow_access(agents.length, handles(agents), null, address),
    hsa_amd_memory_lock: (host, bytes, agents, out) =>
      c.hsa_amd_memory_lock(host, bytes, handles(agents), agents.length, out),
    hsa_amd_memory_async_copy: (to, toAgent, from, fromAgent, bytes, after, completion) =>
      c.hsa_amd_memory_async_copy(to, toAgent, from, fromAgent, bytes, after.length, handles(after), completion),
    hsa_amd_svm_attributes_set: (host, bytes, pairs) =>
      c.hsa_amd_svm_attributes_set(host, bytes, handles(pairs.flat()), pairs.length),
    hsa_signal_create: (initial, consumers, out) =>
      c.hsa_signal_create(initial, consumers.length, handles(consumers), out),
    hsa_queue_create(agent, packets, type, onError, privateBytes, groupBytes, out) {
      onQueueError ??= callback("void", ["int", "uint64", "void *"], (status: number, queue: number) =>
        queueListeners.get(queue)?.(status, queue),
      );
      const status = c.hsa_queue_create(agent, packets, type, onQueueError, null, privateBytes, groupBytes, out);
      if (status === STATUS.SUCCESS) queueListeners.set(out[0], onError);
      return status;
    },
    hsa_queue_destroy(queue) {
      queueListeners.delete(queue);
      return c.hsa_queue_destroy(queue);
    },
    hsa_executable_load_agent_code_object: (executable, agent, reader, options) =>
      c.hsa_executable_load_agent_code_object(executable, agent, reader, options, null),
    hsa_executable_get_symbol_by_name: (executable, name, agent, out) =>
      c.hsa_executable_get_symbol_by_name(executable, name, handles([agent]), out),
    view: (address, bytes) => koffi.view(BigInt(address), bytes),
    // A larger external buffer aborts the process.
    maxViewBytes: constants.MAX_LENGTH,
    addressOf: (memory) => Number(koffi.address(memory)),
  };
}
