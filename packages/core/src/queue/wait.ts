import { badArgument } from "../checks.ts";
import { OffloadError } from "../errors.ts";
import { Completion } from "./completion.ts";
import type { Operation, Task } from "./operation.ts";
import type { WaitLink } from "./ordering.ts";
import { Scheduler } from "./scheduler.ts";

/** `target` is a queue's scheduler, or whatever else the program passed. */
export function planWait(task: Task, target: unknown): void {
  const isQueue = target instanceof Scheduler;
  const awaited = isQueue ? target.last : operationBehind(target);
  if (awaited === undefined) return;
  // A queue whose error has been received is in good order again, but a failed operation stays failed.
  task.dependOn(awaited, !isQueue);
  const link: WaitLink = { wait: task, edges: { target: awaited, previous: task.lastWait } };
  task.lastWait = task.scheduler.lastWait = link;
  void task.whenSettled().then(() => {
    link.edges = undefined;
  });
}

function operationBehind(promise: unknown): Operation {
  if (!(promise instanceof Completion)) {
    const allowed = "a queue, a device, or the very promise that an operation returned (await any other promise)";
    throw badArgument("The argument of waitFor", allowed, promise);
  }
  const operation = Completion.operationOf(promise);
  if (operation !== undefined) return operation;
  throw new OffloadError(
    "ARGUMENT",
    "waitFor was given a data region whose callback has not ended, so its work is not all queued yet. Await the " +
      "region, or wait for an operation inside it.",
  );
}
