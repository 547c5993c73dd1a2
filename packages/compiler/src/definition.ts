/** Checks what a user gave to `kernel`. */
import { type Declaration, declarationOf, PARAM_TYPES_TEXT, paramsOf } from "@offload-ts/core/internal";
import { type Dim3, OffloadError } from "@offload-ts/core/plugin";
import type { Definition } from "./frontend/lower.ts";
import type { RealType } from "./ir/types.ts";
import { type AnyFunction, checkUses, originOf, type Uses } from "./outer/uses.ts";
import { readReduce, rootOf } from "./reduce-option.ts";

const OPTIONS = ["name", "uses", "reduce", "threads", "real", "arithmetic", "unchecked"];

function refuse(what: string, given: unknown, allowed: string): never {
  const shown =
    typeof given === "function"
      ? "a function"
      : typeof given === "object" || typeof given === "string"
        ? JSON.stringify(given)
        : String(given);
  throw new OffloadError("ARGUMENT", `kernel(): ${what} is ${shown}, but must be ${allowed}.`);
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function declarationsOf(params: unknown): Declaration[] {
  if (!isRecord(params)) refuse("the first argument", params, 'an object of parameter types, such as { x: "f32[]" }');
  return Object.entries(params).map(
    ([name, type]) => declarationOf(name, type) ?? refuse(`the type of \`${name}\``, type, PARAM_TYPES_TEXT),
  );
}

function threadsOf(threads: unknown): Dim3 | undefined {
  if (threads === undefined) return undefined;
  if (
    !Array.isArray(threads) ||
    threads.length < 1 ||
    threads.length > 3 ||
    !threads.every((each) => Number.isInteger(each) && each > 0)
  ) {
    refuse("`threads`", threads, "one to three positive whole numbers, such as [256] or [16, 16]");
  }
  return [threads[0], threads[1] ?? 1, threads[2] ?? 1];
}

/** "file.ts:12", from the frame that called `kernel`. */
function placeIn(stack: string | undefined): string | undefined {
  const frames = stack?.split("\n").filter((line) => /:\d+:\d+\)?$/.test(line));
  const [, file, line] = /([^/\\( @]+?)(?:\?[^:]*)?:(\d+):\d+\)?$/.exec(frames?.[1] ?? "") ?? [];
  return file && `${file}:${line}`;
}

export interface Settings extends Definition {
  /** With `combine` functions, it is what `rootOf` gives. */
  readonly body: AnyFunction;
  readonly uses: Uses | undefined;
  readonly real: RealType;
  readonly checked: boolean;
  /** Where `kernel` was called. */
  readonly place: string | undefined;
}

/** `stack` is that of an error made in `kernel`. */
export function settingsOf(declared: unknown, body: unknown, options: unknown, stack: string | undefined): Settings {
  const declarations = declarationsOf(declared);
  const params = declarations.flatMap(paramsOf);
  if (typeof body !== "function") refuse("the body", body, "a function");
  if (!isRecord(options)) refuse("the third argument", options, "an object of options");
  const unknown = Object.keys(options).find((key) => !OPTIONS.includes(key));
  if (unknown !== undefined) refuse("an option", unknown, `one of ${OPTIONS.join(", ")}`);
  const { name, uses, real = params.some(({ type }) => type === "f64") ? "f64" : "f32", unchecked = false } = options;
  if (name !== undefined && typeof name !== "string") refuse("`name`", name, "a string");
  if (uses !== undefined) checkUses(uses, "kernel(): `uses`");
  if (real !== "f32" && real !== "f64") refuse("`real`", real, '"f32" or "f64"');
  const { arithmetic } = options;
  if (arithmetic !== undefined && arithmetic !== "strict" && arithmetic !== "relaxed")
    refuse("`arithmetic`", arithmetic, '"strict" or "relaxed"');
  if (typeof unchecked !== "boolean") refuse("`unchecked`", unchecked, "true or false");
  const origin = originOf(body as AnyFunction);
  const place = origin ? `${origin.file.replace(/.*\//, "")}:${origin.line}` : placeIn(stack);
  const reduce = options.reduce === undefined ? undefined : readReduce(options.reduce, refuse);
  return {
    name: name || body.name || place || "kernel",
    place,
    params,
    declarations,
    equalities: [],
    ...(reduce?.combines.size
      ? { body: rootOf(body as AnyFunction, uses, reduce.combines), uses: undefined }
      : { body: body as AnyFunction, uses }),
    reduce: reduce?.reducers,
    threads: threadsOf(options.threads),
    real,
    arithmetic,
    checked: !unchecked,
  };
}
