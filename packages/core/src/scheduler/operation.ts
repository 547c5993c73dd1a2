/** The scheduler's vocabulary: a command says what to do, and an operation is one turn of a command in a queue. */
import type { Awaitable } from "../abi/plugin.ts";
import { Deferred, RESOLVED, type Steps } from "../awaitable.ts";
import type { Driver } from "../driver/driver.ts";
import type { Timeline } from "../driver/timeline.ts";
import type { ByteRange, RangeMap } from "../range-set.ts";
import { Completion } from "./completion.ts";
import { Failure } from "./failure.ts";

/**
 * A call, checked once and then immutable, so that one command can stand for many launches. All that the scheduler
 * decides about it follows from `uses`. It has no subclasses, which would make the scheduler's every read megamorphic.
 */
export class Command<T = unknown> {
  readonly uses: readonly Use[];
  /** Gives the work to the device. It starts over if a fault ahead of it made the device skip that work. */
  readonly execute: ((operation: Operation) => Steps<T> | undefined) | undefined;
  /** Its effects are not known yet, so `uses` only keeps all that it may touch. */
  readonly provisional: Provisional | undefined;
  /** What the call changes at once, ahead of its work: the mapping table. */
  readonly commit: ((queue: Executor) => void) | undefined;
  /** Takes back `commit` after a failure. */
  readonly undo: ((queue: Executor) => void) | undefined;
  /** Called once the device has finished. What it throws fails the operation. */
  readonly verify: ((operation: Operation) => void) | undefined;
  /** The program cannot order itself behind this work, so later users of its arrays wait for it, on any queue. */
  readonly fences: boolean = false;
  /** Another caller asked for it, so no failure ahead of it stops it. */
  readonly unstoppable: boolean = false;
  /** It follows an error that the program gets anyway, so a failure to free is no second one. */
  readonly cleansUp: boolean = false;
  readonly writesBack: boolean;
  /** What made it, for the commands that are functions of other commands. */
  origin: object | undefined;
  /** A reference count of its operations, which together hold one reference to each resource. */
  #references = 0;

  constructor(uses: readonly Use[], execute?: Command<T>["execute"], rest?: Partial<Command<T>>) {
    if (rest !== undefined) Object.assign(this, rest);
    this.uses = uses;
    this.execute = execute;
    this.writesBack = uses.some(({ writesBack }) => writesBack);
  }

  retain(): void {
    if (this.#references++ === 0) for (const { resource } of this.uses) resource?.retain();
  }

  /** True for the last of its operations, which is to release the resources. */
  release(): boolean {
    return --this.#references === 0;
  }
}

export interface Provisional {
  /** Resolves once `decide` is quick, and never rejects. */
  readonly ready: Promise<void>;
  /** The real command. What it throws refuses the call. */
  decide(): Command;
  writesIfRefused(error: unknown): readonly Use[];
}

/**
 * The kinds of use. `contents`: the resource must have its first contents. `checked`: poison in the range stops the
 * command. `writes`: it changes the array.
 */
export const EFFECTS = {
  /** Only keeps the memory from being freed. */
  keep: { contents: false, checked: false, writes: false },
  /** Allocates the memory; its other users wait for this. */
  create: { contents: false, checked: true, writes: false },
  /** Joins the holders of a mapping. */
  hold: { contents: true, checked: false, writes: false },
  read: { contents: true, checked: true, writes: false },
  /** Reads what every queue has been asked to write. */
  gather: { contents: true, checked: true, writes: false },
  write: { contents: true, checked: true, writes: true },
  /** Writes all of the resource and reads none of it, so its first contents are never needed. */
  overwrite: { contents: false, checked: true, writes: true },
} as const;

export type Effect = keyof typeof EFFECTS;

/** Bytes of one of the program's arrays, and what a command does with them. */
export interface Use extends ByteRange {
  readonly owner: Tracked;
  /** Where the device has them; undefined for host memory that is not mapped. */
  readonly resource: Resource | undefined;
  readonly effect: Effect;
  /** It replaces the whole range on the host, so two queues must not do that unordered. */
  readonly writesBack: boolean;
}

export function useOf(
  { owner, start, end }: ByteRange & { readonly owner: Tracked },
  resource: Resource | undefined,
  effect: Effect,
  writesBack = false,
): Use {
  return { owner, start, end, resource, effect, writesBack };
}

/** What the scheduler remembers of a host buffer or a `DeviceArray`. */
export class Tracked {
  /** For each byte, the last operation that was asked to bring results back to it. */
  writeBacks: RangeMap<Operation> | undefined;
  /** For each byte, the last failed operation that was to write it. */
  poisoned: RangeMap<Operation> | undefined;
  /** The last operation on it whose command `fences`. */
  fence: Operation | undefined;
}

/** Device memory, which operations keep alive and order themselves by. */
export abstract class Resource extends Tracked {
  /** The operation that allocates it, until that has succeeded. */
  creator: Operation | undefined;
  /** For each queue, the last operation that writes it. */
  writers: Operation[] = [];
  /** Its first contents, which are given lazily: undefined once it has some. */
  initialiser: Command | undefined;
  /** The operation that is giving it contents: one of `initialiser`, or one that overwrites it. */
  provider: Operation | undefined;

