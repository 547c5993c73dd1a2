import { ARRAY_CLASSES, type ElementType } from "./elements.ts";
import { OffloadError } from "./errors.ts";
import { alternatives, describeValue } from "./messages.ts";

/** "`what` must be `allowed`, but is `value`." */
export function badArgument(what: string, allowed: string, value: unknown): OffloadError {
  return new OffloadError("ARGUMENT", `${what} must be ${allowed}, but is ${describeValue(value)}.`);
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !ArrayBuffer.isView(value);
}

/** Refuses anything but an object that has only these keys, since a misspelt key would silently do nothing. */
export function checkKeys(what: string, value: unknown, keys: readonly string[]): Record<string, unknown> {
  if (!isRecord(value)) throw badArgument(what, `an object with ${alternatives(keys)}`, value);
  for (const key in value) {
    if (keys.includes(key)) continue;
    const advice = keys.length > 0 ? `Use ${alternatives(keys)}` : "Leave it empty";
    throw new OffloadError("ARGUMENT", `${what} cannot have ${describeValue(key)}. ${advice}.`);
  }
  return value;
}

/**
 * For what follows the last argument of a call that has no options. Only a plain object counts as options, so the call
 * can still be handed to `map` or to an event target, which pass more.
 */
export function refuseOptions(call: string, [extra]: readonly unknown[]): void {
  if (!isRecord(extra) || Object.getPrototypeOf(Object.getPrototypeOf(extra) ?? extra) !== null) return;
  for (const key in extra) {
    throw new OffloadError("ARGUMENT", `${call} takes no options, but was given ${describeValue(key)}. Leave it out.`);
  }
}

export function checkChoice<T extends string>(what: string, value: unknown, choices: readonly T[]): T {
  if (choices.includes(value as T)) return value as T;
  throw badArgument(what, alternatives(choices.map((choice) => `"${choice}"`)), value);
}

export const ELEMENT_TYPES = Object.keys(ARRAY_CLASSES) as ElementType[];

export function checkCount(what: string, value: unknown): number {
  if (Number.isSafeInteger(value) && (value as number) >= 0) return value as number;
  throw badArgument(what, "a whole number, 0 or more", value);
}
