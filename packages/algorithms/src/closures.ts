/**
 * A function that is written in a call, as in `compact(on, out, x, (value) => value > 0)`, is a new closure each time, and
 * would be compiled each time. So all closures of one text share a stand-in, which has the outer values of the latest.
 * A launch reads those at its call, and treats them as it does any that change.
 */
import { helper } from "@offload-ts/compiler";
import { originOf, standIn, textOf, usesOf, valuesOf } from "@offload-ts/compiler/ir";

type AnyFunction = (...args: never[]) => unknown;

/** A program that makes functions from strings has no end of texts. The one that was used longest ago goes. */
const MAX_TEXTS = 64;

const standIns = new Map<string, { readonly fn: AnyFunction; readonly values: object }>();

export function sharedByText<F extends AnyFunction>(fn: F): F {
  const [text, uses, origin] = [textOf(fn), usesOf(fn), originOf(fn)];
  // The text does not tell such functions apart.
  if (text.includes("[native code]") || Object.keys(fn).length > 0) return fn;
  const names = typeof uses === "function" ? textOf(uses) : Object.keys(uses ?? {});
  const key = JSON.stringify([fn.name, text, names, origin]);
  let shared = standIns.get(key);
  if (shared === undefined) {
    const values = typeof names === "string" ? [] : {};
    shared = { fn: standIn(fn.name, text, undefined, origin), values };
    if (uses !== undefined) helper(shared.fn, typeof names === "string" ? standIn("", names, values as []) : values);
  }
  standIns.delete(key);
  standIns.set(key, shared);
  if (standIns.size > MAX_TEXTS) standIns.delete(standIns.keys().next().value!);
  Object.assign(shared.values, valuesOf(uses));
  return shared.fn as F;
}
