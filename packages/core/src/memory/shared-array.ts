import type { HostAllocation, Span } from "../abi/plugin.ts";
import { type ElementType, elementBytes, type TypedArray, type TypedArrays, viewOf } from "../elements.ts";
import { hasCode, OffloadError } from "../errors.ts";
import { forbidTransfer } from "../platform.ts";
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
  const allocation = bytes > 0 ? allocateFromPlugin(device, bytes) : undefined;
  const buffer = allocation?.buffer ?? newBuffer(bytes);
  // On the buffer, not the array: any view keeps the memory, and the runtime's end does not take it away.
  if (allocation !== undefined) device.pool.collector.watch(buffer, allocation.release);
  // A GPU copies to and from such memory by its address, so no other owner may take it and let it be freed.
  if (allocation !== undefined && device.manifest.kind === "gpu" && device.driver.hasStreams) forbidTransfer(buffer);
  const start = allocation?.byteOffset ?? 0;
  let array: TypedArray;
  try {
    array = viewOf(type, buffer, start, length);
  } catch (cause) {
    const message = `A typed array cannot have ${length} elements here. Use a DeviceArray, or several arrays.`;
    throw new OffloadError("OUT_OF_MEMORY", message, { cause });
  }
  if (device.memory.mode !== "discrete") {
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
