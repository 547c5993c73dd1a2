import { OffloadError } from "../errors.ts";
import { nodeProcess } from "../platform.ts";
import { messageOf } from "../wording.ts";

let moment = 0;

/** Counts calls on all queues, so that any two of them, and the receipt of an error, have an order. */
export function nextMoment(): number {
  return ++moment;
}

/** One error, shared by all the operations that reject because of it, on any queue. */
export class Failure {
  readonly error: unknown;
  /** Operations that were called before this moment are behind the error. */
  receivedAt = Number.POSITIVE_INFINITY;
  #watched = false;
  #debt: Debt | undefined;

  constructor(error: unknown) {
    this.error = error;
  }

  /** A failure that the program asked for, and so need not hear of. */
  static expected(error: unknown): Failure {
    const failure = new Failure(error);
    failure.excuse();
    return failure;
  }

  get received(): boolean {
    return this.receivedAt !== Number.POSITIVE_INFINITY;
  }

  receive(): void {
    if (this.received) return;
    this.receivedAt = nextMoment();
    this.excuse();
  }

  /** The program need not hear of it. */
  excuse(): void {
    this.#watched = true;
    if (this.#debt !== undefined) forget(this.#debt);
    this.#debt = undefined;
  }

  /** From now on the program owes it a look: if that can no longer come, it is an unhandled rejection. */
  watch(): void {
    if (this.#watched || this.received) return;
    this.#watched = true;
    this.#debt = remember(this, this.error);
  }
}

/** An error that nothing has received. It does not hold its `Failure`, whose collection is one way to learn "never". */
interface Debt {
  readonly recall: () => unknown;
  readonly message: string;
  readonly reminder: ReturnType<typeof setTimeout>;
}

const REMINDER_MS = 5000;
const debts = new Set<Debt>();
const unreachable = new FinalizationRegistry<Debt>(raise);

function remember(failure: Failure, error: unknown): Debt {
  const message = messageOf(error);
  const debt: Debt = { recall: recallerOf(error), message, reminder: setTimeout(remind, REMINDER_MS, message) };
  debt.reminder.unref?.();
  if (debts.size === 0) nodeProcess?.on("beforeExit", raiseAll).on("exit", remindAll);
  debts.add(debt);
  unreachable.register(failure, debt, debt);
  return debt;
}

/** An error holds the objects on its stack, the queue among them. So it is kept weakly, and remade if it has gone. */
function recallerOf(error: unknown): () => unknown {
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

function forget(debt: Debt): void {
  clearTimeout(debt.reminder);
  unreachable.unregister(debt);
  debts.delete(debt);
  if (debts.size === 0) nodeProcess?.off("beforeExit", raiseAll).off("exit", remindAll);
}

function raise(debt: Debt): void {
  forget(debt);
  void Promise.reject(debt.recall());
}

function raiseAll(): void {
  for (const debt of debts) raise(debt);
}

function remind(message: string): void {
  console.warn(`offload-ts: a queue has stopped at an error that nothing has awaited: ${message}`);
}

/** After `process.exit()` it is too late for a rejection. */
function remindAll(): void {
  for (const debt of debts) remind(debt.message);
}
