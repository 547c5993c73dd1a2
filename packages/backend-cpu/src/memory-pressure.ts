/**
 * Only a collection frees the memory of a closed device, and the collector knows of no reason to run: it counts shared
 * WebAssembly memory as weighing nothing. Ballast makes it run: a buffer that is never touched, and so takes no pages.
 */
import { platform } from "#platform";

/** V8 starts a collection once ordinary buffers have grown by this much. */
const COLLECTION_BYTES = 64 * 2 ** 20;

/** What has been abandoned since the last ballast. */
let pressure = 0;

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
