/** Proves that a launch sets every element of an array and reads none, so that its earlier contents are dead. */
import type { LaunchFacts } from "@offload-ts/core/internal";
import { isInteger } from "../ir/scalar-types.ts";
import type { KernelIR, Statement, Value } from "../ir/types.ts";
import { contains } from "../ir/walk.ts";

/** An affine function of the work item: the coefficients of `i`, `j` and `k`, then the constant. */
type Affine = readonly number[];

const LARGEST_INDEX = 2 ** 31 - 1;

/** It looks for a store that every work item reaches, whose index runs through the array as a mixed-radix number. */
export function overwrites(ir: KernelIR, param: number, facts: LaunchFacts): boolean {
  const touches = (statement: Statement): boolean =>
    "array" in statement && statement.array.space === "global" && statement.array.param === param;
  if (ir.threads !== undefined || contains(ir.body, (each) => touches(each) && each.kind !== "store")) return false;
  const forms = new Map<number, Affine | undefined>();
  const formOf = (value: Value): Affine | undefined =>
    value.kind === "temp" ? forms.get(value.id) : [0, 0, 0, value.value];
  for (const statement of ir.body) {
    if (statement.kind === "store" && touches(statement)) {
      const index = formOf(statement.args[0]);
      if (index !== undefined && countCovered(index, facts) === facts.values[param]) return true;
    }
    const [result] = statement.results;
    if (result === undefined || !isInteger(result.type)) continue;
    const form = evaluate(statement, statement.args.map(formOf), facts);
    if (form !== undefined && cannotWrap(form, facts)) forms.set(result.id, form);
  }
  return false;
}

function evaluate(statement: Statement, [a, b]: (Affine | undefined)[], facts: LaunchFacts): Affine | undefined {
  if (statement.kind === "input") {
    const { input } = statement;
    if ("param" in input) return [0, 0, 0, facts.values[input.param]!];
    if (input.what === "extent") return [0, 0, 0, facts.range[input.axis]];
    return input.what === "index" ? [0, 1, 2, 3].map((axis) => Number(axis === input.axis)) : undefined;
  }
  if (statement.kind !== "compute" || a === undefined) return undefined;
  if (statement.op === "convert") return a;
  if (b === undefined) return undefined;
  const isConstant = (form: Affine): boolean => form.slice(0, 3).every((term) => term === 0);
  if (statement.op === "add") return a.map((term, at) => term + b[at]!);
  if (statement.op === "shl" && isConstant(b)) return a.map((term) => term * 2 ** b[3]!);
  if (statement.op === "mul" && isConstant(b)) return a.map((term) => term * b[3]!);
  return statement.op === "mul" && isConstant(a) ? b.map((term) => term * a[3]!) : undefined;
}

function cannotWrap(form: Affine, { range }: LaunchFacts): boolean {
  const largest = range.reduce((sum, extent, axis) => sum + form[axis]! * (extent - 1), form[3]!);
  return form.every((term) => Number.isInteger(term) && term >= 0) && largest <= LARGEST_INDEX;
}

/** How many elements from the first on the index reaches with no gap; 0 if it is not dense. */
function countCovered(index: Affine, { range }: LaunchFacts): number {
  const axes = [0, 1, 2].filter((axis) => range[axis]! > 1).sort((a, b) => index[a]! - index[b]!);
  return axes.reduce((count, axis) => (index[axis] === count ? count * range[axis]! : 0), index[3] === 0 ? 1 : 0);
}
