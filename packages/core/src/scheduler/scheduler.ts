import type { Awaitable } from "../abi/plugin.ts";
import { Deferred, drive, isPromise, RESOLVED } from "../awaitable.ts";
import type { Driver } from "../driver/driver.ts";
import { Timeline, type TimelineOwner } from "../driver/timeline.ts";
import { subscribe, unsubscribe } from "./abort.ts";
import { type Failure, nextMoment } from "./failure.ts";
import { awaitDecision, conflictOf, poison, requireContents, track } from "./hazards.ts";
import { type Dependency, type Executor, NOTHING, type Operation, type WaitLink } from "./operation.ts";
import { Propagation } from "./propagation.ts";

/** How many operations of one queue are in flight at most. The rest are held. */
export const MAX_IN_FLIGHT = 256;

/** Unwinds a command that must not go on. The program never sees this: it gets a failure, or the command starts over. */
const ABANDONED = Symbol("abandoned");

/** Starts one queue's operations in order, and settles them in order. */
export class Scheduler implements Executor, TimelineOwner {
  readonly driver: Driver;
  readonly number: number;
  readonly timeline: Timeline | undefined;
  lastWait: WaitLink | undefined;
  observedUpTo = 0;
  /** The unsettled operations are a list from `oldest` to `last`; those from `#unstarted` on are held. */
  oldest: Operation | undefined;
  last: Operation | undefined;
  /** What the layers above keep only while the queue has work, because it holds the program's arrays. */
  whileBusy: object | undefined;

  /** The runtime's queues that have unsettled work. */
  readonly #busy: Set<Scheduler>;
  /** Undefined for core's own queues, which pass each error to whoever asked for the work, and go on. */
  readonly #propagation: Propagation | undefined;
  #unstarted: Operation | undefined;
  #running: Operation | undefined;
  #size = 0;
  #inFlight = 0;
  #settledUpTo = 0;
  #lastRisk = 0;
  /** The launch that faulted. The device skips what was submitted behind it. */
  #faulted: Operation | undefined;
  /** An operation has failed, so the queue empties its stream and takes one operation at a time. */
  #recovering = false;
  #blockedOn: Operation | undefined;
  #advancing = false;
  #turnEndIsDue = false;
  #listedAsBusy = false;
  #backpressure: Deferred | undefined;
  /** The running operation waits in `drain`. */
  #parked: Deferred | undefined;

  constructor(driver: Driver, busy: Set<Scheduler>, number: number, internal: boolean) {
    this.driver = driver;
    this.number = number;
    this.timeline = driver.hasStreams ? new Timeline(driver, this) : undefined;
    this.#busy = busy;
    this.#propagation = internal ? undefined : new Propagation(() => this.wake());
  }

