import { type HostAllocation, OffloadError, type Span } from "@offload-ts/core/plugin";
import { Context } from "../context.ts";
import type { Device } from "../device.ts";
import type { Address, CudaDriver, Out, Status } from "../driver/api.ts";
import { FLAG } from "../driver/constants.ts";
import type { Quiet } from "../quiet.ts";
import { PINNED_FLAGS } from "./pinned-pool.ts";

/** A kind of memory that both the host and the GPU reach. */
interface Allocator {
  readonly call: string;
  alloc(driver: CudaDriver, address: Out, bytes: number): Status;
  free(driver: CudaDriver, address: Address): Status;
}

const PINNED: Allocator = {
  call: "cuMemHostAlloc",
  alloc: (driver, address, bytes) => driver.cuMemHostAlloc(address, bytes, PINNED_FLAGS),
  free: (driver, address) => driver.cuMemFreeHost(address),
};

const MANAGED: Allocator = {
  call: "cuMemAllocManaged",
  alloc: (driver, address, bytes) => driver.cuMemAllocManaged(address, bytes, FLAG.MEM_ATTACH_GLOBAL),
  free: (driver, address) => driver.cuMemFree(address),
};

type SharedAllocation = HostAllocation & { readonly span: Span<Address> };

export function allocPinned(device: Device, bytes: number): SharedAllocation {
  return allocate(device, PINNED, bytes);
}

export function allocManaged(device: Device, bytes: number): SharedAllocation {
  return allocate(device, MANAGED, bytes);
}

function allocate(device: Device, allocator: Allocator, bytes: number): SharedAllocation {
  const driver = device.context.enter();
  // Managed memory past the size of the card is granted, and then stalls it.
  const most = Math.min(driver.maxViewBytes, device.context.found.memoryBytes);
  if (bytes > most) {
    const message = `A shared array of ${bytes} bytes was asked for; the most is ${most}. Use several smaller arrays.`;
    throw new OffloadError("OUT_OF_MEMORY", message);
  }
  if (device.registrations.dropDetached()) device.quiet.releaseAll();

  // The memory ends with its context, and the array must outlive the device: it gets a hold of its own.
  const hold = new Context(device.context.found);
  hold.enter();
  let address: Address;
  try {
    address = device.context.get(`${allocator.call} of ${bytes} bytes`, (out) => allocator.alloc(driver, out, bytes));
  } catch (error) {
    hold.release();
    throw error;
  }
  const buffer = driver.view(address, bytes);
  new Uint8Array(buffer).fill(0);
  device.reachable.add(buffer);
  const span = { memory: address, offset: 0, bytes };
  return { buffer, byteOffset: 0, span, release: releaser(hold, device.quiet, allocator, address) };
}

/** Made apart, so that the closure cannot hold the buffer. */
function releaser(hold: Context, quiet: Quiet, allocator: Allocator, address: Address): () => void {
  return () =>
    quiet.whenIdle(() => {
      hold.abandon((driver) => allocator.free(driver, address));
      hold.release();
    });
}
