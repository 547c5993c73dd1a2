import { closedError } from "../device/session.ts";
import { Completion } from "./completion.ts";
import type { Operation } from "./operation.ts";
import { Task } from "./operation.ts";
import type { Scheduler } from "./scheduler.ts";

/** Puts a planned operation into its queue, and returns its promise. */
export function submit<T>(operation: Operation): Completion<T> {
  const completion = new Completion<T>(operation);
  operation.completion = completion as Completion<unknown>;
  operation.scheduler.enqueue(operation);
  return completion;
}

/** A call that is refused still takes its place in the queue, so the failure rules hold for it too. */
export function planTask(scheduler: Scheduler, plan: (task: Task) => void, unmaps = false): Task {
  const task = new Task(scheduler);
  try {
    if (unmaps || !scheduler.stopped) plan(task);
  } catch (error) {
    task.fail(error);
  }
  return task;
}

export function submitTask<T>(
  scheduler: Scheduler,
  name: string,
  plan: (task: Task) => void,
  unmaps = false,
): Promise<T> {
  if (scheduler.device.session.closed) return Promise.reject(closedError(name));
  return submit(planTask(scheduler, plan, unmaps));
}
