/**
 * Only a collection frees a forgotten `DeviceArray`, or the memory of a closed device, and the collector knows of no
 * reason to run: it counts shared WebAssembly memory as weighing nothing. Ballast makes it run: an ordinary buffer, which
 * is never touched and so takes no pages.
 */
import { platform } from "#platform";

/** V8 starts a collection once ordinary buffers have grown by this much. */
const COLLECTION_BYTES = 64 * 2 ** 20;

/** The growth since the last ballast. */
let pressure = 0;

/** `bytes` is negative for memory that was freed. */
export function addMemoryPressure(bytes: number): void {
  pressure = Math.max(0, pressure + bytes);
  if (pressure < COLLECTION_BYTES) return;
  pressure = 0;
  // By the next turn, no stack frame holds what has died. If there is no room for ballast, that is only collected later.
  platform
    .nextTurn()
    .then(() => void new ArrayBuffer(2 * COLLECTION_BYTES))
    .catch(() => {});
}
