import { badArgument } from "../checks.ts";
import { closedError } from "../device/session.ts";
import { type MapCall, readMapCall } from "../memory/clauses.ts";
import { type MappedItem, planEnter, planRegionEnd } from "../memory/mapping-calls.ts";
import { Completion } from "./completion.ts";
import { Failure } from "./failure.ts";
import type { Operation, Task } from "./operation.ts";
import type { Scheduler } from "./scheduler.ts";
import { planTask } from "./submit.ts";

/** A `data` region: one operation that maps, the program's callback, and one that unmaps, behind one promise. */
export class Region {
  readonly completion = new Completion<unknown>(undefined);
  /** Resolves, to its failure if it has one, when the promise settles. */
  readonly ended: Promise<Failure | undefined>;
  /** Keeps the runtime open, whatever the callback refers to. */
  readonly keeper: object;
  readonly #scheduler: Scheduler;
  #call!: MapCall;
  #entries!: MappedItem[];

  constructor(scheduler: Scheduler, keeper: object, clauses: unknown, body: unknown, options: unknown) {
    this.#scheduler = scheduler;
    this.keeper = keeper;
    const start = planTask(scheduler, (task) => {
      this.#call = readMapCall("data", clauses, options);
      if (typeof body !== "function") throw badArgument("The second argument of data", "a function", body);
      this.#entries = planEnter(task, this.#call, "data");
    });
    scheduler.enqueue(start);
    scheduler.waitingRegions.add(this);
    this.ended = this.#run(start, body as () => unknown);
  }

  async #run(start: Operation, body: () => unknown): Promise<Failure | undefined> {
    await start.whenSettled();
    this.#scheduler.waitingRegions.delete(this);
    if (start.failure !== undefined) {
      Completion.follow(this.completion, start);
      return settle(this.completion, start.failure);
    }
    let value: unknown;
    try {
      value = await body();
    } catch (error) {
      await this.#unmap(false);
      return settle(this.completion, new Failure(error));
    }
    return settle(this.completion, await this.#unmap(true), value);
  }

  #unmap(keepResults: boolean): Promise<Failure | undefined> {
    return appendTask(this.#scheduler, this.completion, "The end of a data region", (task) =>
      planRegionEnd(task, this.#entries, this.#call, keepResults),
    );
  }
}

/**
 * `finish` behind regions that were not awaited, whose work is not in the queue yet. Their callbacks have not begun,
 * so the call cannot have come from one of them, and waiting for them is safe.
 */
export function finishAfterRegions(scheduler: Scheduler): Promise<void> {
  const completion = new Completion<unknown>(undefined);
  void Promise.all([...scheduler.waitingRegions].map(({ ended }) => ended)).then(async (failures) => {
    const last = await appendTask(scheduler, completion, "finish", () => {});
    settle(completion, failures.find((failure) => failure?.received === false) ?? last);
  });
  return completion as Promise<void>;
}

/** Queues the last step of a promise that stands for several, and resolves to that step's failure. */
async function appendTask(
  scheduler: Scheduler,
  completion: Completion<unknown>,
  what: string,
  plan: (task: Task) => void,
): Promise<Failure | undefined> {
  if (scheduler.device.session.closed) return new Failure(closedError(what));
  const task = planTask(scheduler, plan, true);
  Completion.follow(completion, task);
  scheduler.enqueue(task);
  await task.whenSettled();
  return task.failure;
}

function settle(completion: Completion<unknown>, failure: Failure | undefined, value?: unknown): Failure | undefined {
  if (failure === undefined) Completion.succeed(completion, value);
  else Completion.fail(completion, failure);
  return failure;
}
