/** The guard of compiled code, as in a tracing compiler: a launch may use it if its outer values match the captures. */

import { elementTypeOf } from "@offload-ts/core/internal";
import type { ElementType } from "@offload-ts/core/plugin";
import { type Capture, type Captures, type Changing, hasFields } from "./capture.ts";
import { type Carried, carrierFor, carries, copyOf, isTable, sameContents, type Table } from "./carriers.ts";
import { isReflective, reflect } from "./reflection.ts";
import { type AnyFunction, textOf, type Uses, usesOf, valuesOf } from "./uses.ts";

/** The values of the arguments that stand for outer values. */
export type Outer = readonly Carried[];

function sameText(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (typeof a !== "function" || typeof b !== "function") return false;
  const [first, second] = [a as AnyFunction, b as AnyFunction].map(textOf);
  return first === second && !first!.includes("[native code]");
}

function hasKeys(keys: readonly string[], now: object): boolean {
  const present = Object.keys(now);
  return present.length === keys.length && present.every((key, at) => key === keys[at]);
}

function sameNames(a: Uses | undefined, b: Uses | undefined): boolean {
  return typeof a === "object" && typeof b === "object" ? a === b || hasKeys(Object.keys(a), b) : sameText(a, b);
}

/** The captured objects of which nothing that was read can change. */
function frozenAmong({ objects }: Captures): Set<Capture> {
  const [frozen, visited] = [new Set<Capture>(), new Set<Capture>()];
  const visit = (capture: Capture): boolean => {
    const { value, children, argument } = capture;
    if (Object(value) !== value) return !argument;
    if (visited.has(capture)) return frozen.has(capture);
    visited.add(capture);
    const isFixed = ([key, child]: [string, Capture]): boolean =>
      !Object.getOwnPropertyDescriptor(value, key)?.get && visit(child);
    const holds = typeof value === "object" && !argument && Object.isFrozen(value) && [...children].every(isFixed);
    if (holds) frozen.add(capture);
    return holds;
  };
  for (const capture of objects.values()) visit(capture);
  return frozen;
}

export class Guard {
  readonly #captures: Captures;
  #frozen = new Set<Capture>();
  #frozenAt = 0;
  /** During a check: what stands in the place of each captured object, and those of them that are not that object. */
  readonly #seen = new Map<Capture, unknown>();
  readonly #replacements = new Set<unknown>();
  #args: Carried[] = [];
  #changing: Changing | undefined;

  constructor(captures: Captures) {
    this.#captures = captures;
  }

  /**
   * Gives the value of each of the captures' arguments if all match. The numbers and tables that do not
   * are added to `changing`.
   */
  check(uses: Uses | undefined, changing?: Changing): Outer | undefined {
    const captures = this.#captures;
    if (captures.incomplete) return undefined;
    if (this.#frozenAt !== captures.count) [this.#frozen, this.#frozenAt] = [frozenAmong(captures), captures.count];
    if (captures.arguments.length > 0) this.#args = [];
    this.#changing = changing;
    const matches = this.#sameList(captures.body, uses);
    if (this.#seen.size > 0) this.#seen.clear();
    if (this.#replacements.size > 0) this.#replacements.clear();
    return matches ? this.#args : undefined;
  }

  #sameList(capture: Capture, uses: Uses | undefined, fn = capture.value as object): boolean {
    if (!sameNames(capture.uses, uses)) return false;
    try {
      return capture.children.size === 0 || this.#sameChildren(capture, valuesOf(uses), fn);
    } catch {
      // The reading that follows meets the same exception, and reports it.
      return false;
    }
  }

  /** It goes on after a difference, so that one new reading covers all that has changed. */
  #sameChildren({ children }: Capture, owner: object, subject = owner): boolean {
    let same = true;
    for (const [key, child] of children) {
      const now = isReflective(key) ? reflect(subject, key) : (owner as Record<string, unknown>)[key];
      same = this.#same(child, now) && same;
    }
    return same;
  }

  #same(capture: Capture, now: unknown): boolean {
    const { value, keys } = capture;
    if (Object(value) !== value) return this.#samePrimitive(capture, now);
    if (now === value && this.#frozen.has(capture)) return true;
    if (this.#seen.has(capture)) return this.#seen.get(capture) === now;
    this.#seen.set(capture, now);
    if (now !== value && !this.#isDistinct(now)) return false;
    if (capture.contents) return this.#sameTable(capture, now);
    if (typeof value === "function")
      return sameText(value, now) && this.#sameList(capture, usesOf(now as AnyFunction), now as object);
    if (!keys) return now === value;
    if (typeof now !== "object" || now === null || Array.isArray(now) !== Array.isArray(value)) return false;
    const isAlike = Array.isArray(now) ? now.length === keys.length : hasFields(now) && hasKeys(keys, now);
    return isAlike && this.#sameChildren(capture, now);
  }

  /** Another object may stand in for a captured one, but not for two, since a kernel can compare them. */
  #isDistinct(now: unknown): boolean {
    const own = this.#captures.objects.get(now);
    if (this.#replacements.has(now) || (own && !own.argument)) return false;
    this.#replacements.add(now);
    return true;
  }

  #samePrimitive({ value, path, argument }: Capture, now: unknown): boolean {
    if (!argument && Object.is(value, now)) return true;
    if (typeof value !== typeof now || (typeof now !== "number" && typeof now !== "bigint")) return false;
    if (!argument || !carries(argument.carrier, now)) return this.#noteChange(path, now);
    this.#args[argument.at] = now;
    return true;
  }

  #sameTable(capture: Capture, now: unknown): boolean {
    const { path, argument } = capture;
    const [contents, table] = [capture.contents!, now as Table];
    const isAlike = Array.isArray(contents) ? Array.isArray(now) : elementTypeOf(now) === elementTypeOf(contents);
    if (!isAlike || table.length !== contents.length) return false;
    if (table.length > 0 && !sameContents(contents, table)) {
      if (!isTable(table)) return false;
      if (!argument || !carries(argument.carrier, table)) return this.#noteChange(path, table);
      [capture.contents, argument.value] = [copyOf(table), copyOf(table, argument.param.type as ElementType)];
    }
    if (!argument) return true;
    this.#args[argument.at] = argument.value;
    return true;
  }

  #noteChange(path: string, now: Carried): false {
    const carrier = carrierFor(now, this.#changing?.get(path));
    if (carrier) this.#changing?.set(path, carrier);
    return false;
  }
}