  /** Called as an operation ends, which may have been the `provider`. */
  provided(by: Operation): void {
    if (this.provider !== by) return;
    this.provider = undefined;
    if (by.failure === undefined) this.initialiser = undefined;
  }

  /** Starts `initialiser`, as the `provider`. */
  abstract initialise(): Operation;
  abstract retain(): void;
  abstract release(): void;
}

/** A queue, as its commands see it. */
export interface Executor {
  readonly driver: Driver;
  /** Its row in a trace. */
  readonly number: number;
  /** Undefined where the plugin has no streams: work is then complete once it is submitted. */
  readonly timeline: Timeline | undefined;
  /** A launch that can fault is in flight. Only generated kernels know to do nothing behind one that did. */
  readonly atRisk: boolean;
  /** The last operation whose end the program can have seen. */
  readonly observedUpTo: number;
  readonly lastWait: WaitLink | undefined;
  enqueue(operation: Operation): Operation;
  /** Waits until all that was submitted is complete, and throws if the running operation must not go on. */
  drain(): Awaitable<void>;
  /** Another queue waits for this operation: do not let it share an event with later work. */
  expedite(operation: Operation): void;
  noteRisk(operation: Operation): void;
  noteFault(operation: Operation): void;
  wake(): void;
}

/** One `waitFor` in a queue's history. It is emptied once the wait is over, so that history does not pile up. */
export interface WaitLink {
  /** The awaited operation, and the waits before this one in the same queue. */
  edges: { readonly target: Operation; readonly previous: WaitLink | undefined } | undefined;
  readonly wait: Operation;
}

export interface Dependency {
  readonly on: Operation;
  /** Which of its failures are passed on: none, one that the program had not received by the call, or any. */
  readonly inherits: "never" | "unreceived" | "always";
  /** The memory that `on` is to create. If that gets by without it, no failure is passed on. */
  readonly creates: Resource | undefined;
  /** Nothing more is needed for the order. */
  met: boolean;
}

/** Only keeps a place in the queue. */
export const NOTHING: Command<void> = new Command([]);

/** It is held until its turn, started, submitted, and settled once the device has finished with it. */
export class Operation {
  readonly queue: Executor;
  command: Command;
  /** The last `waitFor` of its queue, up to itself. */
  lastWait: WaitLink | undefined;
  /** When it joined its queue. */
  moment = 0;
  state: "held" | "started" | "submitted" | "settled" = "held";
  next: Operation | undefined;
  dependencies: Dependency[] | undefined;
  /** Another queue waits for it, so it should end a batch. */
  endsBatch = false;
  /** Some memory that it uses had no contents at its call. */
  awaitsContents = false;
  /** It is the `provider` of some memory. */
  provides = false;
  /** Some array that it uses had poison at its call. */
  metPoison = false;
  /** The program is waiting on its promise, or on one that stands for it. */
  watched = false;
  /** Set once a launch has handed the program's arrays to the device. */
  engaged: "copying" | "generated" | "foreign" | undefined;
  signal: AbortSignal | undefined;
  /** For `Math.random`, if the program gave one. */
  seed: number | undefined;
  failure: Failure | undefined;
  result: unknown;
  /** Undefined for core's own work, and once the promise has settled. */
  completion: Completion<unknown> | undefined;
  #temporaries: Resource[] | undefined;
  #released = false;
  #settled: Deferred | undefined;

