import { badArgument, checkKeys, isRecord } from "../../checks.ts";

type Options = Readonly<Record<string, unknown>> & { readonly signal?: AbortSignal; readonly seed?: number };

const NONE: Options = {};

export const RUN_OPTIONS = ["signal", "into", "seed"];

/** A call's options, which may have only these keys. Of their values it checks the signal and the seed. */
export function readOptions(call: string, options: unknown, keys: readonly string[]): Options {
  if (options === undefined) return NONE;
  if (isSignal(options)) throw badArgument(`The options of ${call}`, "an object, like { signal }", options);
  const { signal, seed } = checkKeys(`The options of ${call}`, options, keys);
  if (seed !== undefined && !Number.isSafeInteger(seed)) throw badArgument("The option seed", "a safe integer", seed);
  if (signal === undefined || isSignal(signal)) return options as Options;
  throw badArgument("The option signal", "an AbortSignal, like controller.signal", signal);
}

/** It is known by its shape, since it may come from another realm. */
function isSignal(value: unknown): value is AbortSignal {
  return isRecord(value) && typeof value.aborted === "boolean" && typeof value.addEventListener === "function";
}
