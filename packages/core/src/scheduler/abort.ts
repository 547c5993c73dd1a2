/** Stops operations when their signal aborts. */
import { Failure } from "./failure.ts";
import type { Operation } from "./operation.ts";

/** One listener serves all of a signal's operations: an event target takes time in proportion to its listeners. */
const subscribers = new WeakMap<AbortSignal, Set<Operation>>();

export function subscribe(operation: Operation, signal: AbortSignal): void {
  if (signal.aborted) {
    stop(operation, new Failure(signal.reason));
    return;
  }
  let operations = subscribers.get(signal);
  if (operations === undefined) {
    operations = new Set();
    subscribers.set(signal, operations);
    signal.addEventListener("abort", onAbort);
  }
  operations.add(operation);
}

/** From here on the operation runs to its end. A signal with no operations left has no listener of ours. */
export function unsubscribe(operation: Operation): void {
  const { signal } = operation;
  const operations = signal && subscribers.get(signal);
  if (!operations?.delete(operation) || operations.size > 0) return;
  subscribers.delete(signal!);
  signal!.removeEventListener("abort", onAbort);
}

function onAbort(this: AbortSignal): void {
  const operations = [...(subscribers.get(this) ?? [])];
  const failure = new Failure(this.reason);
  // All are marked before any queue moves on, or the next of them could start.
  for (const operation of operations) stop(operation, failure);
  for (const operation of operations) operation.queue.wake();
}

/** The promise rejects at once, unless the device has the arrays. The operation keeps its place, for the failure rules. */
function stop(operation: Operation, failure: Failure): void {
  operation.failure ??= failure;
  if (operation.engaged === undefined) operation.notify();
}
