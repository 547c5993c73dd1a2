/** Allocates host memory that GPUs reach, and opens other memory to them. */
import { guardableBytes, type PinnedAllocation, type PinnedMemory } from "@offload-ts/backend-kit/gpu";
import { type HostAllocation, OffloadError, type Span } from "@offload-ts/core/plugin";
import type { FoundDevice, HostFacts } from "./discovery.ts";
import type { Address, Out } from "./driver/api.ts";
import { AGENT_POOL_INFO, POOL_ACCESS, STATUS, SVM_ATTRIB } from "./driver/constants.ts";
import { accessOf, type Pool } from "./pools.ts";
import type { System } from "./system.ts";

/** The SVM attributes go by pages of the host, which are no larger than this. */
const PAGE_BYTES = 65536;

/** The runtime unlocks by address alone, so the process keeps at most one lock at each. */
const locked = new Set<Address>();

/** It is opened to all GPUs, so that any of them can copy it. */
export function allocPinned({ system, gpus }: HostFacts, pool: Pool, bytes: number): PinnedAllocation {
  const address = system.get(`Allocating ${bytes} bytes of pinned memory`, (hsa, out) =>
    hsa.hsa_amd_memory_pool_allocate(pool.handle, bytes, 0, out),
  );
  const status = system.hsa.hsa_amd_agents_allow_access(gpus, address);
  if (status !== STATUS.SUCCESS) system.hsa.hsa_amd_memory_pool_free(address);
  system.check(status, "hsa_amd_agents_allow_access");
  return { address, buffer: system.hsa.view(address, bytes), release: releaser(system, address) };
}

/** The memory ends with the runtime, and may outlive the device. The closure is made apart, so as not to hold the buffer. */
function releaser(system: System, address: Address): () => void {
  system.hold();
  return () => {
    system.hsa.hsa_amd_memory_pool_free(address);
    system.release();
  };
}

function nothing(): void {}

/** Managed memory is ordinary memory that the GPU may fault in, so the collector frees it as it does any other. */
export function allocManaged(
  { host: { system }, agent }: FoundDevice,
  bytes: number,
): HostAllocation & { readonly span: Span<Address> } {
  const pages = Math.ceil(bytes / PAGE_BYTES) * PAGE_BYTES;
  let whole: Uint8Array;
  try {
    whole = new Uint8Array(guardableBytes(pages + PAGE_BYTES));
  } catch (cause) {
    const message = `The host has no room for a shared array of ${bytes} bytes. Use smaller arrays.`;
    throw new OffloadError("OUT_OF_MEMORY", message, { cause });
  }
  const start = system.hsa.addressOf(whole);
  const address = Math.ceil(start / PAGE_BYTES) * PAGE_BYTES;
  const status = system.hsa.hsa_amd_svm_attributes_set(address, pages, [[SVM_ATTRIB.AGENT_ACCESSIBLE, agent]]);
  system.check(status, "hsa_amd_svm_attributes_set");
  const span = { memory: address, offset: 0, bytes };
  return { buffer: whole.buffer, byteOffset: address - start, span, release: nothing };
}

/** Undefined if the array is locked already, or the runtime refuses. */
export function lock({ system: { hsa }, gpus }: HostFacts, bytes: Uint8Array): PinnedMemory | undefined {
  const [host, address]: [Address, Out] = [hsa.addressOf(bytes), [0]];
  if (locked.has(host) || hsa.hsa_amd_memory_lock(host, bytes.length, gpus, address) !== STATUS.SUCCESS)
    return undefined;
  locked.add(host);
  const release = (): void => {
    locked.delete(host);
    hsa.hsa_amd_memory_unlock(host);
  };
  return { address: address[0], bytes, release };
}

/** Opens a GPU's allocation to every GPU that can reach its pool, and tells whether `peer` is now among them. */
export function openToPeer({ host: { system, gpus }, pool }: FoundDevice, memory: Address, peer: FoundDevice): boolean {
  const able = gpus.filter(
    (agent) => accessOf(system, agent, pool).number(AGENT_POOL_INFO.ACCESS) !== POOL_ACCESS.NEVER_ALLOWED,
  );
  // A module's variable is from no pool, and cannot be opened.
  return able.includes(peer.agent) && system.hsa.hsa_amd_agents_allow_access(able, memory) === STATUS.SUCCESS;
}
