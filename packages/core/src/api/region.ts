import { isPromise, RESOLVED } from "../awaitable.ts";
import { badArgument } from "../checks.ts";
import { type MapCall, readMapCall } from "../commands/clauses.ts";
import { type MappedItem, planEnter, planRegionEnd } from "../commands/mapping.ts";
import { closedError, type DeviceState } from "../memory/device.ts";
import { Completion, Group } from "../scheduler/completion.ts";
import { Failure } from "../scheduler/failure.ts";
import type { Command, Operation } from "../scheduler/operation.ts";
import type { Scheduler } from "../scheduler/scheduler.ts";
import { operationOf } from "./submit.ts";

interface Region {
  readonly group: Group<Operation>;
  call: MapCall;
  entries: MappedItem[];
}

/** A queue's `data` regions. Each is an operation that maps, a callback and an operation that unmaps, behind one promise. */
export class Regions {
  /** Keeps the runtime open, whatever a callback refers to. */
  readonly runtime: object;
  readonly #device: DeviceState;
  readonly #scheduler: Scheduler;
  /** For those whose callbacks have not begun, a promise of their end and its failure. */
  readonly #waiting = new Map<Group<Operation>, Promise<Failure | undefined>>();

  constructor(device: DeviceState, scheduler: Scheduler, runtime: object) {
    this.#device = device;
    this.#scheduler = scheduler;
    this.runtime = runtime;
  }

  open(clauses: unknown, body: () => unknown, options: unknown): Promise<unknown> {
    const region = { group: new Group() } as Region;
    const completion = new Completion<unknown>(region.group);
    const start = operationOf(this.#scheduler, () => {
      region.call = readMapCall("data", clauses, options);
      if (typeof body !== "function") throw badArgument("The second argument of data", "a function", body);
      const [command, entries] = planEnter(this.#device, region.call, "data");
      region.entries = entries;
      return command;
    });
    region.group.add(start);
    this.#scheduler.enqueue(start);
    this.#waiting.set(region.group, this.#run(region, completion, start, body));
    return completion;
  }

  /**
   * Queues a command behind the regions that were not awaited, whose work is not in the queue yet. Their callbacks have
   * not begun, so the call cannot have come from one of them, and waiting for them is safe. Undefined if there are none.
   */
  afterWaiting(plan: () => Command<void>): Promise<void> | undefined {
    if (this.#waiting.size === 0) return undefined;
    const group = new Group<Operation>();
    const completion = new Completion<unknown>(group);
    const ends = [...this.#waiting].map(async ([region, end]) => {
      const failure = await end;
      return region.watched ? undefined : failure;
    });
    void Promise.all(ends).then(async (failures) => {
      const last = await this.#append(group, "finish", plan);
      settle(completion, failures.find((failure) => failure?.received === false) ?? last);
    });
    return completion as Promise<void>;
  }

  async #run(
    region: Region,
    completion: Completion<unknown>,
    start: Operation,
    body: () => unknown,
  ): Promise<Failure | undefined> {
    const { group } = region;
    await start.whenSettled();
    this.#waiting.delete(group);
    if (start.failure !== undefined) {
      group.last = start;
      return settle(completion, start.failure);
    }
    const before = this.#scheduler.last;
    let tail: Operation | undefined;
    let value: unknown;
    try {
      value = body();
      if (isPromise(value)) {
        // An async function that never awaited has ended by now, but other callers get their turn before we learn that.
        tail = this.#scheduler.last === before ? undefined : this.#scheduler.last;
        const result = Promise.resolve(value);
        let isAsleep = false;
        const note = (): void => {
          if (isAsleep) tail = undefined;
          else if (tail !== undefined) group.add(tail);
        };
        result.then(note, note);
        void RESOLVED.then(() => (isAsleep = true));
        value = await result;
      }
    } catch (error) {
      const hidden = await this.#end(region, false, tail);
      // The callback's error stands for any that its work had.
      if (group.watched) hidden?.receive();
      return settle(completion, new Failure(error));
    }
    return settle(completion, await this.#end(region, true, tail), value);
  }

  /** `tail` is the callback's last operation, if others may have come between that and the end. */
  async #end(region: Region, keepsResults: boolean, tail: Operation | undefined): Promise<Failure | undefined> {
    const plan = (): Command => planRegionEnd(this.#device, this.#scheduler, region.entries, region.call, keepsResults);
    const failure = await this.#append(region.group, "The end of a data region", plan, tail);
    // A region has one error to give, which stands for the others.
    if (failure !== undefined && tail?.failure !== failure) tail?.failure?.receive();
    return failure;
  }

  /** Queues the last step of a promise that stands for several, and resolves to that step's failure. */
  async #append(
    group: Group<Operation>,
    what: string,
    plan: () => Command,
    after?: Operation,
  ): Promise<Failure | undefined> {
    if (this.#device.session.closed) return new Failure(closedError(what));
    const operation = operationOf(this.#scheduler, plan);
    if (after !== undefined) operation.dependOn(after, "unreceived");
    group.add(operation);
    group.last = operation;
    this.#scheduler.enqueue(operation);
    await operation.whenSettled();
    return operation.failure;
  }
}

function settle(completion: Completion<unknown>, failure: Failure | undefined, value?: unknown): Failure | undefined {
  if (failure === undefined) Completion.succeed(completion, value);
  else Completion.fail(completion, failure);
  return failure;
}
