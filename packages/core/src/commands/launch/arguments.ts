import type { LaunchFacts, NarrowType, Param, ScalarType } from "../../abi/program.ts";
import { badArgument } from "../../checks.ts";
import { labelsOf } from "../../data/named-arguments.ts";
import { ARRAY_CLASSES, type ElementType, holds } from "../../elements.ts";
import { OffloadError } from "../../errors.ts";
import { isHalf, toHalfBits } from "../../halves.ts";
import { type AnyKernel, DEFINITION } from "../../kernel.ts";
import { DeviceRange } from "../../memory/allocation.ts";
import type { DeviceState } from "../../memory/device.ts";
import { overlapGroups } from "../../memory/host-buffer.ts";
import { type Operand, operandOf } from "../../memory/operand.ts";
import { withArticle } from "../../messages.ts";
import { isArray, type Placed } from "./placement.ts";
import type { Shape } from "./range.ts";

export { labelsOf, valuesOf } from "../../data/named-arguments.ts";

export type Argument = number | bigint | Operand;

export type Definition = AnyKernel[typeof DEFINITION];

export function definitionOf(kernel: unknown, call: string): Definition {
  const definition = (kernel as AnyKernel | undefined)?.[DEFINITION];
  if (definition !== undefined) return definition;
  throw badArgument(`The first argument of ${call}`, "a kernel from kernel() or kernelFromImages()", kernel);
}

export function readArguments(kernel: Definition, values: readonly unknown[], device: DeviceState): Argument[] {
  const names = labelsOf(kernel);
  return kernel.params.map((param: Param, index) => {
    const [value, what] = [values[index], names[index]!];
    if (param.array) {
      // Plugins give an empty array the address 0.
      const isNull = value === null && kernel.kind === "images";
      return readArray(param.type, isNull ? new ARRAY_CLASSES[param.type](0) : value, what, device);
    }
    const scalar = readScalar(param, value);
    if (scalar === undefined) throw badArgument(what, SCALARS[param.narrow ?? param.type], value);
    return scalar;
  });
}

function readArray(type: ElementType, value: unknown, what: string, device: DeviceState): Operand {
  const operand = operandOf(value, what);
  if (operand === undefined || !holds(operand.type, type)) {
    const host = `${type === "f16" ? "a Float16Array, " : ""}${withArticle(ARRAY_CLASSES[type].name)}`;
    const allowed = `${host}${isHalf(type) ? " of the bits," : ""} or a DeviceArray of ${type}`;
    if (!(value instanceof DeviceRange)) throw badArgument(what, allowed, value);
    throw new OffloadError("ARGUMENT", `${what} must be ${allowed}, but is a DeviceArray of ${value.type}.`);
  }
  if (operand.host !== undefined || operand.allocation.device === device) return operand;
  const home = operand.allocation.device;
  throw new OffloadError(
    "ARGUMENT",
    `${what} is a DeviceArray on ${home.id}${home.session === device.session ? "" : " of another runtime"}, but the ` +
      `launch is on ${device.id}. Move its contents here with copy.`,
  );
}

const SCALARS: Record<ScalarType | NarrowType, string> = {
  i8: "a whole number from -128 to 127",
  u8: "a whole number from 0 to 255",
  i16: "a whole number from -32768 to 32767",
  u16: "a whole number from 0 to 65535",
  f16: "a number",
  bf16: "a number",
  f32: "a number",
  f64: "a number",
  i32: "a whole number from -2147483648 to 2147483647",
  u32: "a whole number from 0 to 4294967295",
  bool: "true or false",
  i64: "a bigint or safe integer from -2^63 to 2^63 - 1",
  u64: "a bigint or safe integer from 0 to 2^64 - 1",
};

/** The value as the device gets it; undefined if it is not one of that type. */
export function readScalar(
  { type, structBytes, narrow }: Param & { array: false },
  value: unknown,
): number | bigint | undefined {
  if (structBytes !== undefined) return value as bigint;
  if (type === "bool") return typeof value === "boolean" ? Number(value) : undefined;
  if (type === "i64" || type === "u64") {
    const whole = Number.isSafeInteger(value) ? BigInt(value as number) : value;
    const wrap = type === "i64" ? BigInt.asIntN : BigInt.asUintN;
    return typeof whole === "bigint" && wrap(64, whole) === whole ? whole : undefined;
  }
  if (typeof value !== "number") return undefined;
  if (narrow !== undefined) {
    if (isHalf(narrow)) return toHalfBits(narrow, value);
    return ARRAY_CLASSES[narrow].of(value)[0] === value ? value : undefined;
  }
  if (type === "f32" || type === "f64") return type === "f32" ? Math.fround(value) : value;
  const wrapped = type === "i32" ? value | 0 : value >>> 0;
  return wrapped === value ? wrapped : undefined;
}

/** What the compiler may rely on. Device copies keep their host's offset, so alignment is known before they exist. */
export function factsOf({ rank, range }: Shape, args: readonly (Argument | Placed)[]): LaunchFacts {
  const values = new Array<number>(args.length);
  let aligned = true;
  let overlap = false;
  for (let index = 0; index < args.length; index++) {
    const argument = args[index]!;
    values[index] = isArray(argument) ? argument.length : Number(argument);
    if (!isArray(argument) || argument.length === 0) continue;
    if (argument.start % 16 !== 0 || argument.allocation?.storage.aligned === false) aligned = false;
    for (let earlier = 0; earlier < index && !overlap; earlier++) {
      const other = args[earlier]!;
      overlap =
        isArray(other) && other.owner === argument.owner && other.start < argument.end && argument.start < other.end;
    }
  }
  const { aliases, starts } = overlap ? overlapsOf(args) : APART;
  return { rank, range, values, aliases, starts, aligned };
}

const APART = { aliases: undefined, starts: undefined };

function overlapsOf(args: readonly (Argument | Placed)[]): Pick<LaunchFacts, "aliases" | "starts"> {
  const starts = args.map(() => 0);
  const aliases = args.map((_, position) => position);
  const arrays = args.flatMap((argument, position) =>
    isArray(argument) && argument.length > 0 ? [{ ...argument, position }] : [],
  );
  const groups = overlapGroups(arrays);
  for (const { members } of groups) {
    const lowest = Math.min(...members.map(({ position }) => position));
    const first = Math.min(...members.map(({ start }) => start));
    for (const { position, start } of members) [aliases[position], starts[position]] = [lowest, start - first];
  }
  return groups.length < arrays.length ? { aliases, starts } : APART;
}
