import { badArgument } from "../checks.ts";
import { closedError } from "../device/state.ts";
import { type MapCall, readMapCall } from "../memory/clauses.ts";
import { type MappedItem, planEnter, planRegionEnd } from "../memory/mapping-calls.ts";
import { Completion } from "./completion.ts";
import { Failure } from "./failure.ts";
import type { Operation } from "./operation.ts";
import type { Scheduler } from "./scheduler.ts";
import { planTask } from "./submit.ts";

/** A `data` region: one operation that maps, the program's callback, and one that unmaps, behind one promise. */
export function runRegion<T>(scheduler: Scheduler, clauses: unknown, body: unknown, options: unknown): Promise<T> {
  if (scheduler.device.session.closed) return Promise.reject(closedError("data"));
  let call: MapCall;
  let entries: MappedItem[];
  const start = planTask(scheduler, (task) => {
    call = readMapCall("data", clauses, options);
    if (typeof body !== "function") throw badArgument("The second argument of data", "a function", body);
    entries = planEnter(task, call, "data");
  });
  scheduler.enqueue(start);
  const completion = new Completion<unknown>(undefined);

  /** Undefined if the runtime was closed meanwhile. */
  async function end(keepResults: boolean): Promise<Operation | undefined> {
    if (scheduler.device.session.closed) return undefined;
    const task = planTask(scheduler, (ending) => planRegionEnd(ending, entries, call, keepResults), true);
    Completion.follow(completion, task);
    scheduler.enqueue(task);
    await task.whenSettled();
    return task;
  }

  async function run(): Promise<void> {
    await start.whenSettled();
    if (start.failure !== undefined) {
      Completion.follow(completion, start);
      return Completion.fail(completion, start.failure);
    }
    let value: unknown;
    try {
      value = await (body as () => unknown)();
    } catch (error) {
      await end(false);
      return Completion.fail(completion, new Failure(error));
    }
    const task = await end(true);
    const failure = task === undefined ? new Failure(closedError("The end of a data region")) : task.failure;
    if (failure === undefined) Completion.succeed(completion, value);
    else Completion.fail(completion, failure);
  }

  void run();
  return completion as Promise<T>;
}
