import { OffloadError } from "../errors.ts";
import { messageOf } from "../messages.ts";
import { nodeProcess } from "../platform.ts";

let moment = 0;

/** A logical clock. It counts calls on all queues, so that any two of them, and the receipt of an error, have an order. */
export function nextMoment(): number {
  return ++moment;
}

/** One error, shared by all the operations that reject because of it, on any queue. */
export class Failure {
  readonly error: unknown;
  /** Operations that were called before this moment are behind the error. */
  receivedAt = Number.POSITIVE_INFINITY;
  #watched = false;
  #unhandled: UnhandledError | undefined;

  constructor(error: unknown) {
    this.error = error;
  }

  /** A failure that the program asked for, and so need not hear of. */
  static expected(error: unknown): Failure {
    const failure = new Failure(error);
    failure.markHandled();
    return failure;
  }

  get received(): boolean {
    return this.receivedAt !== Number.POSITIVE_INFINITY;
  }

  receive(): void {
    if (this.received) return;
    this.receivedAt = nextMoment();
    this.markHandled();
  }

  /** The program need not hear of it. */
  markHandled(): void {
    this.#watched = true;
    if (this.#unhandled !== undefined) untrack(this.#unhandled);
    this.#unhandled = undefined;
  }

  /** Starts rejection tracking: once the program can no longer receive the error, it is an unhandled rejection. */
  watch(): void {
    if (this.#watched || this.received) return;
    this.#watched = true;
    this.#unhandled = trackUnhandled(this, this.error);
  }
}

/** An error that nothing has received. It does not hold its `Failure`, whose collection shows that nothing will. */
interface UnhandledError {
  readonly error: () => unknown;
  readonly message: string;
  readonly warning: ReturnType<typeof setTimeout>;
}

const WARNING_MS = 5000;
const unhandled = new Set<UnhandledError>();
const unreachable = new FinalizationRegistry<UnhandledError>(raise);

function trackUnhandled(failure: Failure, error: unknown): UnhandledError {
  const message = messageOf(error);
  const entry: UnhandledError = { error: weakly(error), message, warning: setTimeout(warn, WARNING_MS, message) };
  entry.warning.unref?.();
  if (unhandled.size === 0) nodeProcess?.on("beforeExit", raiseAll).on("exit", warnAll);
  unhandled.add(entry);
  unreachable.register(failure, entry, entry);
  return entry;
}

/** An error holds the objects on its stack, the queue among them. So it is kept weakly, and remade if it has gone. */
function weakly(error: unknown): () => unknown {
  if (!(error instanceof Error)) return constant(error);
  const original = new WeakRef(error);
  const { message, stack } = error;
  const code = error instanceof OffloadError ? error.code : undefined;
  return () =>
    original.deref() ?? Object.assign(code ? new OffloadError(code, message) : new Error(message), { stack });
}

function constant(value: unknown): () => unknown {
  return () => value;
}

function untrack(entry: UnhandledError): void {
  clearTimeout(entry.warning);
  unreachable.unregister(entry);
  unhandled.delete(entry);
  if (unhandled.size === 0) nodeProcess?.off("beforeExit", raiseAll).off("exit", warnAll);
}

function raise(entry: UnhandledError): void {
  untrack(entry);
  void Promise.reject(entry.error());
}

function raiseAll(): void {
  for (const entry of unhandled) raise(entry);
}

function warn(message: string): void {
  console.warn(`offload-ts: a queue has stopped at an error that nothing has awaited: ${message}`);
}

/** After `process.exit()` it is too late for a rejection. */
function warnAll(): void {
  for (const entry of unhandled) warn(entry.message);
}
