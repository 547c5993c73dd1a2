import { OffloadError } from "@offload-ts/core/plugin";
import type { Origin } from "../ir/types.ts";
import { listIn, TAG_KEY, type Tag, tagOf } from "./tags.ts";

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
 * Lists the outer names of a function or a class that kernels use, and returns it.
 *
 * @example
 * const G = 9.81;
 * export const weight = helper((mass: number) => mass * G, () => [G]);
 */
export function helper<F extends AnyFunction | (abstract new (...args: never[]) => unknown)>(fn: F, uses: Uses): F {
  if (typeof fn !== "function") {
    throw new OffloadError("ARGUMENT", `helper() takes a function first, but was given ${typeof fn}.`);
  }
  checkUses(uses, "The second argument of helper()");
  registry.set(fn as AnyFunction, uses);
  return fn;
}

/** A tag's list replaces a written one, whose text may have been minified while the tag's was not. */
export function usesOf(fn: AnyFunction, written = registry.get(fn)): Uses | undefined {
  const tag = tagOf(fn);
  return tag ? listIn(tag, typeof written === "object" ? written : undefined) : written;
}

const standIns = new WeakMap<AnyFunction, Pick<Tag, "text" | "origin">>();

/** Stands for a function of another thread: it has that one's name, text and origin, and gives `result`. */
export function standIn<T>(name: string, text: string, result?: T, origin?: Origin): () => T {
  const fn = Object.defineProperty(() => result as T, "name", { value: name });
  standIns.set(fn, { text, origin });
  return fn;
}

/** Stands for a function with another written list, which leaves the function's own as it is. */
export function withUses(fn: AnyFunction, written: Uses): AnyFunction {
  const copy = standIn(fn.name, textOf(fn), undefined, originOf(fn));
  return helper(Object.defineProperty(copy, TAG_KEY, { value: tagOf(fn) }), written);
}

export function textOf(fn: AnyFunction): string {
  return (tagOf(fn) ?? standIns.get(fn))?.text ?? Function.prototype.toString.call(fn);
}

/** Only the build plugin knows it. */
export function originOf(fn: AnyFunction): Origin | undefined {
  return (tagOf(fn) ?? standIns.get(fn))?.origin;
}

/** What a list holds now: by position if it is a function, and by name otherwise. */
export function valuesOf(uses: Uses | undefined): object {
  return typeof uses === "function" ? uses() : (uses ?? {});
}
