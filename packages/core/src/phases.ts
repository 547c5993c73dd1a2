/** Long computations that let the event loop run between their phases. */
import { nextTurn } from "./event-loop.ts";

/** It yields between two phases, and returns its result. */
export type Phases<T> = Generator<void, T, void>;

/** Quick phases share a turn, up to this long. */
const TURN_MILLISECONDS = 2;

export function atOnce<T>(phases: Phases<T>): T {
  for (;;) {
    const step = phases.next();
    if (step.done) return step.value;
  }
}

let last: Promise<unknown> = Promise.resolve();

/** One computation runs at a time, or a turn would hold a phase of each. The result comes in a turn of its own. */
export function inTurns<T>(phases: Phases<T>): Promise<T> {
  const turn = (): Promise<void> => new Promise(nextTurn);
  const result = last.then(async () => {
    for (;;) {
      await turn();
      const end = performance.now() + TURN_MILLISECONDS;
      do {
        const step = phases.next();
        if (step.done) return turn().then(() => step.value);
      } while (performance.now() < end);
    }
  });
  last = result.then(
    () => {},
    () => {},
  );
  return result;
}
