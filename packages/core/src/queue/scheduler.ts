import type { Awaitable } from "../abi/plugin.ts";
import { isPromise, RESOLVED, Signal } from "../awaitable.ts";
import type { DeviceState } from "../device/state.ts";
import { RecentPlans } from "../launch/recent-plans.ts";
import { type Failure, nextMoment } from "./failure.ts";
import type { Dependency, Operation } from "./operation.ts";
import type { WaitLink } from "./ordering.ts";
import type { Region } from "./region.ts";
import { Timeline, type TimelineOwner } from "./timeline.ts";

/** How many operations of one queue are in flight at most. The rest are held. */
export const MAX_IN_FLIGHT = 256;

/** Stops an operation that finds a failure before it. The program never sees this: it gets that failure. */
const ABANDONED = Symbol("abandoned");

/** Starts one queue's operations in order, settles them in order, and applies the failure rules. */
export class Scheduler implements TimelineOwner {
  readonly device: DeviceState;
  /** Its row in a trace. */
  readonly number: number;
  /** Undefined where the plugin has no streams: work is then complete once it is submitted. */
  readonly timeline: Timeline | undefined;
  lastWait: WaitLink | undefined;
  /** The last operation whose end the program can have seen. */
  observedUpTo = 0;
  /** The last operation that was called. */
  last: Operation | undefined;
  /** The `data` regions whose callbacks have not begun. */
  readonly waitingRegions = new Set<Region>();

  /** Core's own queues pass each error to the operation that asked for the work, and go on. */
  readonly #internal: boolean;
  /** The unsettled operations are a list from `#oldest` to `last`; those from `#unstarted` on are held. */
  #oldest: Operation | undefined;
  #unstarted: Operation | undefined;
  #running: Operation | undefined;
  #size = 0;
  #inFlight = 0;
  #settledUpTo = 0;
  #lastRisk = 0;
  /** An operation has failed: start nothing until the stream is empty and those behind it are rejected. */
  #halted = false;
  #failure: Failure | undefined;
  #blockedOn: Operation | undefined;
  #advancing = false;
  #turnEndIsDue = false;
  #listedAsBusy = false;
  /** Plans hold the program's arrays, so a queue that has nothing to do keeps them only weakly. */
  #plans: RecentPlans | undefined;
  #idlePlans: WeakRef<RecentPlans> | undefined;
  #room: Signal | undefined;
  #drained: Signal | undefined;

  constructor(device: DeviceState, number: number, internal: boolean) {
    this.device = device;
    this.number = number;
    this.#internal = internal;
    this.timeline = device.driver.hasStreams ? new Timeline(device.driver, this) : undefined;
  }

  get idle(): boolean {
    return this.#size === 0;
  }

