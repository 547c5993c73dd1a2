import type { Awaitable } from "./abi/plugin.ts";

export function isPromise<T>(value: Awaitable<T>): value is Promise<T> {
  return typeof (value as PromiseLike<T> | undefined)?.then === "function";
}

/**
 * Work written as a generator that yields where an async function would await. Unlike one, it runs straight on past
 * values that are not promises, so work reaches the device during the call that asks for it.
 */
export type Steps<T = void> = Generator<unknown, T, unknown>;

/** `yield* resultOf(x)` is `await x`. */
export function* resultOf<T>(value: Awaitable<T>): Steps<T> {
  return (yield value) as T;
}

export function drive<T>(steps: Steps<T>): Awaitable<T> {
  let step = steps.next();
  while (!step.done && !isPromise(step.value)) step = steps.next(step.value);
  return step.done ? step.value : driveLater(steps, step);
}

async function driveLater<T>(steps: Steps<T>, from: IteratorResult<unknown, T>): Promise<T> {
  let step = from;
  while (!step.done) {
    let value = step.value;
    try {
      if (isPromise(value)) value = await value;
    } catch (error) {
      step = steps.throw(error);
      continue;
    }
    step = steps.next(value);
  }
  return step.value;
}

/** A promise with its resolver. */
export class Deferred {
  resolve!: () => void;
  readonly promise = new Promise<void>((resolve) => {
    this.resolve = resolve;
  });
}

/** Already resolved. Its `then` schedules a microtask for less than Node's `queueMicrotask` costs. */
export const RESOLVED: Promise<void> = Promise.resolve();
