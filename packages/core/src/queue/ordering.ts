import type { Operation } from "./operation.ts";
import type { Scheduler } from "./scheduler.ts";

/** For each other queue, the moment of the last operation that `waitFor` has put before this point. */
export type Clock = ReadonlyMap<Scheduler, number>;

export const NO_WAITS: Clock = new Map();

/** The clock of a queue that now waits for `other`. Work that is over drops out, so clocks stay small. */
export function clockAfter(clock: Clock, other: Operation): Clock {
  const merged = new Map<Scheduler, number>();
  for (const [scheduler, moment] of [...clock, ...other.clock, [other.scheduler, other.moment] as const]) {
    if (moment > Math.max(scheduler.observedUpTo, merged.get(scheduler) ?? 0)) merged.set(scheduler, moment);
  }
  return merged;
}

/** Whether the program can know that an operation has ended. One that ends within its own call is not over yet. */
export function isOver(operation: Operation): boolean {
  return operation.moment <= operation.scheduler.observedUpTo;
}

/** Whether `later` is sure to come after `earlier`, however fast the devices are. */
export function isOrdered(earlier: Operation, later: Operation): boolean {
  if (earlier.scheduler === later.scheduler || isOver(earlier)) return true;
  return earlier.moment <= (later.clock.get(earlier.scheduler) ?? 0);
}
