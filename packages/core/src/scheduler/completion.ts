import type { Failure } from "./failure.ts";

/** What a promise is for: an operation, or a {@link Group} of them. */
interface Subject {
  watched: boolean;
}

/** Several operations behind one promise. Waiting on that counts as waiting on each. */
export class Group<T extends Subject> implements Subject {
  /** The one that it ends with, once that is known. */
  last: T | undefined;
  #watched = false;
  readonly #unwatched: T[] = [];

  get watched(): boolean {
    return this.#watched;
  }

  set watched(_: boolean) {
    this.#watched = true;
    for (const member of this.#unwatched.splice(0)) member.watched = true;
  }

  add(member: T): void {
    if (this.#watched) member.watched = true;
    else this.#unwatched.push(member);
  }
}

function ignore(): void {}

/** An operation's promise. It notices when the program waits on it and receives its error, as a plain one cannot. */
export class Completion<T> extends Promise<T> {
  readonly #resolve: (value: T) => void;
  readonly #reject: (error: unknown) => void;
  #failure: Failure | undefined;
  readonly #subject: Subject;

  constructor(subject: Subject) {
    let resolve!: (value: T) => void;
    let reject!: (error: unknown) => void;
    super((onValue, onError) => {
      resolve = onValue;
      reject = onError;
    });
    this.#resolve = resolve;
    this.#reject = reject;
    this.#subject = subject;
  }

  static subjectOf(completion: Completion<unknown>): Subject {
    return completion.#subject;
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
    this.#subject.watched = true;
    return super.then(onFulfilled, (error) => {
      this.#failure?.receive();
      if (typeof onRejected !== "function") throw error;
      return onRejected(error);
    });
  }
}
