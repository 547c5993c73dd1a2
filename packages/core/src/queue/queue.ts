import { isPromise, RESOLVED, type Steps } from "../awaitable.ts";
import { badArgument, readSignal, refuseOptions } from "../checks.ts";
import { closedError } from "../device/session.ts";
import type { ElementType, TypedArray, TypedArrays } from "../elements.ts";
import { OffloadError } from "../errors.ts";
import type { KernelFromImages } from "../images/kernel-from-images.ts";
import type { AnyKernel, Arguments } from "../kernel.ts";
import { planGlobal } from "../launch/global.ts";
import { LaunchOperation } from "../launch/launch.ts";
import { type Clauses, type MapOptions, readMapCall } from "../memory/clauses.ts";
import { planCopy, planFill } from "../memory/copy.ts";
import type { DeviceArray } from "../memory/device-array.ts";
import { planEnter, planExit, planUpdate } from "../memory/mapping-calls.ts";
import type { Task } from "./operation.ts";
import { finishAfterRegions, Region } from "./region.ts";
import type { Scheduler } from "./scheduler.ts";
import { submit, submitTask } from "./submit.ts";
import { planWait } from "./wait.ts";

/** The arrays of the same element type as this one, on either side. */
type ArraysLike<Array> = {
  [Type in ElementType]: Array extends TypedArrays[Type] | DeviceArray<Type>
    ? TypedArrays[Type] | DeviceArray<Type>
    : never;
}[ElementType];

export interface RunOptions {
  /** Stops the launch, held or running. The promise then rejects with the signal's reason. */
  readonly signal?: AbortSignal | undefined;
}

/**
 * Operations that run in the order of their calls. Scalars are read at the call; arrays belong to the runtime until
 * the promise settles. After a failure, all later work rejects with that error until the program has received it.
 */
export class Queue {
  readonly #scheduler: Scheduler;
  /** The runtime stays open as long as this object lives. */
  readonly #keeper: object;

  /** @internal */
  constructor(scheduler: Scheduler, keeper: object) {
    this.#scheduler = scheduler;
    this.#keeper = keeper;
  }

  /** @internal */
  static schedulerOf(queue: Queue): Scheduler {
    return queue.#scheduler;
  }

  /** No operation is waiting or running. */
  get idle(): boolean {
    return this.#scheduler.idle;
  }

  /** Resolves when another operation would not be held. Await it in a long loop to keep memory flat. */
  get ready(): Promise<void> {
    return this.#scheduler.ready;
  }

  /**
   * Launches a kernel, and resolves to its reduction. Arrays that are not present are mapped for this launch.
   *
   * @example
   * await device.run(saxpy, y.length, { a: 2, x, y });
   */
  run<P, Range, Result>(
    kernel: AnyKernel<P, Range, Result>,
    range: NoInfer<Range>,
    args: NoInfer<Arguments<P>>,
    options?: RunOptions,
  ): Promise<Result> {
    const scheduler = this.#scheduler;
    if (scheduler.device.session.closed) return Promise.reject(closedError("run"));
    const launch = new LaunchOperation(scheduler);
    try {
      launch.signal = readSignal("run", options);
      if (!scheduler.stopped) launch.follow(scheduler.recentPlans.planFor(kernel, range, args), false);
    } catch (error) {
      launch.fail(error);
    }
    return submit(launch);
  }

