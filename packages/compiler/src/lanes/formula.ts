/** Numbers that are known once the launch is. They are plain data, so that a geometry can cross between threads. */
import { evaluator } from "../ir/operators.ts";
import type { Operator, Type } from "../ir/types.ts";
import type { Sizes } from "./ir/types.ts";

export type Formula =
  | number
  /** A scalar's value, or an array's length. */
  | { readonly kind: "param"; readonly param: number }
  | { readonly kind: "extent"; readonly axis: 0 | 1 | 2 }
  /** An operator of the IR, on operands of these types. */
  | {
      readonly kind: "compute";
      readonly op: Operator;
      readonly args: readonly Formula[];
      readonly types: readonly Type[];
      readonly result: Type;
    }
  | { readonly kind: "trips"; readonly from: Formula; readonly to: Formula; readonly step: number }
  | { readonly kind: "sum" | "product"; readonly args: readonly Formula[] };

export function numberOf(arg: Sizes["args"][number]): number {
  return typeof arg === "object" ? arg.length : Number(arg);
}

/** A formula of constants needs no launch. */
export function evaluate(formula: Formula, launch?: Sizes): number {
  if (typeof formula === "number") return formula;
  switch (formula.kind) {
    case "param":
      return numberOf(launch!.args[formula.param]!);
    case "extent":
      return launch!.range[formula.axis];
    case "compute": {
      const { op, args, types, result } = formula;
      const [x = 0, y = 0, z = 0] = args.map((arg, at) =>
        types[at] === "i64" ? BigInt(evaluate(arg, launch)) : evaluate(arg, launch),
      );
      return Number(evaluator(op, types[0]!, result)(x, y, z));
    }
    case "trips":
      return Math.max(0, (evaluate(formula.to, launch) - evaluate(formula.from, launch)) / formula.step);
    case "sum":
      return formula.args.reduce<number>((sum, arg) => sum + evaluate(arg, launch), 0);
    case "product":
      return formula.args.reduce<number>((product, arg) => product * evaluate(arg, launch), 1);
  }
}

export function sum(...args: Formula[]): Formula {
  return folded({ kind: "sum", args }, args);
}

export function product(...args: Formula[]): Formula {
  return folded({ kind: "product", args }, args);
}

/** Constant folding. */
export function folded(formula: Formula, operands: readonly Formula[]): Formula {
  return operands.every((operand) => typeof operand === "number") ? evaluate(formula) : formula;
}
