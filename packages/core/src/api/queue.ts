import { badArgument, refuseOptions } from "../checks.ts";
import { type Clauses, type MapOptions, readMapCall } from "../commands/clauses.ts";
import { planCopy, planFill } from "../commands/copy.ts";
import { planGlobal } from "../commands/global.ts";
import { RecordedLaunch, RecordedTransfer } from "../commands/graph/calls.ts";
import { Recording } from "../commands/graph/recording.ts";
import { planCallback } from "../commands/host.ts";
import { intendedDestinations } from "../commands/launch/destinations.ts";
import { planInto } from "../commands/launch/into.ts";
import { RUN_OPTIONS, readOptions } from "../commands/launch/options.ts";
import { writesOfRefused } from "../commands/launch/plan.ts";
import { RecentPlans } from "../commands/launch/recent-plans.ts";
import { planEnter, planExit, planUpdate } from "../commands/mapping.ts";
import type { Shaped } from "../data/shaped.ts";
import type { DeviceStructArray, StructArray } from "../data/struct-array.ts";
import type { ArrayOf, DeviceArray, ElementType, TypedArray } from "../elements.ts";
import { OffloadError } from "../errors.ts";
import type { KernelFromImages } from "../images/kernel-from-images.ts";
import { type AnyKernel, type Arguments, DEFINITION } from "../kernel.ts";
import { Allocation } from "../memory/allocation.ts";
import { closedError, type DeviceState } from "../memory/device.ts";
import { Completion, Group } from "../scheduler/completion.ts";
import { type Command, NOTHING, Operation } from "../scheduler/operation.ts";
import type { Scheduler } from "../scheduler/scheduler.ts";
import { DeviceView } from "./device-array.ts";
import { type Graph, graphOf } from "./graph.ts";
import { Regions } from "./region.ts";
import { refusal, submit, submitPlanned } from "./submit.ts";

/** The arrays of the same element type as this one, on either side. */
type ArraysLike<Array> = {
  [Type in ElementType]: Array extends ArrayOf<Type> ? ArrayOf<Type> : never;
}[ElementType];

type Structs<Value> = StructArray<Value> | DeviceStructArray<Value>;

/** An array of one element for each number of a result. */
type Destinations<Result> = Result extends object
  ? { readonly [Key in keyof Result]: Destinations<Result[Key]> }
  : Result extends number | boolean | bigint
    ? DeviceArray
    : never;

export interface RunOptions<Into = undefined> {
  /** Takes the reduction's result on the device, where the next kernel can read it. The promise then resolves to nothing. */
  readonly into?: Into;
  /** Stops the launch, held or running. The promise then rejects with the signal's reason. */
  readonly signal?: AbortSignal | undefined;
  /** A safe integer that fixes the numbers of `Math.random`. By default each launch has a fresh one. */
  readonly seed?: number | undefined;
}

/**
 * Operations that run in the order of their calls. Scalars are read at the call; arrays belong to the runtime until
 * the promise settles. A failure stops the work behind it, up to the first promise that the program is waiting on.
 */
export class Queue {
  readonly #device: DeviceState;
  readonly #scheduler: Scheduler;
  /** The runtime stays open as long as this object lives. */
  readonly #runtime: object;
  /** Set for the queue that a graph's function gets, which runs nothing. */
  readonly #recording: Recording | undefined;
  #regions: Regions | undefined;
  /** Plans hold the program's arrays, so a queue that has nothing to do keeps them only weakly. */
  #idlePlans: WeakRef<RecentPlans> | undefined;

  /** @internal */
  constructor(device: DeviceState, scheduler: Scheduler, runtime: object, recording?: Recording) {
    this.#recording = recording;
    this.#device = device;
    this.#scheduler = scheduler;
    this.#runtime = runtime;
  }

  /** @internal Vue and its like wrap only plain objects in proxies, through which private fields cannot be read. */
  get [Symbol.toStringTag](): string {
    return "Queue";
  }

