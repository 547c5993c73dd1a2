/**
 * Speculation for sums and products of rounded reals, as in `x[Math.floor(v) * width + Math.floor(u)]`. No range bounds
 * such a double, yet it is nearly always small. So it is also computed in f32, which is exact while each step stays below
 * 2^24, and where it becomes an integer its f64 steps are repeated only on the path where one did not.
 */
import { TRUE } from "../ir/fold.ts";
import type { Type, Value } from "../ir/types.ts";
import { MAX_F32_WHOLE } from "../limits.ts";
import type { Context } from "./context.ts";
import { toReal } from "./numbers.ts";
import { type Numeric, type Real, rankOf, type Speculated, WHOLE } from "./values.ts";

/** More steps than this are not worth repeating. */
const MAX_STEPS = 12;

function isShort({ b }: Context, value: Value): Value {
  return b.op("lt", b.op("abs", value), MAX_F32_WHOLE);
}

/** `rounded` is an f32 with no fraction, and `again` emits it as an f64. */
export function fromRounded(rounded: Value, again: () => Value): Speculated {
  return { value: rounded, holds: TRUE, again, steps: 0 };
}

function speculatedOf(cx: Context, number: Numeric): Speculated {
  if (number.kind === "real") return number.speculated!;
  const value = toReal(cx, number, "f32");
  return { value, holds: isShort(cx, value), again: () => toReal(cx, number, "f64"), steps: 0 };
}

/** Adds its speculated form to the result of an operation, if the operands allow one. */
export function speculate(
  cx: Context,
  op: "add" | "sub" | "mul" | "min" | "max",
  operands: readonly Numeric[],
  result: Real,
): Real {
  const isSpeculated = (number: Numeric): boolean => number.kind === "real" && number.speculated !== undefined;
  if (!operands.some(isSpeculated) || !operands.every((each) => isSpeculated(each) || rankOf(each) === WHOLE))
    return result;
  const { b } = cx;
  const forms = operands.map((operand) => speculatedOf(cx, operand));
  const apply = (values: readonly Value[]): Value => values.reduce((x, y) => b.op(op, x, y));
  const steps = forms.reduce((sum, form) => sum + form.steps, 1);
  if (steps > MAX_STEPS) return result;
  const value = apply(forms.map((form) => form.value));
  const holds = forms.reduce((all, form) => b.op("and", all, form.holds), isShort(cx, value));
  return { ...result, speculated: { value, holds, again: () => apply(forms.map((form) => form.again())), steps } };
}

/** The integer of that type which `convert` makes of the real. */
export function toInteger(cx: Context, { value, speculated }: Real, type: Type, convert: (x: Value) => Value): Value {
  if (!speculated?.steps) return convert(value);
  return cx.b.choose(
    speculated.holds,
    type,
    () => convert(speculated.value),
    () => convert(speculated.again()),
  );
}
