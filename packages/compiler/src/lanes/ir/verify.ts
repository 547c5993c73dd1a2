import { OPERATORS } from "../../ir/operators.ts";
import { typeName } from "../../ir/print.ts";
import { isInteger } from "../../ir/scalar-types.ts";
import { verifyCode } from "../../ir/verify.ts";
import { printLanes } from "./print.ts";
import {
  GATHERED_FIELDS,
  type LaneArray,
  type LaneKernel,
  type LaneStatement,
  type LaneValue,
  MAX_FIELDS,
  typeOfLaneElement,
} from "./types.ts";

/** The operands and results of the statements whose types never vary, as patterns. */
const SIGNATURES: Partial<Record<LaneStatement["kind"], RegExp>> = {
  splat: /^(\w+) -> \1x\d+$|^([iu]32 )+-> u16x\d+$/,
  iota: /^-> i32x\d+$/,
  any: /^boolx\d+ -> bool$/,
  bitmask: /^boolx\d+ -> i64$/,
  trailingZeros: /^i64 -> i32$/,
  first: /^([iuf]\d+)x\d+ -> \1$/,
  shuffle: /^([iuf]\d+x\d+) -> \1$/,
  slot: /^-> f64$/,
  prefetch: /^i64 ->$/,
  claim: /^-> i32$/,
  if: /^bool ->$/,
  fault: /^u32 u32 ->$/,
  log: /^(u32 )*->$/,
};

function isAccessTo({ array }: { array: LaneArray }, index: LaneValue, values: readonly LaneValue[]): boolean {
  const [{ lanes }] = values as [LaneValue];
  const isIndex = index.lanes === 1 ? isInteger(index.type) : index.type === "i32" && index.lanes === lanes;
  const holds = ({ type, bits }: LaneValue): boolean =>
    bits ? /8|16/.test(array.element) : type === typeOfLaneElement(array.element);
  return isIndex && values.every((value) => holds(value) && value.lanes === lanes);
}

function isWellTyped(statement: LaneStatement): boolean {
  const { args, results }: { args: readonly LaneValue[]; results: readonly LaneValue[] } = statement;
  const [index, ...others] = [...args, ...results] as [LaneValue, ...LaneValue[]];
  switch (statement.kind) {
    case "compute": {
      const { op } = statement;
      const { type, lanes, bits } = results[0]!;
      const isCount = (arg: LaneValue, at: number): boolean =>
        (op === "shl" || op === "shr") && at === 1 && arg.lanes === 1;
      if ((op === "div" || op === "rem") && isInteger(type) && lanes > 1) return false;
      const types = args.map((arg) => arg.type);
      return (
        OPERATORS[op].signature(types, type) &&
        args.every((arg, at) => isCount(arg, at) || (arg.lanes === lanes && arg.bits === bits))
      );
    }
    case "get":
    case "set":
      return typeName(index) === typeName(statement.variable);
    case "load":
    case "store": {
      const [value, mask] = statement.kind === "load" ? [results[0]!, args[1]] : [args[1]!, args[2]];
      return isAccessTo(statement, index, [value]) && (!mask || typeName(mask) === `boolx${value.lanes}`);
    }
    case "loadInterleaved":
    case "storeInterleaved": {
      const fits =
        index.lanes > 1 ? others.length === GATHERED_FIELDS : others.length > 1 && others.length <= MAX_FIELDS;
      return fits && others[0]!.lanes > 1 && isAccessTo(statement, index, others);
    }
    case "atomic":
      return results[0]!.lanes === 1 && isAccessTo(statement, index, others);
    default:
      return (SIGNATURES[statement.kind] ?? /^->$/).test(
        [...args.map(typeName), "->", ...results.map(typeName)].join(" "),
      );
  }
}

/** Throws if the lane IR breaks a rule of its types, lanes, masks or scopes. */
export function verifyLanes(kernel: LaneKernel): void {
  verifyCode(kernel, isWellTyped, printLanes);
}
