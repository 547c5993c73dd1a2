/** Allocates device memory, and host memory that GPUs reach. */
import { type HostAllocation, OffloadError, type Span } from "@offload-ts/core/plugin";
import type { FoundDevice, HostFacts } from "../discovery.ts";
import type { Address, Handle } from "../driver/api.ts";
import { STATUS, SVM_ATTRIB } from "../driver/constants.ts";
import type { System } from "../system.ts";
import type { Pool } from "./pools.ts";

/** The SVM attributes go by pages of the host, which are no larger than this. */
const PAGE_BYTES = 65536;

/** The pool of each buffer over pinned memory. Runtimes of one process share their pools; simulated systems do not. */
const poolOfBuffer = new WeakMap<ArrayBufferLike, Handle>();

/** Whether these GPUs reach a buffer with no lock. */
export function isPinned({ finePool }: HostFacts, buffer: ArrayBufferLike): boolean {
  return poolOfBuffer.get(buffer) === finePool.handle;
}

export function allocDevice({ host: { system }, pool }: FoundDevice, bytes: number): Address {
  return system.get(`Allocating ${bytes} bytes on the GPU`, (hsa, out) =>
    hsa.hsa_amd_memory_pool_allocate(pool.handle, bytes, 0, out),
  );
}

/** Every host allocation is opened to all GPUs, so that any of them can copy it. */
export function allocHost({ system, gpus }: HostFacts, pool: Pool, bytes: number): Address {
  const address = system.get(`Allocating ${bytes} bytes of pinned memory`, (hsa, out) =>
    hsa.hsa_amd_memory_pool_allocate(pool.handle, bytes, 0, out),
  );
  const status = system.hsa.hsa_amd_agents_allow_access(gpus, address);
  if (status !== STATUS.SUCCESS) system.hsa.hsa_amd_memory_pool_free(address);
  system.check(status, "hsa_amd_agents_allow_access");
  return address;
}

export function allocPinned({ host }: FoundDevice, bytes: number): HostAllocation {
  const { system } = host;
  if (bytes > system.hsa.maxViewBytes) {
    throw new OffloadError(
      "OUT_OF_MEMORY",
      `A shared array of ${bytes} bytes was asked for; the most is ${system.hsa.maxViewBytes}. Use several smaller arrays.`,
    );
  }
  const address = allocHost(host, host.finePool, bytes);
  const buffer = system.hsa.view(address, bytes);
  new Uint8Array(buffer).fill(0);
  poolOfBuffer.set(buffer, host.finePool.handle);
  // The memory ends with the runtime, and the array must outlive the device.
  system.hold();
  return { buffer, byteOffset: 0, release: releaser(system, address) };
}

/** Made apart, so that the closure cannot hold the buffer. */
function releaser(system: System, address: Address): () => void {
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
    whole = new Uint8Array(pages + PAGE_BYTES);
  } catch (cause) {
    throw new OffloadError(
      "OUT_OF_MEMORY",
      `The host has no room for a shared array of ${bytes} bytes. Use smaller arrays.`,
      { cause },
    );
  }
  const start = system.hsa.addressOf(whole);
  const address = Math.ceil(start / PAGE_BYTES) * PAGE_BYTES;
  system.check(
    system.hsa.hsa_amd_svm_attributes_set(address, pages, [[SVM_ATTRIB.AGENT_ACCESSIBLE, agent]]),
    "hsa_amd_svm_attributes_set",
  );
  return {
    buffer: whole.buffer,
    byteOffset: address - start,
    span: { memory: address, offset: 0, bytes },
    release: nothing,
  };
}
