import { nextTurn } from "@offload-ts/core/internal";
import type { Awaitable } from "@offload-ts/core/plugin";

/** Long enough for a small kernel to come back, and too short for the event loop to notice. */
const SPIN_MILLISECONDS = 0.05;
/** After this, a timer's tick adds little to the wait, and saves the core. */
const EAGER_MILLISECONDS = 20;

/**
 * Settles when `done` holds: at once after a short spin, else by asking on each turn of the event loop, and then each
 * millisecond. A blocking wait would need a thread for each stream, and takes longer to wake.
 */
export function poll(done: () => boolean): Awaitable<void> {
  const start = performance.now();
  do {
    if (done()) return;
  } while (performance.now() - start < SPIN_MILLISECONDS);

  return new Promise((resolve, reject) => {
    const ask = (): void => {
      try {
        if (done()) resolve();
        else if (performance.now() - start < EAGER_MILLISECONDS) nextTurn(ask);
        else setTimeout(ask, 1);
      } catch (error) {
        reject(error);
      }
    };
    nextTurn(ask);
  });
}

/** Settles once timers and I/O have had a turn. */
export function yieldTurn(): Promise<void> {
  return new Promise(nextTurn);
}