  /**
   * Keeps arrays on the device while `body` runs, and resolves to its value. If it throws, they are unmapped and
   * nothing comes back.
   *
   * @example
   * await device.data({ to: [x], tofrom: [y] }, async () => {
   *   for (let step = 0; step < 100; step++) device.run(saxpy, y.length, { a: 2, x, y });
   * });
   */
  data<T>(
    clauses: Clauses<"to" | "from" | "tofrom" | "alloc">,
    body: () => T | PromiseLike<T>,
    options?: MapOptions,
  ): Promise<T> {
    if (this.#scheduler.device.session.closed) return Promise.reject(closedError("data"));
    return new Region(this.#scheduler, this.#keeper, clauses, body, options).completion as Promise<T>;
  }

  /** Maps arrays until a matching `exit`. */
  enter(clauses: Clauses<"to" | "alloc">, options?: MapOptions): Promise<void> {
    return submitTask(this.#scheduler, "enter", (task) => {
      planEnter(task, readMapCall("enter", clauses, options), "enter");
    });
  }

  /** Takes back one `enter`, or all of them for `delete`. `from` arrays come back when nothing holds them. */
  exit(clauses: Clauses<"from" | "release" | "delete">, options?: MapOptions): Promise<void> {
    return submitTask(this.#scheduler, "exit", (task) => planExit(task, readMapCall("exit", clauses, options)), true);
  }

  /** Copies mapped arrays to or from the device. */
  update(clauses: Clauses<"to" | "from">, options?: MapOptions): Promise<void> {
    return submitTask(this.#scheduler, "update", (task) => planUpdate(task, readMapCall("update", clauses, options)));
  }

  /** Copies between arrays of one type and length, which may overlap, on the host or on any devices. */
  copy<Array extends TypedArray | DeviceArray>(
    destination: Array,
    source: ArraysLike<Array>,
    ...extra: []
  ): Promise<void> {
    return this.#submit("copy", extra, (task) => planCopy(task, destination, source));
  }

  /** Sets every element, converting the value as a typed array does. */
  fill(array: TypedArray | DeviceArray, value: number, ...extra: []): Promise<void> {
    return this.#submit("fill", extra, (task) => planFill(task, array, value));
  }

  /** Runs a synchronous function on the host when the queue gets there, and resolves to its value. */
  callback<T>(fn: () => T, ...extra: []): Promise<T> {
    return this.#submit("callback", extra, (task) => {
      if (typeof fn !== "function") throw badArgument("The argument of callback", "a function", fn);
      task.steps = callOnHost(task.scheduler, fn);
    });
  }

  /** Makes later work here wait for another queue's present work, or for one operation, and inherit its failure. */
  waitFor(other: Queue | Promise<unknown>, ...extra: []): Promise<void> {
    const target = other instanceof Queue ? other.#scheduler : other;
    return this.#submit("waitFor", extra, (task) => planWait(task, target));
  }

  /** Waits for all of this queue's work, and rejects with an error that the program has not received. */
  finish(...extra: []): Promise<void> {
    try {
      refuseOptions("finish", extra);
    } catch (error) {
      return submitTask(this.#scheduler, "finish", (task) => task.fail(error));
    }
    if (this.#scheduler.waitingRegions.size > 0) return finishAfterRegions(this.#scheduler);
    return submitTask(this.#scheduler, "finish", () => {});
  }

  /** A variable of the module that a kernel from images runs in. It keeps the module loaded. */
  global<Type extends ElementType>(
    kernel: KernelFromImages<unknown>,
    name: string,
    type: Type,
    ...extra: []
  ): Promise<DeviceArray<Type>> {
    return this.#submit("global", extra, (task) => planGlobal(task, kernel, name, type));
  }

  #submit<T>(name: string, extra: readonly unknown[], plan: (task: Task) => void): Promise<T> {
    return submitTask(this.#scheduler, name, (task) => {
      refuseOptions(name, extra);
      plan(task);
    });
  }
}

function* callOnHost(scheduler: Scheduler, fn: () => unknown): Steps<unknown> {
  // Never within the call itself, however fast the device is.
  yield RESOLVED;
  yield scheduler.drain();
  const value = fn();
  if (!isPromise(value)) return value;
  throw new OffloadError(
    "ARGUMENT",
    "The function given to callback returned a promise, but a queue does not wait for one. Make it synchronous, " +
      "or await finish() and do the work afterwards.",
  );
}