  get ready(): Promise<void> {
    if (this.#size < MAX_IN_FLIGHT) return RESOLVED;
    this.#backpressure ??= new Deferred();
    return this.#backpressure.promise;
  }

  get atRisk(): boolean {
    return this.#lastRisk > this.#settledUpTo;
  }

  noteRisk(operation: Operation): void {
    this.#lastRisk = operation.moment;
  }

  noteFault(operation: Operation): void {
    if (this.timeline === undefined) return;
    this.timeline.faulted = true;
    this.#faulted ??= operation;
  }

  enqueue(operation: Operation): Operation {
    const conflict =
      this.#propagation && operation.command.writesBack ? conflictOf(operation.command, this) : undefined;
    if (conflict !== undefined) {
      operation.command = NOTHING;
      operation.fail(conflict);
    }
    const { command, signal } = operation;
    command.retain();
    command.commit?.(this);
    operation.moment = nextMoment();
    if (this.#propagation !== undefined) track(operation);
    if (command.provisional !== undefined) awaitDecision(operation);
    if (signal !== undefined) subscribe(operation, signal);
    if (this.oldest === undefined) this.oldest = operation;
    else this.last!.next = operation;
    this.last = operation;
    this.#unstarted ??= operation;
    this.#size++;
    this.wake();
    if (this.#size > 0 && !this.#listedAsBusy) {
      this.#listedAsBusy = true;
      this.#busy.add(this);
    }
    return operation;
  }

  /** Makes an operation wait for another, and all that this queue is given later with it. */
  wait(operation: Operation, target: Operation, inherits: Dependency["inherits"]): void {
    operation.dependOn(target, inherits);
    const link: WaitLink = { wait: operation, edges: { target, previous: this.lastWait } };
    operation.lastWait = this.lastWait = link;
    void operation.whenSettled().then(() => {
      link.edges = undefined;
    });
  }

  drain(): Awaitable<void> {
    const { timeline } = this;
    timeline?.flush();
    if (!this.#recovering && timeline?.empty !== false) return this.#checkRunning();
    this.#parked = new Deferred();
    const resumed = this.#parked.promise.then(() => this.#checkRunning());
    this.wake();
    return resumed;
  }

  expedite(operation: Operation): void {
    operation.endsBatch = true;
    if (operation.state === "submitted") this.timeline?.batchOf(operation.moment);
  }

  *unsettled(): Generator<Operation> {
    for (let operation = this.oldest; operation !== undefined; operation = operation.next) yield operation;
  }

  /** Fails the operations that are not in flight yet. */
  rejectHeld(failure: Failure): void {
    let count = 0;
    for (const operation of this.#propagation ? this.unsettled() : []) {
      if (++count > MAX_IN_FLIGHT) operation.failure = failure;
    }
  }

  wake(): void {
    if (this.#advancing) return;
    this.#advancing = true;
    while (this.#recovering ? this.#recover() : this.#advance());
    this.#advancing = false;
    if (this.#size === 0) this.#rest();
    else if (this.timeline?.unattended) this.#scheduleTurnEnd();
  }

  completed(upTo: number): void {
    for (let operation = this.oldest; operation?.state === "submitted"; operation = this.oldest) {
      if (operation.moment > upTo) return;
      if (operation.failure === undefined) operation.conclude();
      if (operation.failure !== undefined) {
        this.#recovering = true;
        return;
      }
      this.#retire();
    }
  }

  /** Nobody can tell which of the work in flight was done, so none of it may pass for done, or start over. */
  broke(after: number, error: unknown): void {
    for (const operation of this.unsettled()) {
      if (operation.state === "held") break;
      if (operation.moment > after) operation.fail(error);
    }
    this.#recovering = true;
    this.#scheduleTurnEnd();
  }

  /** Does the next thing that needs no waiting. False when there is none. */
  #advance(): boolean {
    if (this.#running !== undefined) {
      if (this.timeline?.empty !== false) this.#resume();
      return false;
    }
    if (this.#unstarted === undefined) return false;
    if (this.#inFlight < MAX_IN_FLIGHT) return this.#start(this.#unstarted);
    this.timeline!.poll();
    return this.#recovering || this.#inFlight < MAX_IN_FLIGHT;
  }

  /** As `#advance`, after a failure: once the stream is empty, it applies the failure rule to the oldest operation. */
  #recover(): boolean {
    const { timeline } = this;
    if (this.#running !== undefined && this.#parked === undefined) return false;
    timeline?.flush();
    if (timeline?.empty === false) return false;
    if (timeline?.faulted) {
      if (this.#running !== undefined) return this.#resume();
      timeline.recover();
      this.#rewind();
    }
    const operation = this.oldest;
    if (operation === undefined || operation.command.provisional !== undefined) return false;
    if (this.#propagation?.judge(operation) === false) return false;
    if (operation.state === "started") return this.#resume();
    if (operation.state === "held" && operation.failure === undefined) {
      this.#recovering = this.#propagation?.active === true;
      return this.#start(operation);
    }
    if (operation.failure === undefined) operation.conclude();
    this.#retire();
    return true;
  }

  /** Replay: what the device skipped behind a fault is held again, for it may be another caller's. */
  #rewind(): void {
    const first = this.#faulted?.next;
    this.#faulted = undefined;
    this.#lastRisk = 0;
    if (first === undefined) return;
    for (let skipped: Operation | undefined = first; skipped && skipped.state !== "held"; skipped = skipped.next) {
      skipped.state = "held";
      this.#inFlight--;
    }
    this.#unstarted = first;
  }

  #resume(): false {
    this.#parked?.resolve();
    this.#parked = undefined;
    return false;
  }

  #checkRunning(): void {
    if (this.#running!.failure !== undefined || this.timeline?.faulted) throw ABANDONED;
  }

  /** False while the operation has to wait on the host. */
  #start(operation: Operation): boolean {
    if (operation.command.provisional !== undefined) return false;
    if (this.driver.refusal !== undefined) operation.fail(this.driver.refusal);
    if (!this.#meetDependencies(operation)) return false;
    if (operation.awaitsContents && operation.failure === undefined) {
      const overwrite = requireContents(operation);
      if (overwrite !== undefined) return this.#blockOn(overwrite);
      if (!this.#meetDependencies(operation)) return false;
    }
    this.#blockedOn = undefined;
    this.#unstarted = operation.next;
    this.#running = operation;
    this.#inFlight++;
    operation.state = "started";
    try {
      const steps = operation.failure === undefined ? operation.command.execute?.(operation) : undefined;
      const outcome = steps && drive(steps);
      if (isPromise(outcome)) {
        void this.#submitLater(operation, outcome);
        return true;
      }
      if (outcome !== undefined) operation.result = outcome;
    } catch (error) {
      if (error !== ABANDONED) operation.fail(error);
    }
    this.#submitted(operation);
    return true;
  }

  async #submitLater(operation: Operation, pending: Promise<unknown>): Promise<void> {
    try {
      const outcome = await pending;
      if (outcome !== undefined) operation.result = outcome;
    } catch (error) {
      if (error !== ABANDONED) operation.fail(error);
    }
    this.#submitted(operation);
    this.wake();
  }

  #submitted(operation: Operation): void {
    this.#running = undefined;
    operation.state = "submitted";
    if (operation.failure !== undefined || this.timeline?.faulted) this.#recovering = true;
    if (this.timeline === undefined) this.completed(operation.moment);
    else this.timeline.submitted(operation.moment, operation.endsBatch);
  }

  #meetDependencies(operation: Operation): boolean {
    this.#propagation?.inherit(operation);
    if (operation.dependencies === undefined) return true;
    for (const dependency of operation.dependencies) {
      if (operation.failure !== undefined) break;
      if (dependency.met || dependency.on.state === "settled") continue;
      if (!this.#waitOnDevice(operation, dependency)) return this.#blockOn(dependency.on);
      dependency.met = true;
    }
    return true;
  }

  #blockOn(other: Operation): false {
    if (this.#blockedOn !== other) void other.whenSettled().then(() => this.wake());
    this.#blockedOn = other;
    return false;
  }

  /** Lets the stream do the waiting, where the other work is on its way and cannot fault. */
  #waitOnDevice(operation: Operation, dependency: Dependency): boolean {
    const { on } = dependency;
    const other = on.queue as Scheduler;
    if (other.driver !== this.driver || on.state !== "submitted" || other.atRisk) return false;
    const batch = other.timeline?.batchOf(on.moment);
    if (batch === undefined || other.#recovering) return false;
    try {
      this.timeline!.follow(batch, () => {
        // If it has not settled with its batch, its queue is stuck at a failure that it may be about to share.
        operation.inherit(on.failure ?? (on.state === "settled" ? undefined : other.oldest!.failure), dependency);
      });
    } catch (error) {
      operation.fail(error);
    }
    return true;
  }

  #retire(): void {
    const operation = this.oldest!;
    if (operation.failure !== undefined && this.#propagation !== undefined) {
      this.#propagation.failed(operation);
      poison(operation, this.#isStale);
    }
    this.oldest = operation.next;
    this.#size--;
    if (operation.state === "held") this.#unstarted = operation.next;
    else this.#inFlight--;
    this.#settledUpTo = operation.moment;
    if (operation.signal !== undefined) unsubscribe(operation);
    // Scheduled first, so that it runs before any code that awaits the operation.
    this.#scheduleTurnEnd();
    operation.settle();
    if (this.#backpressure !== undefined && this.#size < MAX_IN_FLIGHT) {
      this.#backpressure.resolve();
      this.#backpressure = undefined;
    }
  }

  /** All that was called before the program received this operation's failure has settled. */
  readonly #isStale = ({ failure }: Operation): boolean =>
    [this, ...this.#busy].every(({ oldest }) => oldest === undefined || oldest.moment > failure!.receivedAt);

  #rest(): void {
    this.timeline?.giveBackStream();
    if (this.#listedAsBusy) this.#busy.delete(this);
    this.#listedAsBusy = false;
  }

  #scheduleTurnEnd(): void {
    if (this.#turnEndIsDue) return;
    this.#turnEndIsDue = true;
    void RESOLVED.then(this.#endTurn);
  }

  /** The program has stopped calling for now, so what it submitted makes one batch. */
  readonly #endTurn = (): void => {
    this.#turnEndIsDue = false;
    this.observedUpTo = this.#settledUpTo;
    if (this.#size === 0) this.whileBusy = undefined;
    if (this.#size === 0 || this.timeline === undefined) return;
    this.timeline.mark();
    this.timeline.poll();
    this.wake();
  };
}
