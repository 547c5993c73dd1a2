/**
 * Cooperative scheduling of all that the CPU devices do on the calling thread: launches, copies and printing. It runs
 * at once until this turn of the event loop has had its time slice. Then it waits for later turns, first come, first served.
 */
import type { Awaitable } from "@offload-ts/core/plugin";
import { platform } from "#platform";

const SLICE_MILLISECONDS = 4;

const waiting: (() => void)[] = [];
/** Undefined until something runs in this turn. */
let sliceEnd: number | undefined;

function beginSlice(): void {
  sliceEnd = performance.now() + SLICE_MILLISECONDS;
  platform.nextTurn().then(() => {
    sliceEnd = undefined;
    if (waiting.length === 0) return;
    beginSlice();
    do waiting.shift()!();
    while (waiting.length > 0 && !sliceIsOver());
  });
}

function sliceIsOver(): boolean {
  return performance.now() > sliceEnd!;
}

/** Runs `work`, which takes a millisecond or two at most, now or in a later turn. */
export function inSlice<T>(work: () => Awaitable<T>): Awaitable<T> {
  if (sliceEnd === undefined) beginSlice();
  else if (waiting.length > 0 || sliceIsOver()) return inLaterSlice(work);
  return work();
}

function inLaterSlice<T>(work: () => Awaitable<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    waiting.push(() => {
      try {
        resolve(work());
      } catch (error) {
        reject(error);
      }
    });
  });
}

/** Calls `step` until it says that there is no more to do. */
export function stepInSlices(step: () => boolean): Awaitable<void> {
  const run = (): boolean => {
    while (step()) if (sliceIsOver()) return true;
    return false;
  };
  const runLater = async (): Promise<void> => {
    while (await inLaterSlice(run));
  };
  return inSlice(() => (run() ? runLater() : undefined));
}
