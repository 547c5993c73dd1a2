import type { Awaitable } from "../abi/plugin.ts";
import { Deferred, isPromise } from "../awaitable.ts";
import type { Driver } from "./driver.ts";

/** The work on a stream between two events. */
export interface Batch {
  readonly event: unknown;
  /** The moment of the last operation that is complete once the event is. */
  upTo: number;
  /** The event goes back to the plugin when nothing needs it. */
  users: number;
  done: boolean;
  followed: Deferred | undefined;
  /** Run in order once the event is complete, before the batch's operations settle. */
  readonly checks: (() => Awaitable<void>)[];
}

export interface TimelineOwner {
  /** The stream has finished the operations up to this moment. */
  completed(upTo: number): void;
  /** The stream failed at some operation after this moment. */
  broke(after: number, error: unknown): void;
  /** Something changed outside any call from the owner. */
  wake(): void;
}

/** The most operations that share an event. */
export const BATCH_SIZE = 64;

/** One queue's use of a native stream: it records an event for each batch of operations, and waits for them in order. */
export class Timeline {
  /** A fault was reported, or may have been missed, so the stream needs `recover`. */
  faulted = false;
  readonly #driver: Driver;
  readonly #owner: TimelineOwner;
  readonly #batches: Batch[] = [];
  #stream: { readonly handle: unknown } | undefined;
  /** The running operation has used the stream, and may be in the middle of a call. */
  #touched = false;
  /** Submitted work that no event covers. */
  #unrecorded = 0;
  #checks: Batch["checks"] = [];
  /** Each is in use by the first operation after that moment. */
  #kept: { readonly memory: Uint8Array; readonly after: number }[] = [];
  #submittedUpTo = 0;
  #completedUpTo = 0;
  #waiting = false;

  constructor(driver: Driver, owner: TimelineOwner) {
    this.#driver = driver;
    this.#owner = owner;
  }

  get empty(): boolean {
    return this.#unrecorded === 0 && this.#batches.length === 0;
  }

  /** How much host memory the copies in flight cover. */
  get keptBytes(): number {
    return this.#kept.reduce((sum, { memory }) => sum + memory.length, 0);
  }

  /** There is work that needs an event, or an event that nobody waits for. */
  get unattended(): boolean {
    return this.#unrecorded > 0 || (this.#batches.length > 0 && !this.#waiting);
  }

  /** The stream, for work that is about to be submitted. */
  use(): unknown {
    this.#stream ??= this.#driver.takeStream();
    this.#touched = true;
    return this.#stream.handle;
  }

  /** Keeps host memory from the collector while the stream may use it. */
  keep(memory: Uint8Array): void {
    this.#kept.push({ memory, after: this.#submittedUpTo });
  }

  /** The running operation has submitted everything. */
  submitted(moment: number, endsBatch: boolean): void {
    this.#commit();
    this.#submittedUpTo = moment;
    if (this.#unrecorded > 0) {
      if (endsBatch || this.#unrecorded >= BATCH_SIZE) this.mark();
    } else if (this.#batches.length > 0) this.#batches.at(-1)!.upTo = moment;
    else this.#complete(moment);
  }

  /** Ends the current batch, if it has any work. */
  mark(): void {
    if (this.#unrecorded === 0) return;
    try {
      this.#record(false);
    } catch (error) {
      this.#owner.broke(this.#batches.at(-1)?.upTo ?? this.#completedUpTo, error);
      this.#markAfterError();
    }
  }

  /** Starts waiting for everything that has been submitted. */
  flush(): void {
    this.#commit();
    this.mark();
    this.poll();
  }

  /** Records a timed event here. The caller must {@link release} it. */
  stamp(): Batch {
    this.use();
    this.#commit();
    const batch = this.#record(this.#driver.hasTimestamps);
    batch.users++;
    return batch;
  }

  /** The batch that ends with or after this submitted operation. */
  batchOf(moment: number): Batch | undefined {
    if ((this.#batches.at(-1)?.upTo ?? 0) < moment) this.mark();
    return this.#batches.find((batch) => batch.upTo >= moment);
  }

  /** Makes the stream wait for another's batch, and calls `then` when both have got past it. */
  follow(other: Batch, then: () => void): void {
    this.#driver.call("streamWait", this.use(), other.event);
    other.users++;
    const finish = (): void => {
      this.release(other);
      then();
    };
    this.#checks.push(() => {
      if (other.done) return finish();
      other.followed ??= new Deferred();
      return other.followed.promise.then(finish);
    });
  }

  release(batch: Batch): void {
    if (--batch.users === 0) this.#driver.releaseEvent(batch.event);
  }

  /** Takes every batch that is complete now, and starts waiting for the next. */
  poll(): void {
    while (!this.#waiting && this.#batches.length > 0) {
      const batch = this.#batches[0]!;
      this.#waiting = true;
      const pending = this.#wait(batch);
      if (isPromise(pending) || batch.checks.length > 0) void this.#finishLater(batch, pending);
      else this.#finish(batch);
    }
  }

  /** Makes the empty stream fit for use after a fault. The operations that it skipped may come again. */
  recover(): void {
    if (this.#stream !== undefined) this.#driver.recover(this.#stream.handle);
    this.faulted = false;
    this.#submittedUpTo = this.#completedUpTo = 0;
  }

  /** An idle queue owns nothing, so the program never has to close one. */
  giveBackStream(): void {
    if (this.#stream !== undefined) this.#driver.giveBackStream(this.#stream);
    this.#stream = undefined;
  }

  /** The running operation is between two calls, so the next event covers all that it has submitted. */
  #commit(): void {
    if (this.#touched) this.#unrecorded++;
    this.#touched = false;
  }

  #record(timed: boolean): Batch {
    const event = this.#driver.call("record", this.#stream!.handle, timed);
    const batch = {
      event,
      upTo: this.#submittedUpTo,
      users: 1,
      done: false,
      followed: undefined,
      checks: this.#checks,
    };
    this.#batches.push(batch);
    this.#checks = [];
    this.#unrecorded = 0;
    return batch;
  }

  /** Without an event nobody can tell when the stream is done with its memory, so the device cannot go on. */
  #markAfterError(): void {
    try {
      this.#record(false);
    } catch (error) {
      this.#driver.lose(error);
      this.#unrecorded = 0;
      for (const check of this.#checks.splice(0)) void check();
    }
  }

  #wait(batch: Batch): Awaitable<void> {
    try {
      return this.#driver.wait(batch.event);
    } catch (error) {
      this.#break(error);
    }
  }

  async #finishLater(batch: Batch, pending: Awaitable<void>): Promise<void> {
    try {
      await pending;
    } catch (error) {
      this.#break(error);
    }
    for (const check of batch.checks) await check();
    this.#finish(batch);
    this.poll();
    this.#owner.wake();
  }

  #break(error: unknown): void {
    this.faulted = true;
    this.#owner.broke(this.#completedUpTo, error);
  }

  #finish(batch: Batch): void {
    this.#batches.shift();
    this.#waiting = false;
    batch.done = true;
    batch.followed?.resolve();
    this.release(batch);
    this.#complete(batch.upTo);
  }

  #complete(upTo: number): void {
    this.#completedUpTo = upTo;
    if (this.#kept.length > 0) this.#kept = this.#kept.filter(({ after }) => after >= upTo);
    this.#owner.completed(upTo);
  }
}
