import { RESOLVED } from "../awaitable.ts";
import { type Failure, nextMoment } from "./failure.ts";
import { poisonFor } from "./hazards.ts";
import type { Operation } from "./operation.ts";

/**
 * The failure rule of one queue. A failure stops the operations behind it, up to and including the first that the
 * program is waiting on. From there on it stops only those that use what a stopped one was to write.
 */
export class Propagation {
  readonly #wake: () => void;
  /** The last operation that failed, while its failure may still stop the next by position. */
  #source: Operation | undefined;
  /** The last operation that was stopped through an array alone. It stops nothing by position. */
  #stoppedByPoison: Operation | undefined;
  #watchKnownUpTo = 0;
  #awaitsMicrotasks = false;

  constructor(wake: () => void) {
    this.#wake = wake;
  }

  get active(): boolean {
    return this.#source !== undefined;
  }

  /** Gives the oldest operation the failure that stops it, if any. False while that cannot be told yet. */
  judge(operation: Operation): boolean {
    if (operation.command.unstoppable) return true;
    const source = this.#source;
    if (source !== undefined && !source.watched && operation.moment < source.failure!.receivedAt) {
      if (!this.#isWatchKnown(operation)) return false;
      this.#stop(operation, source.failure!);
      return true;
    }
    this.#source = undefined;
    this.inherit(operation);
    return true;
  }

  /** The part of the rule that does not go by position. */
  inherit(operation: Operation): void {
    if (operation.dependencies !== undefined) {
      for (const dependency of operation.dependencies) {
        if (dependency.on.state === "settled") operation.inherit(dependency.on.failure, dependency);
      }
    }
    if (operation.failure !== undefined || operation.command.unstoppable) return;
    operation.failure = poisonFor(operation);
    if (operation.failure !== undefined) this.#stoppedByPoison = operation;
  }

  /** The oldest operation is about to settle with its failure. */
  failed(operation: Operation): void {
    if (operation === this.#stoppedByPoison) this.#stoppedByPoison = undefined;
    else if (!operation.watched && !(operation.command.unstoppable && this.active)) this.#source = operation;
    else if (!operation.command.unstoppable) this.#source = undefined;
  }

  #stop(operation: Operation, failure: Failure): void {
    if (operation.signal !== undefined && operation.completion === undefined && operation.failure !== failure) {
      // Its promise has rejected with the reason of an abort. One error stands for the whole chain.
      if (operation.watched) failure.receive();
      else operation.failure!.markHandled();
    }
    if (this.#stoppedByPoison === operation) this.#stoppedByPoison = undefined;
    operation.failure = failure;
  }

  /**
   * Whether `watched` is final. `await` subscribes to a promise one microtask after the call, so this waits for two: the
   * outcome must be the same on a device that fails within the call as on one that fails later.
   */
  #isWatchKnown(operation: Operation): boolean {
    if (operation.moment < this.#watchKnownUpTo) return true;
    if (!this.#awaitsMicrotasks) {
      this.#awaitsMicrotasks = true;
      const now = nextMoment();
      void RESOLVED.then().then(() => {
        this.#awaitsMicrotasks = false;
        this.#watchKnownUpTo = now;
        this.#wake();
      });
    }
    return false;
  }
}
