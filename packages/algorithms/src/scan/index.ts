import { type ElementType, OffloadError, type Queue } from "@offload-ts/core";
import {
  badArgument,
  checkChoice,
  checkKeys,
  isBigIntType,
  runSequence,
  type Sequence,
} from "@offload-ts/core/internal";
import {
  type AlgorithmOptions,
  type AnyArray,
  checkArray,
  checkFlag,
  coincide,
  copyOf,
  type ElementOf,
  overlap,
} from "../arguments.ts";
import { sharedByText } from "../closures.ts";
import { type Custom, isReal, OPERATORS, type Operator } from "./monoid.ts";
import { queueScan } from "./steps.ts";

export interface ScanOptions<Value = number> extends AlgorithmOptions {
  /** `"+"` by default. `combine` is in the kernel language, and must be associative. */
  readonly op?:
    | Operator
    | { readonly identity: Value; readonly combine: (earlier: Value, later: Value) => Value }
    | undefined;
  /** Each total leaves out its own element, so the first is the identity. */
  readonly exclusive?: boolean | undefined;
}

function checkOperator(sequence: Sequence, given: unknown, out: ElementType): Operator | Custom {
  const what = "The option op of scan";
  if (typeof given !== "object") return checkChoice(what, given, OPERATORS);
  const { identity, combine } = checkKeys(what, given, ["identity", "combine"]);
  const kind = isBigIntType(out) ? "bigint" : "number";
  if (typeof identity !== kind) throw badArgument(`The identity of a scan into ${out}`, `a ${kind}`, identity);
  if (typeof combine !== "function") throw badArgument("The combine of scan", "a function of two values", combine);
  const own = combine as Custom["combine"];
  // A graph reads the outer values again at each replay, so it needs the very closure.
  return { identity: identity as number, combine: sequence.isRecorded ? own : sharedByText(own) };
}

function checkTypes(op: Operator | Custom, out: ElementType, input: ElementType): void {
  const refuse = (problem: string): never => {
    throw new OffloadError("ARGUMENT", `scan cannot total ${input} elements into an output of ${out}${problem}.`);
  };
  if (op === "&&" || op === "||") return;
  if (isReal(input) && !isReal(out)) refuse(", which would drop their fractions. Give an output of reals");
  if (isBigIntType(input) && !isBigIntType(out)) refuse(". Give an output of i64 or u64");
  if (isReal(out) && (op === "&" || op === "|" || op === "^")) refuse(` by "${op}". Give an output of integers`);
}

/**
 * Stores the running totals of `input` in `out`, which may be the same array. Integers wrap as a store does.
 *
 * @example
 * await scan(device, offsets, counts, { exclusive: true });
 */
export function scan<Out extends AnyArray>(
  on: Queue,
  out: Out,
  input: AnyArray,
  options?: ScanOptions<ElementOf<Out>>,
): Promise<void> {
  return runSequence(on, { name: "scan", options, optionKeys: ["op", "exclusive"], written: [out] }, (sequence) => {
    const [to, from] = [checkArray(sequence, "output", out), checkArray(sequence, "input", input)];
    const { op: given = "+" } = sequence.options;
    const op = checkOperator(sequence, given, to.type);
    const exclusive = checkFlag(sequence, "exclusive");
    checkTypes(op, to.type, from.type);
    if (to.length !== from.length) {
      const lengths = `The output of scan has ${to.length} elements, but its input has ${from.length}`;
      throw new OffloadError("ARGUMENT", `${lengths}. Give arrays of one length.`);
    }
    if (from.length === 0) return undefined;
    sequence.map([from.array], [to.array]);
    const isInTheWay = overlap(to, from) && !(coincide(to, from) && to.type === from.type);
    queueScan(sequence, to, isInTheWay ? { ...from, array: copyOf(sequence, from) } : from, op, exclusive);
    return undefined;
  });
}
