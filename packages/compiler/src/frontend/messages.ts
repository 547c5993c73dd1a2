/** `console.log` and `throw`. The text stays on the host; only the numbers in it travel. */

import { machineType } from "../ir/scalar-types.ts";
import { MAX_LOG_WORDS, type Value } from "../ir/types.ts";
import { type Part, type Site, wordsOf } from "../sites.ts";
import { held } from "./bigint-arithmetic.ts";
import { INT64, isWithin, UINT64 } from "./bigint-bounds.ts";
import { bigIntOfBits } from "./bigints.ts";
import type { Context } from "./context.ts";
import { branch, dispatch, endPath } from "./flow.ts";
import { elementsOf } from "./members.ts";
import { toOwnReal, truth } from "./numbers.ts";
import { fieldsOf } from "./objects.ts";
import { concatenate } from "./operators.ts";
import { dereference } from "./references.ts";
import { describe, holdsBigInt, isBigInt, isNumeric, isString, known, real, UNDEFINED, type Val } from "./values.ts";

function separated(groups: readonly Val[][], separator: string): Val[] {
  return groups.flatMap((group, at) => (at === 0 ? group : [known(separator), ...group]));
}

/** A BigInt as text, with no `n`. One that may have either sign and 64 bits is printed as whichever type holds it. */
function digitsOf(cx: Context, val: Val): Val {
  if (val.kind === "union") return { ...val, options: val.options.map((option) => concatenate([option])) };
  if (val.kind !== "bigint") return val;
  const x = held(cx, val);
  if (isWithin(x, INT64) || isWithin(x, UINT64)) return x;
  const options = (["u64", "i64"] as const).map((type) => concatenate([bigIntOfBits(cx, x.bits, type)]));
  return { kind: "union", selector: x.negative, options };
}

/** A value as a run of constants, numbers and unions. */
function spell(cx: Context, val: Val, depth = 0): Val[] {
  if (val.kind === "reference") return spell(cx, dereference(cx, val), depth);
  if (val.kind === "whole" && val.unless) {
    const { when, real: exceptional } = val.unless;
    return [{ kind: "union", selector: when, options: [{ kind: "whole", value: val.value }, real(exceptional)] }];
  }
  if (val.kind === "text")
    return val.parts.flatMap((part) => (holdsBigInt(part) ? digitsOf(cx, part) : spell(cx, part, depth)));
  if (isBigInt(val)) return [digitsOf(cx, val), known("n")];
  if ((val.kind !== "struct" && val.kind !== "memory") || depth > 2) return [val];
  const isArray = val.kind === "memory" || val.tuple;
  const items = isArray
    ? elementsOf(cx, val).map((element) => spell(cx, element, depth + 1))
    : fieldsOf(cx, val).map(([name, field]) => [known(`${name}: `), ...spell(cx, field, depth + 1)]);
  return [known(isArray ? "[ " : "{ "), ...separated(items, ", "), known(isArray ? " ]" : " }")];
}

/** Emits the message once for each way in which its unions can fall. */
function emit(cx: Context, vals: readonly Val[], send: (parts: Part[], words: Value[]) => void): Val {
  const open = vals.findIndex(({ kind }) => kind === "union");
  cx.spend(vals.length);
  if (open >= 0)
    return dispatch(cx, vals[open]!, (option) => emit(cx, vals.toSpliced(open, 1, ...spell(cx, option)), send));
  const words: Value[] = [];
  const parts = vals.map((val): Part => {
    if (val.kind === "known") return String(val.value);
    if (val.kind === "bigint") {
      words.push(...wordsOf(cx.b, val.bits));
      return { value: isWithin(val, INT64) ? "i64" : "u64" };
    }
    if (val.kind !== "bool" && !isNumeric(val)) return `[${describe(val)}]`;
    const value = val.kind === "bool" || val.kind === "whole" ? val.value : toOwnReal(cx, val);
    words.push(...wordsOf(cx.b, value));
    return { value: machineType(value.type) };
  });
  send(parts, words);
  return UNDEFINED;
}

/** Puts arguments in place of `%s`, `%d` and `%f`, as `console.log` does. */
function formatted(args: readonly Val[]): Val[] {
  const [first, ...rest] = args;
  if (first?.kind !== "known" || typeof first.value !== "string" || rest.length === 0) return [...args];
  const parts = first.value
    .split(/(%[sdf%])/)
    .map((piece) => (piece === "%%" ? known("%") : (/^%[sdf]$/.test(piece) && rest.shift()) || known(piece)));
  return [{ kind: "text", parts }, ...rest];
}

export function log(cx: Context, args: readonly Val[], level?: Site["level"]): Val {
  const vals = separated(
    formatted(args).map((arg) => spell(cx, arg)),
    " ",
  );
  return emit(cx, vals, (parts, words) => {
    if (words.length > MAX_LOG_WORDS)
      cx.fail(`One \`console.log\` can print ${MAX_LOG_WORDS / 2} values. Split this one.`);
    cx.b.log(cx.site({ code: undefined, parts, level }), words);
  });
}

export function assert(cx: Context, [holds = UNDEFINED, ...args]: readonly Val[]): Val {
  const [first, ...rest] = args;
  const isText = first !== undefined && isString(first);
  const line = isText
    ? [concatenate([known("Assertion failed: "), first]), ...rest]
    : [known("Assertion failed"), ...args];
  return branch(cx, cx.b.op("not", truth(cx, holds)), () => log(cx, line, "error"));
}

export function throwMessage(cx: Context, message: Val): never {
  emit(cx, spell(cx, message), (parts, words) => {
    if (words.length > 2) cx.fail("A thrown message can hold one run-time value. Print the others with `console.log`.");
    cx.b.throw(cx.site({ code: "THROWN", parts }), ...words);
    endPath();
  });
  return endPath();
}
