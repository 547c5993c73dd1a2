import type { Operation } from "./operation.ts";

/** One `waitFor` in a queue's history. It is emptied once the wait is over, so that history does not pile up. */
export interface WaitLink {
  /** The awaited operation, and the waits before this one in the same queue. */
  edges: { readonly target: Operation; readonly previous: WaitLink | undefined } | undefined;
  readonly wait: Operation;
}

/** Whether the program can know that an operation has ended. One that ends within its own call is not over yet. */
export function isOver(operation: Operation): boolean {
  return operation.state === "settled" && operation.moment <= operation.scheduler.observedUpTo;
}

/** Whether `later` is sure to come after `earlier`, however fast the devices are: by its queue, or through waits. */
export function isOrdered(earlier: Operation, later: Operation): boolean {
  if (earlier.scheduler === later.scheduler || isOver(earlier)) return true;
  const links = new Set([later.lastWait]);
  for (const link of links) {
    if (link?.edges === undefined || link.wait.moment < earlier.moment) continue;
    const { target, previous } = link.edges;
    if (target.scheduler === earlier.scheduler && target.moment >= earlier.moment) return true;
    links.add(target.lastWait).add(previous);
  }
  return false;
}
