/** Turns what a kernel's body returns into contributions to its reductions. */
import type { Value } from "../ir/types.ts";
import { type Output, REDUCE_OPERATORS, type Reduce, type ReduceOperator } from "../reductions.ts";
import type { Context } from "./context.ts";
import { dispatch } from "./flow.ts";
import { numeric, toInt32, toReal, toWhole } from "./numbers.ts";
import { getField } from "./objects.ts";
import { describe, rankOf, UNDEFINED, type Val, WHOLE } from "./values.ts";

function isUndefined(val: Val): boolean {
  return val.kind === "known" && val.value === undefined;
}

function shareOf(cx: Context, op: Output["op"], val: Val): Value {
  if (op === "and" || op === "or" || op === "xor") return toInt32(cx, val);
  const number = numeric(cx, val);
  return rankOf(number) === WHOLE ? toWhole(cx, number) : toReal(cx, number);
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

export function contributeResult(cx: Context, reduce: Reduce, result: Val): Output[] {
  const entries: [string | undefined, ReduceOperator][] =
    typeof reduce === "string" ? [[undefined, reduce]] : Object.entries(reduce);
  if (isUndefined(result))
    cx.fail("The kernel has `reduce`, but its body returns nothing. Return each work item's contribution.");
  const outputs: Output[] = [];
  const give = (val: Val): Val => {
    const vals = typeof reduce === "string" ? [val] : fieldsFor(cx, Object.keys(reduce), val);
    for (const [at, [name, operator]] of entries.entries()) {
      const op = REDUCE_OPERATORS[operator];
      const share = shareOf(cx, op, vals[at]!);
      outputs[at] = { name, op, type: share.type as Output["type"] };
      cx.b.contribute(at, share);
    }
    return UNDEFINED;
  };
  // A body may return a boolean on one path and a number on another; both go into one reduction.
  const isReal = rankOf(result) !== WHOLE;
  dispatch(cx, result, (option) => {
    if (isUndefined(option)) return UNDEFINED;
    return give(isReal && option.kind === "bool" ? { kind: "real", value: toReal(cx, option) } : option);
  });
  return outputs;
}
