/** Allocates memory that both the host and the GPU reach. */
import type { PinnedAllocation } from "@offload-ts/backend-kit/gpu";
import type { Context } from "./context.ts";
import type { Address } from "./driver/api.ts";
import { FLAG } from "./driver/constants.ts";
import type { Quiescence } from "./quiescence.ts";

export function allocPinned(context: Context, quiescence: Quiescence, bytes: number): PinnedAllocation {
  const address = context.get(`cuMemHostAlloc of ${bytes} bytes`, (driver, out) =>
    driver.cuMemHostAlloc(out, bytes, FLAG.MEMHOSTALLOC_PORTABLE | FLAG.MEMHOSTALLOC_DEVICEMAP),
  );
  const release = releaser(context, quiescence, "cuMemFreeHost", address);
  return { address, buffer: context.driver.view(address, bytes), release };
}

export function allocManaged(context: Context, quiescence: Quiescence, bytes: number): PinnedAllocation {
  const address = context.get(`cuMemAllocManaged of ${bytes} bytes`, (driver, out) =>
    driver.cuMemAllocManaged(out, bytes, FLAG.MEM_ATTACH_GLOBAL),
  );
  const release = releaser(context, quiescence, "cuMemFree", address);
  return { address, buffer: context.driver.view(address, bytes), release };
}

/** The memory ends with its context, and may outlive the device. The closure is made apart, so as not to hold the buffer. */
function releaser(context: Context, quiescence: Quiescence, free: "cuMemFree" | "cuMemFreeHost", address: Address) {
  context.hold();
  return (): void =>
    quiescence.defer(() => {
      context.abandon((driver) => driver[free](address));
      context.release();
    });
}
