/** Turns what a kernel's body returns into contributions to its reductions. */

import { constant } from "../ir/fold.ts";
import type { Value } from "../ir/types.ts";
import {
  isBitwise,
  isLogical,
  isReduceOperator,
  type NamedReducer,
  type Output,
  REDUCE_OPERATORS,
  type ReduceOperator,
} from "../reductions.ts";
import { argReduction, customReduction, emitCombining, itemNumber, type RecordReduction } from "./combiners.ts";
import type { Context } from "./context.ts";
import { dispatch, settle } from "./flow.ts";
import { numeric, toInt32, toReal, toWhole, truth } from "./numbers.ts";
import { getField } from "./objects.ts";
import { dereference } from "./references.ts";
import {
  describe,
  highestRank,
  holdsBigInt,
  isNumeric,
  type Rank,
  REAL,
  rankOf,
  UNDEFINED,
  type Val,
  WHOLE,
} from "./values.ts";

function isUndefined(val: Val): boolean {
  return val.kind === "known" && val.value === undefined;
}

function outputFor(cx: Context, operator: ReduceOperator): Output {
  const op = REDUCE_OPERATORS[operator];
  return { op, type: isBitwise(op) ? "i32" : cx.real, ...(isLogical(operator) && { boolean: true }) };
}

/** `least` is the rank of what the body may return on its other paths. */
function shareOf(cx: Context, { op, boolean }: Output, val: Val, least: Rank): Value {
  if (boolean) return cx.b.select(truth(cx, val), constant("i32", 1), 0);
  if (holdsBigInt(val)) {
    cx.fail(
      "`reduce` combines numbers, but the body returns a BigInt. Return `Number(value)`, or keep an exact total in an " +
        "element of a 64-bit array, as in `total[0] += value`, which loses nothing.",
    );
  }
  if (isBitwise(op)) return toInt32(cx, val);
  const number = numeric(cx, val);
  // No launch can show that a product stays below 2^53, where it is to round.
  const rank = highestRank([number], op === "mul" && cx.real === "f64" ? REAL : least);
  return rank === WHOLE ? toWhole(cx, number).value : toReal(cx, number, cx.typeOf(rank));
}

function fieldsFor(cx: Context, names: readonly string[], val: Val): Val[] {
  const given = val.kind === "struct" && !val.tuple ? [...val.fields.keys()] : undefined;
  if (given?.length !== names.length || names.some((name) => !given.includes(name))) {
    const returned = given ? `{ ${given.join(", ")} }` : describe(val);
    cx.fail(
      `The kernel reduces { ${names.join(", ")} }, but its body returns ${returned}. Return an object with just those keys.`,
    );
  }
  return names.map((name) => getField(cx, val as Val & { kind: "struct" }, name));
}

/** `text` is the body's, and `combineOf` gives the function of the reducer at a position. */
export function contributeResult(
  cx: Context,
  reducers: readonly NamedReducer[],
  returned: Val,
  text: string,
  combineOf: (position: number) => Val,
): Output[] {
  const result = dispatch(cx, settle(cx, returned), (option) => dereference(cx, option));
  // A constant may have cut off every `return` with a value, which is no mistake.
  if (isUndefined(result) && !/\breturn\b *[^\s;}]/.test(text))
    cx.fail("The kernel has `reduce`, but its body returns nothing. Return each work item's contribution.");

  const outputs: Output[] = [];
  const records = new Map<RecordReduction, number>();
  const item = reducers.every(({ how }) => isReduceOperator(how)) ? undefined : itemNumber(cx);
  const takers = reducers.map(({ name, how }, position): ((val: Val) => void) => {
    const first = outputs.length;
    if (isReduceOperator(how)) {
      const output = { name, ...outputFor(cx, how) };
      outputs.push(output);
      return (val) => {
        const share = shareOf(cx, output, val, rankOf(result));
        outputs[first] = { ...output, type: share.type as Output["type"] };
        cx.b.contribute(first, share);
      };
    }
    const record =
      typeof how === "string" ? argReduction(cx, name, how) : customReduction(cx, name, how, combineOf(position));
    records.set(record, first);
    outputs.push(...record.outputs.map((output) => ({ name, ...output })));
    return (val) => {
      for (const [at, value] of record.give(val, item!).entries()) cx.b.set(record.fields[at]!.given, value);
    };
  });

  const names = reducers.flatMap(({ name }) => name ?? []);
  let isOptional = false;
  dispatch(cx, result, (option) => {
    isOptional ||= isUndefined(option);
    if (isUndefined(option)) return UNDEFINED;
    for (const [at, val] of (names.length > 0 ? fieldsFor(cx, names, option) : [option]).entries()) takers[at]!(val);
    return UNDEFINED;
  });
  if (records.size > 0) emitCombining(cx, records, isOptional);
  return outputs;
}

/** Whether the body gives something that a reduction could take. A short-circuit that was cut off gives a boolean. */
export function isContribution(val: Val): boolean {
  if (val.kind === "union") return val.options.some(isContribution);
  return isNumeric(val) || holdsBigInt(val) || val.kind === "bool" || val.kind === "struct";
}
