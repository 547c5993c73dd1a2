import { OffloadError } from "@offload-ts/core/plugin";

export type AnyFunction = (...args: never[]) => unknown;

/** The outer functions and constants that a function names: `() => [f, G]`, or `{ f, G }` for unminified code. */
export type Uses = (() => readonly unknown[]) | Readonly<Record<string, unknown>>;

/** Shared by all copies of this package, so that a library's helpers work in an application with another copy. */
const REGISTRY: unique symbol = Symbol.for("offload-ts.helpers");
const holder = globalThis as { [REGISTRY]?: WeakMap<AnyFunction, Uses> };
holder[REGISTRY] ??= new WeakMap();
const registry = holder[REGISTRY];

export function checkUses(uses: unknown, owner: string): asserts uses is Uses {
  if (typeof uses === "function" || (typeof uses === "object" && uses !== null && !Array.isArray(uses))) return;
  throw new OffloadError(
    "ARGUMENT",
    `${owner} must list outer names in a function, as in () => [f, G], so that the compiler can read the names too.`,
  );
}

/**
 * Lists the outer names of a function that kernels call, and returns that function.
 *
 * @example
 * const G = 9.81;
 * export const weight = helper((mass: number) => mass * G, () => [G]);
 */
export function helper<F extends AnyFunction>(fn: F, uses: Uses): F {
  if (typeof fn !== "function") {
    throw new OffloadError("ARGUMENT", `helper() takes a function first, but was given ${typeof fn}.`);
  }
  checkUses(uses, "The second argument of helper()");
  registry.set(fn, uses);
  return fn;
}

export function usesOf(fn: AnyFunction): Uses | undefined {
  return registry.get(fn);
}

const texts = new WeakMap<AnyFunction, string>();

/** Stands for a function of another thread: it has that one's name and text, and gives `result`. */
export function standIn<T>(name: string, text: string, result?: T): () => T {
  const fn = Object.defineProperty(() => result as T, "name", { value: name });
  texts.set(fn, text);
  return fn;
}

export function textOf(fn: AnyFunction): string {
  return texts.get(fn) ?? Function.prototype.toString.call(fn);
}

/** What a list holds now: by position if it is a function, and by name otherwise. */
export function valuesOf(uses: Uses | undefined): object {
  return typeof uses === "function" ? uses() : (uses ?? {});
}
