import type { HostAllocation, Span } from "../abi/plugin.ts";
import type { DeviceState } from "../device/state.ts";
import { ARRAY_CLASSES, type ElementType, elementBytes, type TypedArray, type TypedArrays } from "../elements.ts";
import { hasCode, OffloadError } from "../errors.ts";
import { messageOf } from "../wording.ts";
import { hostBufferOf } from "./host-buffer.ts";
import { Storage } from "./storage.ts";
import { newBuffer } from "./transfer.ts";

/** On the buffer, not the array: any view keeps the memory, and the runtime's end does not take it away. */
const collected = new FinalizationRegistry<() => void>((release) => {
  try {
    release();
  } catch (error) {
    console.warn(`offload-ts: the memory of an allocShared array could not be freed: ${messageOf(error)}`);
  }
});

export function viewOf(type: ElementType, buffer: ArrayBufferLike, byteOffset: number, length: number): TypedArray {
  return new ARRAY_CLASSES[type](buffer as ArrayBuffer, byteOffset, length);
}

/** A typed array in the memory that the device reaches fastest. */
export function allocSharedArray<Type extends ElementType>(
  device: DeviceState,
  type: Type,
  length: number,
): TypedArrays[Type] {
  const bytes = length * elementBytes(type);
  const allocation = bytes > 0 ? allocateFromPlugin(device, bytes) : undefined;
  const buffer = allocation?.buffer ?? newBuffer(bytes);
  if (allocation !== undefined) collected.register(buffer, allocation.release);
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
  if (memory.mode === "managed") return device.pool.withRoom(() => driver.allocManaged(bytes));
  if (memory.mode === "shared" || !manifest.memory.pinned || driver.plugin.allocPinned === undefined) return undefined;
  try {
    return driver.allocPinned(bytes);
  } catch (error) {
    // Pinned memory is scarce, and only a matter of speed.
    if (!hasCode(error, "OUT_OF_MEMORY")) throw error;
    device.session.events.debug?.(`${device.id}: allocShared uses ordinary memory: ${error.message}`);
    return undefined;
  }
}
