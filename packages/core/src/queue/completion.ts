import type { Failure } from "./failure.ts";
import type { Operation } from "./operation.ts";

// One executor serves all promises, which saves a closure for each launch.
let lastResolve: (value: never) => void;
let lastReject: (error: unknown) => void;
function keepResolvers(resolve: (value: never) => void, reject: (error: unknown) => void): void {
  lastResolve = resolve;
  lastReject = reject;
}

function ignore(): void {}

/** An operation's promise. It notices when the program receives its error, which a plain promise cannot. */
export class Completion<T> extends Promise<T> {
  readonly #resolve = lastResolve as (value: T) => void;
  readonly #reject = lastReject;
  #failure: Failure | undefined;
  #operation: Operation | undefined;

  constructor(operation: Operation | undefined) {
    super(keepResolvers);
    keepResolvers(ignore, ignore);
    this.#operation = operation;
  }

  /** The operation that `waitFor` waits for. A `data` region has none until its callback ends. */
  static operationOf(completion: Completion<unknown>): Operation | undefined {
    return completion.#operation;
  }

  static follow(completion: Completion<unknown>, operation: Operation): void {
    completion.#operation = operation;
  }

  static succeed<T>(completion: Completion<T>, value: T): void {
    completion.#resolve(value);
  }

  /** Many promises reject for one failure, so it is the failure that keeps track of being handled. */
  static fail(completion: Completion<unknown>, failure: Failure): void {
    completion.#failure = failure;
    Promise.prototype.then.call(completion, undefined, ignore);
    completion.#reject(failure.error);
    failure.watch();
  }

  static override get [Symbol.species](): PromiseConstructor {
    return Promise;
  }

  // biome-ignore lint/suspicious/noThenProperty: it is a promise
  override then<Fulfilled = T, Rejected = never>(
    onFulfilled?: ((value: T) => Fulfilled | PromiseLike<Fulfilled>) | null,
    onRejected?: ((reason: unknown) => Rejected | PromiseLike<Rejected>) | null,
  ): Promise<Fulfilled | Rejected> {
    return super.then(onFulfilled, (error) => {
      this.#failure?.receive();
      if (typeof onRejected !== "function") throw error;
      return onRejected(error);
    });
  }
}
