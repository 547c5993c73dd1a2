import type { Awaitable } from "../abi/plugin.ts";
import { drive, RESOLVED, Signal, type Steps } from "../awaitable.ts";
import type { Storage } from "../memory/storage.ts";
import { Completion } from "./completion.ts";
import { Failure } from "./failure.ts";
import type { WaitLink } from "./ordering.ts";
import type { Scheduler } from "./scheduler.ts";

export interface Dependency {
  readonly on: Operation;
  /** Its failure is passed on even if the program had received it before the call. */
  readonly essential: boolean;
}

/**
 * One entry of a queue. It is planned during the call, which is when arguments are read and the mapping table
 * changes; then it is held until its turn, started, and settled once the device has finished with it.
 */
export abstract class Operation {
  readonly scheduler: Scheduler;
  /** The last `waitFor` of its queue, up to itself. */
  lastWait: WaitLink | undefined;
  /** When it joined its queue. */
  moment = 0;
  state: "held" | "started" | "submitted" | "settled" = "held";
  next: Operation | undefined;
  dependencies: Dependency[] | undefined;
  /** Another queue waits for it, so it should end a batch. */
  awaited = false;
  /** It unmaps after an error that the program gets anyway, so a failure to free is no second one. */
  cleansUp = false;
  failure: Failure | undefined;
  result: unknown;
  /** Undefined for core's own work. */
  completion: Completion<unknown> | undefined;
  #held: Storage[] | undefined;
  #settled: Signal | undefined;

  constructor(scheduler: Scheduler) {
    this.scheduler = scheduler;
    this.lastWait = scheduler.lastWait;
  }

  /** Gives all its work to the device. */
  abstract start(): Awaitable<void>;

  /** An operation that depends on this one is ready to start. */
  demand(): void {}

  /** The device is done with it, and all before it have succeeded. It may still fail here. */
  conclude(): void {
    this.#releaseMemory();
  }

  /** Lets go of the caller's arrays; after a failure, also takes back what planning did to the table. */
  protected end(): void {}

  /** The first error stands. */
  fail(error: unknown): void {
    this.failure ??= new Failure(error);
  }

  dependOn(other: Operation, essential: boolean): void {
    if (other === this || (other.state === "settled" && other.failure === undefined)) return;
    if (this.dependencies?.at(-1)?.on === other) return;
    this.dependencies ??= [];
    this.dependencies.push({ on: other, essential });
    if (other.scheduler !== this.scheduler) other.scheduler.expedite(other);
  }

  inherit(failure: Failure | undefined, essential: boolean): void {
    if (failure === undefined) return;
    if (failure.receivedAt > this.moment) this.failure ??= failure;
    else if (essential) this.fail(failure.error);
  }

  /** Keeps device memory until this settles, and waits for whatever gives that memory its first contents. */
  hold(storage: Storage): void {
    this.keep(storage);
    if (storage.initialiser !== undefined) this.dependOn(storage.initialiser, true);
  }

  /** {@link hold} for a list that it may keep as it is, because it holds nothing else. */
  holdOnly(storages: Storage[]): void {
    this.#held = storages;
    for (const storage of storages) {
      storage.retain();
      if (storage.initialiser !== undefined) this.dependOn(storage.initialiser, true);
    }
  }

  keep(storage: Storage): void {
    storage.retain();
    if (this.#held === undefined) this.#held = [storage];
    else this.#held.push(storage);
  }

  /** Memory that nothing else keeps is freed here, and an error in that is this operation's. */
  #releaseMemory(): void {
    if (this.#held === undefined) return;
    for (const storage of this.#held) {
      try {
        storage.release();
      } catch (error) {
        if (!this.cleansUp) this.fail(error);
      }
    }
    this.#held = undefined;
  }

  /** Resolves on success and on failure alike, and does not count as receiving an error. */
  whenSettled(): Promise<void> {
    if (this.state === "settled") return RESOLVED;
    this.#settled ??= new Signal();
    return this.#settled.fired;
  }

  settle(): void {
    this.state = "settled";
    this.end();
    this.#releaseMemory();
    const { completion, failure } = this;
    this.next = this.dependencies = this.completion = undefined;
    this.#settled?.fire();
    if (completion === undefined) return;
    if (failure === undefined) Completion.succeed(completion, this.result);
    else Completion.fail(completion, failure);
    this.result = undefined;
  }
}

/** Any operation but a launch. Planning fills it in; with no steps it only keeps a place in the queue. */
export class Task extends Operation {
  steps: Steps<unknown> | undefined;
  undo: (() => void) | undefined;
  /** Anything that must not be collected before it settles. */
  keeps: unknown;

  start(): Awaitable<void> {
    return this.steps === undefined ? undefined : drive(this.#run(this.steps));
  }

  *#run(steps: Steps<unknown>): Steps {
    this.result = yield* steps;
  }

  protected override end(): void {
    if (this.failure !== undefined) this.undo?.();
    this.steps = this.undo = this.keeps = undefined;
  }
}

/** Runs core's own operation on its scheduler, as one step of another. */
export function* perform(operation: Operation): Steps<unknown> {
  operation.scheduler.enqueue(operation);
  if (operation.state !== "settled") yield operation.whenSettled();
  if (operation.failure !== undefined) throw operation.failure.error;
  return operation.result;
}
