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
  #front: Operation | undefined;
  /** The last operation that was stopped through an array alone. Its failure has had its waiter. */
  #bystander: Operation | undefined;
  #ripeUpTo = 0;
  #ripening = false;

  constructor(wake: () => void) {
    this.#wake = wake;
  }

  get active(): boolean {
    return this.#front !== undefined;
  }

  /** Gives the oldest operation the failure that stops it, if any. False while that cannot be told yet. */
  judge(operation: Operation): boolean {
    if (operation.command.unstoppable) return true;
    const front = this.#front;
    if (front !== undefined && !front.watched && operation.moment < front.failure!.receivedAt) {
      if (!this.#isRipe(operation)) return false;
      this.#stop(operation, front.failure!);
      return true;
    }
    this.#front = undefined;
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
    if (operation.failure !== undefined) this.#bystander = operation;
  }

  /** The oldest operation is about to settle with its failure. */
  failed(operation: Operation): void {
    if (operation === this.#bystander) this.#bystander = undefined;
    else if (!operation.watched && !(operation.command.unstoppable && this.active)) this.#front = operation;
    else if (!operation.command.unstoppable) this.#front = undefined;
  }

  #stop(operation: Operation, failure: Failure): void {
    if (operation.signal !== undefined && operation.completion === undefined && operation.failure !== failure) {
      // Its promise has rejected with the reason of an abort. One error stands for the whole chain.
      if (operation.watched) failure.receive();
      else operation.failure!.excuse();
    }
    if (this.#bystander === operation) this.#bystander = undefined;
    operation.failure = failure;
  }

  /**
   * `await` subscribes to a promise one microtask after the call. So a verdict waits for two: it must be the same on a
   * device that fails within the call as on one that fails later.
   */
  #isRipe(operation: Operation): boolean {
    if (operation.moment < this.#ripeUpTo) return true;
    if (!this.#ripening) {
      this.#ripening = true;
      const now = nextMoment();
      void RESOLVED.then().then(() => {
        this.#ripening = false;
        this.#ripeUpTo = now;
        this.#wake();
      });
    }
    return false;
  }
}
