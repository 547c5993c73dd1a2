/** The commands that run the program's own code. */
import { isPromise, RESOLVED, type Steps } from "../awaitable.ts";
import { badArgument } from "../checks.ts";
import { OffloadError } from "../errors.ts";
import { Command, type Use } from "../scheduler/operation.ts";

/** Runs `work` once all that is ahead of it has succeeded, and waits for its promise. */
export function hostCommand<T>(work: () => T | Promise<T>, uses: readonly Use[] = []): Command<T> {
  return new Command(uses, function* ({ queue }): Steps<T> {
    // Never within the call itself, however fast the device is.
    yield RESOLVED;
    yield queue.drain();
    return (yield work()) as T;
  });
}

export function planCallback<T>(fn: () => T): Command<T> {
  if (typeof fn !== "function") throw badArgument("The argument of callback", "a function", fn);
  return hostCommand(() => {
    const value = fn();
    if (!isPromise(value)) return value;
    throw new OffloadError(
      "ARGUMENT",
      "The function given to callback returned a promise, but a queue does not wait for one. Make it synchronous, " +
        "or await finish() and do the work afterwards.",
    );
  });
}
