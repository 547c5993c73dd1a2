/** How the tables of this folder describe what an instruction computes for one lane. */

/**
 * How an operand reaches a function, and how its result is stored. A 64-bit integer is two signed words, low first.
 * `f16bits` and `f64bits` are reals left as their bits. `bit` is a lane's bit of a mask, or SCC; `lane` is its number.
 */
export type ValueType =
  "i16" | "u16" | "i32" | "u32" | "i64" | "u64" | "f16" | "f32" | "f64" | "f16bits" | "f64bits" | "bit" | "lane";

/**
 * A real result is rounded to its type afterwards. An integer result is wrapped, or saturated if the instruction
 * clamps, so sums are returned whole.
 */
export type Compute = (...operands: number[]) => number | boolean;

export interface Operation {
  readonly name: string;
  readonly operands: readonly ValueType[];
  /** The last operand is the old value of the target. */
  readonly accumulates: boolean;
  readonly result: ValueType;
  /** A second result, a bit: what `flagged` was given, or whether the first is not zero. */
  readonly flag: "flag" | "nonzero" | undefined;
  readonly compute: Compute;
}

/** The parts of a result that a function cannot return: the high word, then the flag. */
export const extra = new Int32Array(2);

export function wide(low: number, high: number): number {
  extra[0] = high;
  return low;
}

export function flagged(value: number, flag: boolean): number {
  extra[1] = +flag;
  return value;
}

/** A signature reads "i32 i32 -> i32 nonzero". `&` before the last operand says that it is the target. */
export function operations(signature: string, computes: Record<string, Compute>): Operation[] {
  const [operands = "", results = ""] = signature.split(" -> ");
  const [result, flag] = results.split(" ") as [ValueType, Operation["flag"]];
  const shape = {
    operands: operands.replace("&", "").split(" ") as ValueType[],
    accumulates: operands.includes("&"),
    result,
    flag,
  };
  return Object.entries(computes).map(([name, compute]) => ({ name, compute, ...shape }));
}

export function isWide(type: ValueType): boolean {
  return type.includes("64");
}

export function isHalf(type: ValueType): boolean {
  return type.includes("16");
}
