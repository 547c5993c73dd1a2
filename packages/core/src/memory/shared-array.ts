import type { HostAllocation, Span } from "../abi/plugin.ts";
import { type ElementType, elementBytes, type TypedArray, type TypedArrays, viewOf } from "../elements.ts";
import { hasCode, OffloadError } from "../errors.ts";
import { guardableBytes, guardBuffer } from "./detach-guard.ts";
import type { DeviceState } from "./device.ts";
import { hostBufferOf } from "./host-buffer.ts";
import { Storage } from "./storage.ts";
import { newBuffer } from "./transfer.ts";

/** A typed array in the memory that the device reaches fastest. */
export function allocSharedArray<Type extends ElementType>(
  device: DeviceState,
  type: Type,
  length: number,
): TypedArrays[Type] {
  const bytes = length * elementBytes(type);
  const room = bytes > 0 && device.usesAddresses ? guardableBytes(bytes) : bytes;
  let allocation = bytes > 0 ? allocateFromPlugin(device, room) : undefined;
  if (allocation !== undefined && device.usesAddresses && !guardBuffer(allocation.buffer, "plugin")) {
    allocation.release();
    allocation = undefined;
  }
  const buffer = allocation?.buffer ?? newBuffer(device.memory.mode === "shared" ? room : bytes);
  // On the buffer, not the array: any view keeps the memory, and the runtime's end does not take it away.
  if (allocation !== undefined) device.pool.collector.watch(buffer, allocation.release);
  const start = allocation?.byteOffset ?? 0;
  let array: TypedArray;
  try {
    array = viewOf(type, buffer, start, length);
  } catch (cause) {
    const message = `A typed array cannot have ${length} elements here. Use a DeviceArray, or several arrays.`;
    throw new OffloadError("OUT_OF_MEMORY", message, { cause });
  }
  if (device.memory.mode === "shared" || (device.memory.mode === "managed" && allocation !== undefined)) {
    const range = { start, end: start + bytes };
    const storage = allocation?.span === undefined ? undefined : new Storage(device, range, allocation.span);
    hostBufferOf(array)!.shared = { ...range, device, storage };
  }
  return array as TypedArrays[Type];
}

function allocateFromPlugin(device: DeviceState, bytes: number): (HostAllocation & { span?: Span }) | undefined {
  const { driver, memory, manifest } = device;
  if (memory.mode === "managed") return device.pool.withRoom(() => driver.call("allocManaged", bytes));
  if (memory.mode === "shared" || !manifest.memory.pinned || driver.plugin.allocPinned === undefined) return undefined;
  try {
    return driver.call("allocPinned", bytes);
  } catch (error) {
    // Pinned memory is scarce, and only a matter of speed.
    if (!hasCode(error, "OUT_OF_MEMORY")) throw error;
    driver.events.debug?.(`${device.id}: allocShared uses ordinary memory: ${error.message}`);
    return undefined;
  }
}
