/** Operations whose result is known without running them. */
import { evaluator } from "./operators.ts";
import { isReal, machineType } from "./scalar-types.ts";
import type { Constant, Operator, Type, Value } from "./types.ts";

export function constant(type: Type, value: number): Constant {
  return { kind: "constant", type, value: type === "f32" ? Math.fround(value) : isReal(type) ? value : value + 0 };
}

export const TRUE = constant("bool", 1);
export const FALSE = constant("bool", 0);

export function sameValue(a: Value, b: Value): boolean {
  if (a.kind === "temp") return b.kind === "temp" && a.id === b.id;
  return b.kind === "constant" && a.type === b.type && Object.is(a.value, b.value);
}

/** Equal for the same values. */
export function keyOfValue(value: Value): string {
  return value.kind === "temp" ? `%${value.id}` : `${Object.is(value.value, -0) ? "-0" : value.value}${value.type}`;
}

function is(value: Value | undefined, wanted: number): boolean {
  return value?.kind === "constant" && Object.is(value.value, wanted);
}

function foldConstants(op: Operator, type: Type, args: readonly Constant[]): Value | undefined {
  // Targets may round it once or twice, and one kernel should not mix the two.
  if (op === "mulAdd") return undefined;
  const [a = 0, b = 0, c = 0] = args.map((arg) => (machineType(arg.type) === "i64" ? BigInt(arg.value) : arg.value));
  const result = evaluator(op, args[0]!.type, type)(a, b, c);
  // A whole number past 2^53 is left to its check. Other bits fold if a constant can hold them.
  const value = Number(result);
  const isHeld =
    typeof result !== "bigint" || (BigInt(value) === result && (type === "b64" || Math.abs(value) <= 2 ** 53));
  return isHeld ? constant(type, value) : undefined;
}

function foldIdentity(op: Operator, type: Type, args: readonly Value[]): Value | undefined {
  const [a, b, c] = args as [Value, Value, Value];
  const zero = isReal(type) ? -0 : 0;
  const ones = type === "bool" ? 1 : type === "u32" ? 2 ** 32 - 1 : -1;
  const without = (neutral: number): Value | undefined => (is(b, neutral) ? a : is(a, neutral) ? b : undefined);
  const absorbed = (absorbing: number): Value | undefined => (is(b, absorbing) ? b : is(a, absorbing) ? a : undefined);
  switch (op) {
    case "add":
      return without(zero);
    case "mul":
      // A whole factor must stay even beside a zero, since working it out may overflow.
      return without(1) ?? (isReal(type) || type === "i64" ? undefined : absorbed(0));
    case "sub":
    case "shl":
    case "shr":
      return is(b, 0) ? a : undefined;
    case "div":
      return is(b, 1) ? a : undefined;
    case "rem":
      return is(b, 1) ? constant(type, 0) : undefined;
    case "and":
      return without(ones) ?? absorbed(0) ?? (sameValue(a, b) ? a : undefined);
    case "or":
      return without(0) ?? absorbed(ones) ?? (sameValue(a, b) ? a : undefined);
    case "min":
    case "max":
      return isReal(type) ? without(op === "min" ? Infinity : -Infinity) : undefined;
    case "xor":
      return without(0);
    case "convert":
      return a.type === type ? a : undefined;
    case "select":
      if (a.kind === "constant") return a.value ? b : c;
      if (sameValue(b, c)) return b;
      return type === "bool" && is(b, 1) && is(c, 0) ? a : undefined;
    default:
      return undefined;
  }
}

/** The result of an operation, if it is a constant or one of the operands. */
export function fold(op: Operator, type: Type, args: readonly Value[]): Value | undefined {
  return args.every((arg) => arg.kind === "constant") ? foldConstants(op, type, args) : foldIdentity(op, type, args);
}
