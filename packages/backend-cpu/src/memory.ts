/** Memory that the engine owns, and frees at a collection. */
import { OffloadError } from "@offload-ts/core/plugin";
import { platform } from "#platform";

/** V8 starts a collection once ordinary buffers have grown by this much. */
const COLLECTION_BYTES = 64 * 2 ** 20;

/** What has been abandoned since the last collection was provoked. */
let pressure = 0;

export function allocate<Buffer>(Class: new (bytes: number) => Buffer, bytes: number): Buffer {
  try {
    return new Class(bytes);
  } catch (cause) {
    throw new OffloadError("OUT_OF_MEMORY", `The system could not allocate ${bytes} bytes.`, { cause });
  }
}

/**
 * Provokes the collection that frees a closed device's memory, since V8 does not count shared WebAssembly memory. It
 * allocates a ballast: a buffer that is never touched, and so takes no pages.
 */
export function addMemoryPressure(abandonedBytes: number): void {
  pressure += abandonedBytes;
  if (pressure < COLLECTION_BYTES) return;
  pressure = 0;
  // By the next turn, no stack frame holds the memory. If there is no room for ballast, it is only collected later.
  platform
    .nextTurn()
    .then(() => void new ArrayBuffer(2 * COLLECTION_BYTES))
    .catch(() => {});
}
