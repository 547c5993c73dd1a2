/** Turns what a kernel's body returns into contributions to its reductions. */

import { constant } from "../ir/fold.ts";
import type { Value } from "../ir/types.ts";
import {
  isBitwise,
  isLogical,
  type Output,
  REDUCE_OPERATORS,
  type Reduce,
  type ReduceOperator,
} from "../reductions.ts";
import type { Context } from "./context.ts";
import { dispatch, settle } from "./flow.ts";
import { numeric, toInt32, toReal, toWhole, truth } from "./numbers.ts";
import { getField } from "./objects.ts";
import { dereference } from "./references.ts";
import { describe, highestRank, isNumeric, type Rank, REAL, rankOf, UNDEFINED, type Val, WHOLE } from "./values.ts";

function isUndefined(val: Val): boolean {
  return val.kind === "known" && val.value === undefined;
}

/** `least` is the rank of what the body may return on its other paths. */
function shareOf(cx: Context, { op, boolean }: Output, val: Val, least: Rank): Value {
  if (boolean) return cx.b.select(truth(cx, val), constant("i32", 1), 0);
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

/** `text` is the body's. */
export function contributeResult(cx: Context, reduce: Reduce, returned: Val, text: string): Output[] {
  const result = dispatch(cx, settle(cx, returned), (option) => dereference(cx, option));
  const entries: [string | undefined, ReduceOperator][] =
    typeof reduce === "string" ? [[undefined, reduce]] : Object.entries(reduce);
  // A constant may have cut off every `return` with a value, which is no mistake.
  if (isUndefined(result) && !/\breturn\b *[^\s;}]/.test(text))
    cx.fail("The kernel has `reduce`, but its body returns nothing. Return each work item's contribution.");
  const outputs = entries.map(([name, operator]): Output => {
    const op = REDUCE_OPERATORS[operator];
    return { name, op, type: isBitwise(op) ? "i32" : cx.real, ...(isLogical(operator) && { boolean: true }) };
  });
  const give = (val: Val): Val => {
    const vals = typeof reduce === "string" ? [val] : fieldsFor(cx, Object.keys(reduce), val);
    for (const [at, output] of outputs.entries()) {
      const share = shareOf(cx, output, vals[at]!, rankOf(result));
      outputs[at] = { ...output, type: share.type as Output["type"] };
      cx.b.contribute(at, share);
    }
    return UNDEFINED;
  };
  dispatch(cx, result, (option) => (isUndefined(option) ? UNDEFINED : give(option)));
  return outputs;
}

/** Whether the body gives something that a reduction could take. A short-circuit that was cut off gives a boolean. */
export function isContribution(val: Val): boolean {
  if (val.kind === "union") return val.options.some(isContribution);
  return isNumeric(val) || val.kind === "bool" || val.kind === "struct";
}