  /** @internal */
  static partsOf(queue: Queue): { readonly device: DeviceState; readonly scheduler: Scheduler } {
    if (queue.#recording !== undefined) throw new OffloadError("ARGUMENT", "A graph records only run, copy and fill.");
    return { device: queue.#device, scheduler: queue.#scheduler };
  }

  /** @internal As `partsOf`, for a caller that can be recorded. */
  static internalsOf(queue: Queue): ReturnType<typeof Queue.partsOf> & { readonly recording: Recording | undefined } {
    return { device: queue.#device, scheduler: queue.#scheduler, recording: queue.#recording };
  }

  /** No operation is waiting or running. */
  get idle(): boolean {
    return this.#scheduler.oldest === undefined;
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
  run<P, Range, Result, Into extends Destinations<Result> | undefined = undefined>(
    kernel: AnyKernel<P, Range, Result>,
    range: NoInfer<Range>,
    args: NoInfer<Arguments<P>>,
    options?: RunOptions<Into>,
  ): Promise<Into extends undefined ? Result : void> {
    const scheduler = this.#scheduler;
    if (this.#recording !== undefined) return this.#recordLaunch(kernel, range, args, options);
    if (this.#device.session.closed) return Promise.reject(closedError("run"));
    let operation: Operation;
    try {
      const { signal, into, seed } = readOptions("run", options, RUN_OPTIONS);
      let command = this.#plans().commandFor(kernel, range, args);
      if (into !== undefined) command = planInto(this.#device, kernel[DEFINITION], command, into);
      operation = new Operation(scheduler, command);
      operation.signal = signal;
      operation.seed = seed;
    } catch (error) {
      operation = refusal(scheduler, error, [
        ...writesOfRefused(kernel, args, error),
        ...intendedDestinations(options),
      ]);
    }
    return submit(operation);
  }

  /**
   * Records the `run`, `copy` and `fill` calls that the synchronous `record` makes on its queue, to be replayed in this
   * one. Scalars are fixed, arrays are `DeviceArray`s or present, and reductions use `into`.
   *
   * @example
   * using step = device.graph((queue) => {
   *   queue.run(saxpy, y.length, { a: 2, x, y });
   * });
   * await step.run({ times: 1000 });
   */
  graph(record: (queue: Queue) => void, ...extra: []): Graph {
    const [device, scheduler] = [this.#device, this.#scheduler];
    refuseOptions("graph", extra);
    if (this.#recording !== undefined) throw new OffloadError("ARGUMENT", "A graph cannot record another graph.");
    if (device.session.closed) throw closedError("graph");
    const { last } = scheduler;
    const recording = new Recording(device);
    recording.record(record, new Queue(device, scheduler, this.#runtime, recording));
    if (!recording.isEmpty || scheduler.last === last) return graphOf(recording, device, scheduler, this.#runtime);
    recording.free();
    throw new OffloadError(
      "ARGUMENT",
      "The function given to graph ran its work at once, and recorded none. Make its calls on the queue that it is given.",
    );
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
    if (this.#recording !== undefined) return this.#recording.add("data");
    if (this.#device.session.closed) return Promise.reject(closedError("data"));
    this.#regions ??= new Regions(this.#device, this.#scheduler, this.#runtime);
    return this.#regions.open(clauses, body, options) as Promise<T>;
  }

  /** Maps arrays until a matching `exit`. */
  enter(clauses: Clauses<"to" | "alloc">, options?: MapOptions): Promise<void> {
    return this.#submit("enter", [], (device) => planEnter(device, readMapCall("enter", clauses, options), "enter")[0]);
  }

  /** Takes back one `enter`, or all of them for `delete`. `from` arrays come back when nothing holds them. */
  exit(clauses: Clauses<"from" | "release" | "delete">, options?: MapOptions): Promise<void> {
    return this.#submit("exit", [], (device) => planExit(device, readMapCall("exit", clauses, options)));
  }

  /** Copies mapped arrays to or from the device. */
  update(
    clauses: Clauses<"to" | "from", TypedArray | StructArray | Shaped<TypedArray>>,
    options?: MapOptions,
  ): Promise<void> {
    return this.#submit("update", [], (device) => planUpdate(device, readMapCall("update", clauses, options)));
  }

  /**
   * Copies between arrays of one type and length, or shape, which may overlap, on the host or on any devices. A flat
   * array is read or written row by row beside a shaped one.
   */
  copy<Value>(destination: Structs<Value>, source: NoInfer<Structs<Value>>, ...extra: []): Promise<void>;
  copy<Array extends TypedArray | DeviceArray>(
    destination: Array | Shaped<Array>,
    source: NoInfer<ArraysLike<Array> | Shaped<ArraysLike<Array>>>,
    ...extra: []
  ): Promise<void>;
  copy(destination: unknown, source: unknown, ...extra: []): Promise<void> {
    if (this.#recording !== undefined) return this.#recordTransfer("copy", destination, source, extra);
    return this.#submit("copy", extra, (device) => planCopy(device, destination, source), destination);
  }

  /** Sets every element, converting the value as a typed array does. */
  fill<Value>(array: Structs<Value>, value: NoInfer<Value>, ...extra: []): Promise<void>;
  fill(array: TypedArray | DeviceArray | Shaped, value: number | bigint, ...extra: []): Promise<void>;
  fill(array: unknown, value: unknown, ...extra: []): Promise<void> {
    if (this.#recording !== undefined) return this.#recordTransfer("fill", array, value, extra);
    return this.#submit("fill", extra, (device) => planFill(device, array, value), array);
  }

  /** Runs a synchronous function on the host when the queue gets there, and resolves to its value. */
  callback<T>(fn: () => T, ...extra: []): Promise<T> {
    return this.#submit("callback", extra, () => planCallback(fn));
  }

  /** Makes later work here wait for another queue's present work, or for one operation, and inherit its failure. */
  waitFor(other: Queue | Promise<unknown>, ...extra: []): Promise<void> {
    const scheduler = this.#scheduler;
    if (this.#recording !== undefined) return this.#recording.add("waitFor");
    if (this.#device.session.closed) return Promise.reject(closedError("waitFor"));
    const operation = new Operation(scheduler, NOTHING);
    try {
      refuseOptions("waitFor", extra);
      const target = other instanceof Queue ? other.#scheduler.last : operationBehind(other);
      // A queue whose error has been received is in good order again, but a failed operation stays failed.
      if (target !== undefined) scheduler.wait(operation, target, other instanceof Queue ? "unreceived" : "always");
    } catch (error) {
      operation.fail(error);
    }
    return submit(operation);
  }

  /** Waits for all of this queue's work, and rejects with an error that nothing else is waiting for. */
  finish(...extra: []): Promise<void> {
    const plan = (): Command<void> => {
      refuseOptions("finish", extra);
      return NOTHING;
    };
    return this.#regions?.afterWaiting(plan) ?? this.#submit("finish", [], plan);
  }

  /** A variable of the module that a kernel from images runs in. It keeps the module loaded. */
  global<Type extends ElementType>(
    kernel: KernelFromImages<unknown>,
    name: string,
    type: Type,
    ...extra: []
  ): Promise<DeviceArray<Type>> {
    return this.#submit("global", extra, (device) =>
      planGlobal(device, kernel, name, type, (storage, length) => {
        return new DeviceView(type, length, new Allocation(device, storage, [this.#runtime, kernel]), 0);
      }),
    );
  }

  #recordLaunch(kernel: AnyKernel, range: unknown, args: unknown, options: unknown): Promise<never> {
    return this.#recording!.add("run", () => new RecordedLaunch(this.#device, kernel, range, args, options));
  }

  #recordTransfer(name: "copy" | "fill", to: unknown, from: unknown, extra: unknown[]): Promise<void> {
    return this.#recording!.add(name, () => {
      refuseOptions(name, extra);
      return new RecordedTransfer(this.#device, name, to, from);
    });
  }

  #plans(): RecentPlans {
    const scheduler = this.#scheduler;
    scheduler.whileBusy ??= this.#idlePlans?.deref();
    if (scheduler.whileBusy === undefined) {
      const plans = new RecentPlans(this.#device);
      scheduler.whileBusy = plans;
      this.#idlePlans = new WeakRef(plans);
    }
    return scheduler.whileBusy as RecentPlans;
  }

  #submit<T>(name: string, extra: unknown[], plan: (device: DeviceState) => Command<T>, written?: unknown): Promise<T> {
    if (this.#recording !== undefined) return this.#recording.add(name);
    const checked = (): Command<T> => {
      refuseOptions(name, extra);
      return plan(this.#device);
    };
    return submitPlanned(this.#device, this.#scheduler, name, checked, written);
  }
}

function operationBehind(promise: unknown): Operation {
  if (!(promise instanceof Completion)) {
    const allowed = "a queue, a device, or the very promise that an operation returned (await any other promise)";
    throw badArgument("The argument of waitFor", allowed, promise);
  }
  const subject = Completion.subjectOf(promise);
  const operation = subject instanceof Group ? subject.last : subject;
  if (operation instanceof Operation) return operation;
  throw new OffloadError(
    "ARGUMENT",
    "waitFor was given a data region whose callback has not ended, so its work is not all queued yet. Await the " +
      "region, or wait for an operation inside it.",
  );
}