  get ready(): Promise<void> {
    if (this.#size < MAX_IN_FLIGHT) return RESOLVED;
    this.#room ??= new Signal();
    return this.#room.fired;
  }

  get recentPlans(): RecentPlans {
    this.#plans ??= this.#idlePlans?.deref();
    if (this.#plans === undefined) {
      this.#plans = new RecentPlans(this.device);
      this.#idlePlans = new WeakRef(this.#plans);
    }
    return this.#plans;
  }

  /** New work will be rejected, because the program has not received an error yet. */
  get stopped(): boolean {
    return this.#failure !== undefined && !this.#failure.received;
  }

  /** A launch that can fault is in flight. Only compiled kernels know to do nothing behind one that did. */
  get atRisk(): boolean {
    return this.#lastRisk > this.#settledUpTo;
  }

  noteRisk(operation: Operation): void {
    this.#lastRisk = operation.moment;
  }

  enqueue(operation: Operation): void {
    operation.moment = nextMoment();
    if (this.stopped) operation.failure = this.#failure;
    else this.#failure = undefined;
    if (this.#oldest === undefined) this.#oldest = operation;
    else this.last!.next = operation;
    this.last = operation;
    this.#unstarted ??= operation;
    this.#size++;
    this.wake();
    if (this.#size > 0 && !this.#listedAsBusy) {
      this.#listedAsBusy = true;
      this.device.session.busy.add(this);
    }
  }

  /**
   * For the running operation: waits until all that was submitted is complete, its own work included, and throws if
   * any of it failed.
   */
  drain(): Awaitable<void> {
    const { timeline } = this;
    timeline?.flush();
    if (timeline === undefined || timeline.empty) return this.#checkRunning();
    this.#drained = new Signal();
    return this.#drained.fired.then(() => this.#checkRunning());
  }

  /** Another queue waits for this operation: do not let it share an event with later work. */
  expedite(operation: Operation): void {
    operation.awaited = true;
    if (operation.state === "submitted") this.timeline?.batchOf(operation.moment);
  }

  /** Fails the operations that are not in flight yet. */
  rejectHeld(failure: Failure): void {
    if (this.#internal) return;
    let operation = this.#oldest;
    for (let count = 0; count < MAX_IN_FLIGHT; count++) operation = operation?.next;
    for (; operation !== undefined; operation = operation.next) operation.failure = failure;
  }

  wake(): void {
    if (this.#drained !== undefined && this.timeline!.empty) {
      this.#drained.fire();
      this.#drained = undefined;
    }
    if (this.#advancing) return;
    this.#advancing = true;
    while (this.#running === undefined && this.#step());
    this.#advancing = false;
    if (this.#size === 0) this.#rest();
    else if (this.timeline?.unattended) this.#scheduleTurnEnd();
  }

  completed(upTo: number): void {
    for (let operation = this.#oldest; operation !== undefined && operation.moment <= upTo; operation = this.#oldest) {
      if (operation.failure === undefined) operation.conclude();
      if (operation.failure !== undefined) {
        this.#halted = true;
        return;
      }
      this.#settleOldest();
    }
  }

  broke(after: number, error: unknown): void {
    let operation = this.#oldest;
    while (operation?.next !== undefined && operation.moment <= after) operation = operation.next;
    operation?.fail(error);
    this.#halted = true;
    this.#scheduleTurnEnd();
  }

  /** Does the next thing that needs no waiting. False when there is none. */
  #step(): boolean {
    if (this.#halted) return this.#rejectBehindFailure();
    const operation = this.#unstarted;
    if (operation === undefined) return false;
    if (this.#inFlight >= MAX_IN_FLIGHT) {
      this.timeline!.poll();
      return this.#halted || this.#inFlight < MAX_IN_FLIGHT;
    }
    if (operation.dependencies !== undefined && !this.#meetDependencies(operation)) return false;
    this.#start(operation);
    return true;
  }

  #start(operation: Operation): void {
    this.#unstarted = operation.next;
    this.#running = operation;
    this.#inFlight++;
    operation.state = "started";
    if (this.device.driver.lost !== undefined) operation.fail(this.device.driver.lost);
    try {
      const pending = operation.failure === undefined ? operation.start() : undefined;
      if (isPromise(pending)) {
        void this.#submitLater(operation, pending);
        return;
      }
    } catch (error) {
      operation.fail(error);
    }
    this.#submitted(operation);
  }

  async #submitLater(operation: Operation, pending: Promise<void>): Promise<void> {
    try {
      await pending;
    } catch (error) {
      operation.fail(error);
    }
    this.#submitted(operation);
    this.wake();
  }

  #submitted(operation: Operation): void {
    this.#running = undefined;
    operation.state = "submitted";
    if (operation.failure !== undefined) this.#halted = true;
    if (this.timeline === undefined) this.completed(operation.moment);
    else this.timeline.submitted(operation.moment, operation.awaited);
  }

  #checkRunning(): void {
    if (this.#halted || this.#running!.failure !== undefined) throw ABANDONED;
  }

  /** False while the operation has to wait on the host. */
  #meetDependencies(operation: Operation): boolean {
    const dependencies = operation.dependencies!;
    while (dependencies.length > 0 && operation.failure === undefined) {
      const dependency = dependencies.at(-1)!;
      const { on } = dependency;
      on.demand();
      if (on.state === "settled") operation.inherit(on.failure, dependency.essential);
      else if (on.scheduler !== this && !this.#waitOnDevice(operation, dependency)) {
        if (this.#blockedOn !== on) void on.whenSettled().then(() => this.wake());
        this.#blockedOn = on;
        return false;
      }
      dependencies.pop();
    }
    this.#blockedOn = undefined;
    return true;
  }

  /** Lets the stream do the waiting, where the other work is on its way and cannot fault. */
  #waitOnDevice(operation: Operation, { on, essential }: Dependency): boolean {
    const other = on.scheduler;
    if (other.device !== this.device || on.state !== "submitted" || other.atRisk) return false;
    const batch = other.timeline?.batchOf(on.moment);
    if (batch === undefined || other.#halted) return false;
    try {
      this.timeline!.follow(batch, () => {
        // If it has not settled with its batch, its queue is stuck at a failure that it is about to share.
        operation.inherit((on.state === "settled" ? on : other.#oldest!).failure, essential);
      });
    } catch (error) {
      operation.fail(error);
    }
    return true;
  }

  /** Once the stream is empty, rejects the failed operation and all that the program put behind it unknowingly. */
  #rejectBehindFailure(): boolean {
    const { timeline } = this;
    timeline?.flush();
    if (timeline?.empty === false) return false;
    timeline?.recover();
    this.#halted = false;
    // Operations before the failed one are still here only if the device was lost before their event was recorded.
    this.#oldest!.fail(this.device.driver.lost);
    const failure = this.#oldest!.failure!;
    if (this.#internal) failure.receivedAt = 0;
    this.#failure = failure;
    for (let operation = this.#oldest; operation !== undefined; operation = this.#oldest) {
      if (operation.state === "held") {
        if (operation.moment > failure.receivedAt) break;
        this.#unstarted = operation.next;
      }
      operation.failure = failure;
      this.#settleOldest();
    }
    return true;
  }

  #settleOldest(): void {
    const operation = this.#oldest!;
    this.#oldest = operation.next;
    this.#size--;
    if (operation.state !== "held") this.#inFlight--;
    this.#settledUpTo = operation.moment;
    // Scheduled first, so that it runs before any code that awaits the operation.
    this.#scheduleTurnEnd();
    operation.settle();
    if (this.#room !== undefined && this.#size < MAX_IN_FLIGHT) {
      this.#room.fire();
      this.#room = undefined;
    }
  }

  #rest(): void {
    this.timeline?.giveBackStream();
    if (this.#listedAsBusy) this.device.session.busy.delete(this);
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
    if (this.#size === 0) this.#plans = undefined;
    if (this.#size === 0 || this.timeline === undefined) return;
    this.timeline.mark();
    this.timeline.poll();
    this.wake();
  };
}
