/** Constant strings. What is asked of one with constant arguments is folded, and its character codes are a table. */
import type { Context } from "./context.ts";
import { getMember } from "./members.ts";
import { newTuple } from "./objects.ts";
import { type Builtin, type Known, known, type Primitive, type Val } from "./values.ts";

/** Their results are no longer than a few times their operands, and are the same in every engine. */
const METHODS = [
  ...["at", "charAt", "charCodeAt", "codePointAt", "slice", "substring", "substr", "trim"],
  ...["indexOf", "lastIndexOf", "includes", "startsWith", "endsWith", "toLowerCase", "toUpperCase"],
];

function areKnown(vals: readonly Val[]): vals is readonly Known[] {
  return vals.every(({ kind }) => kind === "known");
}

/** A function of JavaScript's own, which a kernel has only for constants. */
export function folding(key: string, original: (...args: never[]) => Primitive, advice: string): Builtin {
  const call = (cx: Context, args: readonly Val[]): Val => {
    if (!areKnown(args)) cx.fail(`In a kernel, \`${key}\` takes only constants. ${advice}`);
    return known(
      Reflect.apply(
        original,
        undefined,
        args.map(({ value }) => value),
      ),
    );
  };
  return { kind: "builtin", key, call };
}

function codesOf(cx: Context, text: string): Val {
  cx.spendSteps(text.length);
  return newTuple(
    cx,
    Array.from({ length: text.length }, (_, at) => known(text.charCodeAt(at))),
  );
}

export function memberOfString(text: string, name: string): Val | undefined {
  if (name === "length") return known(text.length);
  if (!METHODS.includes(name)) return undefined;
  const call = (cx: Context, args: readonly Val[], self?: Val): Val => {
    const own = self?.kind === "known" && typeof self.value === "string" ? self.value : undefined;
    if (own !== undefined && areKnown(args))
      return known(
        Reflect.apply(
          Reflect.get(String.prototype, name),
          own,
          args.map(({ value }) => value),
        ),
      );
    if (own !== undefined && name === "charCodeAt") return getMember(cx, codesOf(cx, own), "the string", args[0]!);
    return cx.fail(
      `In a kernel, \`${name}\` takes one constant string and constants. Use \`charCodeAt\`, or pass text as bytes.`,
    );
  };
  return { kind: "builtin", key: `String.prototype.${name}`, call };
}
