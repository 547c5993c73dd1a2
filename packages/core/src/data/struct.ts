import { badArgument, checkCount, ELEMENT_TYPES, isRecord, refuseOptions } from "../checks.ts";
import type { ElementType } from "../elements.ts";
import { OffloadError } from "../errors.ts";
import { describeValue, messageOf } from "../messages.ts";
import { HostStructArray, type StructArray } from "./struct-array.ts";
import { areFieldTypes, type FieldTypes, isFieldName, layoutOf, STRUCT_LIMITS } from "./struct-layout.ts";

const FIELDS: unique symbol = Symbol.for("offload-ts.struct");
const ELEMENT: unique symbol = Symbol.for("offload-ts.struct.array");

/** The type of a parameter that is an array of structs, as `Body.array` is. */
export interface StructArrayType<Value = object> {
  readonly [ELEMENT]: StructType<Value>;
}

/** What `struct` makes. As the type of a parameter, it is passed by value. */
export interface StructType<Value = object> {
  readonly [FIELDS]: object;
  readonly array: StructArrayType<Value>;
  /** That many elements, all zeros. */
  alloc(length: number): StructArray<Value>;
  /** The elements that a buffer holds, without a copy. */
  view(buffer: ArrayBufferLike): StructArray<Value>;
}

/** The plain object that stands for a struct, as in `StructValue<typeof Body>`. */
export type StructValue<Type> = Type extends StructType<infer Value> ? Value : never;

/** The fields of what `struct` made; undefined for any other value. */
export function fieldsOfStruct(type: unknown): FieldTypes | undefined {
  return (type as StructType | undefined)?.[FIELDS] as FieldTypes | undefined;
}

/** The same for its `array`. */
export function fieldsOfStructArray(type: unknown): FieldTypes | undefined {
  return fieldsOfStruct((type as StructArrayType | undefined)?.[ELEMENT]);
}

function readFields(declared: unknown): FieldTypes {
  if (!isRecord(declared) || Object.keys(declared).length === 0) {
    throw badArgument("The argument of struct", 'an object of one or more fields, like { mass: "f32" }', declared);
  }
  const entries = Object.entries(declared).map(([name, type]) => {
    if (!isFieldName(name)) {
      throw new OffloadError("ARGUMENT", `A field cannot be named ${describeValue(name)}. Start it with a letter.`);
    }
    const own = ELEMENT_TYPES.includes(type as ElementType) ? type : fieldsOfStruct(type);
    if (own !== undefined) return [name, own];
    throw badArgument(`The type of the field ${name}`, `another struct, or one of ${ELEMENT_TYPES.join(", ")}`, type);
  });
  const fields: unknown = Object.freeze(Object.fromEntries(entries));
  if (areFieldTypes(fields)) return fields;
  throw new OffloadError(
    "ARGUMENT",
    `A struct can hold ${STRUCT_LIMITS.leaves} numbers, nested ${STRUCT_LIMITS.depth} deep, and this one goes beyond ` +
      "that. Put some of its fields in an array of their own.",
  );
}

function allocate(bytes: number): ArrayBuffer {
  try {
    return new ArrayBuffer(bytes);
  } catch (cause) {
    throw new OffloadError("OUT_OF_MEMORY", `The host cannot allocate ${bytes} bytes: ${messageOf(cause)}`, { cause });
  }
}

function isBuffer(value: unknown): value is ArrayBufferLike {
  return /^(?:Shared)?ArrayBuffer$/.test((value as ArrayBuffer | undefined)?.[Symbol.toStringTag] ?? "");
}

/**
 * A record of numbers and other structs, laid out as C lays it out.
 *
 * @example
 * const Point = struct({ x: "f32", y: "f32" });
 * const Body = struct({ mass: "f32", id: "u32", at: Point });
 * const move = kernel({ bodies: Body.array }, ({ bodies }, { i }) => {
 *   bodies[i]!.at.x += 1;
 * });
 * await device.run(move, 100, { bodies: Body.alloc(100) });
 */
export function struct<const Fields extends Readonly<Record<string, ElementType | StructType>>>(
  fields: Fields,
  ...extra: []
): StructType<{
  -readonly [Name in keyof Fields]: Fields[Name] extends StructType<infer Value>
    ? Value
    : Fields[Name] extends "i64" | "u64"
      ? bigint
      : number;
}>;
export function struct(declared: unknown, ...extra: []): StructType {
  refuseOptions("struct", extra);
  const fields = readFields(declared);
  const layout = layoutOf(fields);
  const type: StructType = Object.freeze({
    [FIELDS]: fields,
    array: Object.freeze({
      get [ELEMENT]() {
        return type;
      },
    }),
    alloc(length: number, ...rest: []) {
      refuseOptions("alloc", rest);
      return new HostStructArray(layout, allocate(checkCount("The length given to alloc", length) * layout.bytes));
    },
    view(buffer: ArrayBufferLike, ...rest: []) {
      if (!isBuffer(buffer)) throw badArgument("The argument of view", "an ArrayBuffer or a SharedArrayBuffer", buffer);
      if (typeof (rest as unknown[])[0] === "number") {
        throw new OffloadError("ARGUMENT", "view takes a whole buffer, and no offset. Use slice to copy a part.");
      }
      refuseOptions("view", rest);
      if (buffer.byteLength % layout.bytes === 0) return new HostStructArray(layout, buffer);
      throw new OffloadError(
        "ARGUMENT",
        `view was given ${buffer.byteLength} bytes, but each struct ${layout.text} has ${layout.bytes}. Give it a ` +
          "whole number of elements.",
      );
    },
  });
  return type;
}
