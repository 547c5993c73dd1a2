import { type ErrorCode, OffloadError } from "@offload-ts/core";

class CheckFailure extends Error {}

export function fail(message: string): never {
  throw new CheckFailure(message);
}

export function describeError(error: unknown): string {
  if (error instanceof CheckFailure) return error.message;
  if (error instanceof OffloadError) return `${error.code}: ${error.message}`;
  return error instanceof Error ? (error.stack ?? error.message) : String(error);
}

export function show(value: unknown): string {
  if (Object.is(value, -0)) return "-0";
  return typeof value === "object" || typeof value === "string" ? JSON.stringify(value) : String(value);
}

export function ok(condition: boolean, expectation: string): asserts condition {
  if (!condition) fail(`expected ${expectation}`);
}

/** Compares numbers as `Object.is` does, and arrays of any kind and records by their members. */
export function same(actual: unknown, expected: unknown, what = "the result"): void {
  if (typeof expected !== "object" || expected === null || typeof actual !== "object" || actual === null) {
    if (!Object.is(actual, expected)) fail(`${what} is ${show(actual)}, not ${show(expected)}`);
  } else if (Array.isArray(expected) || ArrayBuffer.isView(expected)) {
    const [got, wanted] = [actual as ArrayLike<unknown>, expected as ArrayLike<unknown>];
    same(got.length, wanted.length, `the length of ${what}`);
    for (let index = 0; index < wanted.length; index++) {
      if (!Object.is(got[index], wanted[index])) same(got[index], wanted[index], `${what}[${index}]`);
    }
  } else {
    same(Object.keys(actual).sort(), Object.keys(expected).sort(), `the keys of ${what}`);
    for (const [key, value] of Object.entries(expected)) same(Reflect.get(actual, key), value, `${what}.${key}`);
  }
}

export function near(actual: number, expected: number, relative: number, what = "the result"): void {
  if (Math.abs(actual - expected) <= relative * Math.abs(expected)) return;
  fail(`${what} is ${actual}, not ${expected} to a relative ${relative}`);
}

export function everyElement(array: ArrayLike<number>, expected: number, what: string): void {
  for (let index = 0; index < array.length; index++) {
    if (array[index] !== expected) same(array[index], expected, `${what}[${index}]`);
  }
}

type Mention = string | RegExp;

function checkError(error: unknown, codes: readonly ErrorCode[], mentions: readonly Mention[]): OffloadError {
  if (!(error instanceof OffloadError) || !codes.includes(error.code)) {
    fail(`expected ${codes.join(" or ")}, but got ${describeError(error)}`);
  }
  for (const mention of mentions) {
    const found = typeof mention === "string" ? error.message.includes(mention) : mention.test(error.message);
    if (!found) fail(`the message does not mention ${mention}: ${error.message}`);
  }
  return error;
}

/** Expects an operation's promise to reject, with a message that has each of `mentions`. */
export async function rejects(
  operation: Promise<unknown>,
  code: ErrorCode | readonly ErrorCode[],
  ...mentions: Mention[]
): Promise<OffloadError> {
  const codes = [code].flat();
  return operation.then(
    () => fail(`expected ${codes.join(" or ")} (${mentions.join(", ")}), but it succeeded`),
    (error) => checkError(error, codes, mentions),
  );
}

/** As {@link rejects}, where the contract does not say which of several steps finds the mistake. */
export function refuses(
  steps: () => unknown,
  code: ErrorCode | readonly ErrorCode[],
  ...mentions: Mention[]
): Promise<OffloadError> {
  return rejects(Promise.resolve().then(steps), code, ...mentions);
}

/** Matches a name or a number that is not part of a longer one. */
export function word(text: string | number): RegExp {
  return new RegExp(`(?<![\\w$])${String(text).replace(/[$.+]/g, "\\$&")}(?![\\w$])`);
}