  constructor(queue: Executor, command: Command) {
    this.queue = queue;
    this.command = command;
    this.lastWait = queue.lastWait;
  }

  /** The first error stands. */
  fail(error: unknown): void {
    this.failure ??= new Failure(error);
  }

  dependOn(other: Operation, inherits: Dependency["inherits"], creates?: Resource): void {
    if (other === this || (other.state === "settled" && (other.failure === undefined || inherits === "never"))) return;
    const last = this.dependencies?.at(-1);
    if (last?.on === other && last.inherits === inherits && last.creates === creates) return;
    const dependency = { on: other, inherits, creates, met: other.queue === this.queue };
    if (this.dependencies === undefined) this.dependencies = [dependency];
    else this.dependencies.push(dependency);
    if (!dependency.met) other.queue.expedite(other);
  }

  inherit(failure: Failure | undefined, { on, inherits, creates }: Dependency): void {
    if (failure === undefined || inherits === "never" || (creates !== undefined && creates.creator !== on)) return;
    if (failure.receivedAt > this.moment) this.failure ??= failure;
    else if (inherits === "always") this.fail(failure.error);
  }

  /** Keeps memory that its command made for this one turn. */
  keep(resource: Resource): void {
    resource.retain();
    this.#temporaries ??= [];
    this.#temporaries.push(resource);
  }

  get hasTemporaries(): boolean {
    return this.#temporaries !== undefined && this.#temporaries.length > 0;
  }

  /** Lets go of that memory. The device is done with it. */
  releaseTemporaries(): void {
    while (this.#temporaries?.length) this.#letGo(this.#temporaries.shift());
  }

  /** The device is done with it, and nothing ahead has stopped it. It may still fail here. */
  conclude(): void {
    try {
      this.command.verify?.(this);
    } catch (error) {
      this.fail(error);
    }
    this.#release();
  }

  /** Resolves on success and on failure alike, and does not count as receiving an error. */
  whenSettled(): Promise<void> {
    if (this.state === "settled") return RESOLVED;
    this.#settled ??= new Deferred();
    return this.#settled.promise;
  }

  settle(): void {
    this.state = "settled";
    if (this.failure !== undefined) this.command.undo?.(this.queue);
    this.#release();
    this.command = NOTHING;
    this.next = this.dependencies = this.signal = undefined;
    this.#settled?.resolve();
    this.notify();
  }

  /** Settles the promise. That of an aborted operation need not wait for its turn. */
  notify(): void {
    const { completion, failure } = this;
    if (completion === undefined) return;
    if (failure === undefined) Completion.succeed(completion, this.result);
    else Completion.fail(completion, failure);
    this.completion = this.result = undefined;
  }

  #release(): void {
    if (this.#released) return;
    this.#released = true;
    const { command } = this;
    if (this.provides) for (const { resource } of command.uses) resource?.provided(this);
    if (command.release()) for (const { resource } of command.uses) this.#letGo(resource);
    this.releaseTemporaries();
  }

  /** Memory that nothing else keeps is freed here, and an error in that is this operation's. */
  #letGo(resource: Resource | undefined): void {
    try {
      resource?.release();
    } catch (error) {
      if (!this.command.cleansUp) this.fail(error);
    }
  }
}

/** Runs an operation on one of core's own queues, as one step of another. */
export function* perform(operation: Operation): Steps<unknown> {
  operation.queue.enqueue(operation);
  if (operation.state !== "settled") yield operation.whenSettled();
  if (operation.failure !== undefined) throw operation.failure.error;
  return operation.result;
}
