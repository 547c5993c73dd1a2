/// <reference lib="esnext.disposable" preserve="true" />

import { isHalf, toHalfBits } from "./halves.ts";

/** The typed array behind each element type. That of a 16-bit real holds its bits. */
export const ARRAY_CLASSES = {
  f32: Float32Array,
  f64: Float64Array,
  i32: Int32Array,
  u32: Uint32Array,
  i16: Int16Array,
  u16: Uint16Array,
  i8: Int8Array,
  u8: Uint8Array,
  u8c: Uint8ClampedArray,
  f16: Uint16Array,
  bf16: Uint16Array,
  i64: BigInt64Array,
  u64: BigUint64Array,
} as const;

export type ElementType = keyof typeof ARRAY_CLASSES;

export interface TypedArrays {
  f32: Float32Array;
  f64: Float64Array;
  i32: Int32Array;
  u32: Uint32Array;
  i16: Int16Array;
  u16: Uint16Array;
  i8: Int8Array;
  u8: Uint8Array;
  u8c: Uint8ClampedArray;
  f16: Uint16Array;
  bf16: Uint16Array;
  i64: BigInt64Array;
  u64: BigUint64Array;
}

/** `Float16Array`, where the program's libraries of types have it. */
type HalfArray = typeof globalThis extends { Float16Array: { prototype: infer Array } } ? Array : never;

export type TypedArray = TypedArrays[ElementType] | HalfArray;

/** The types whose typed arrays hold the numbers themselves. */
export type NumberType = Exclude<ElementType, "f16" | "bf16" | "i64" | "u64">;

export type NumberArray = TypedArrays[NumberType];

export type ElementTypeOf<Array> = Array extends HalfArray
  ? "f16"
  : { [Type in ElementType]: Array extends TypedArrays[Type] ? Exclude<Type, "f16" | "bf16"> : never }[ElementType];

/**
 * The same as `Array`. TypeScript explains a mismatch by the first member that differs, which is then the class's
 * name and not the callback of some method.
 */
type Named<Array extends TypedArray> = { readonly [Symbol.toStringTag]: Array[typeof Symbol.toStringTag] } & Array;

/** The arrays that {@link holds} elements of a type. */
export type ArrayOf<Type extends ElementType> =
  | { [Each in Type]: Named<TypedArrays[Each]> }[Type]
  | DeviceArray<Type>
  | (Type extends "f16" | "bf16" ? DeviceArray<"u16"> : never)
  | (Type extends "f16" ? HalfArray : never);

/** An array in a device's own memory, from `device.from`, `device.alloc` or `device.global`. */
export interface DeviceArray<Type extends ElementType = ElementType> {
  readonly type: Type;
  readonly length: number;
  /** A view of the same memory. The arguments are those of a typed array's `subarray`. */
  subarray(begin?: number, end?: number): DeviceArray<Type>;
  /** A new typed array with its contents, after the work that any queue has been given so far to write it. */
  read(): Promise<TypedArrays[Type]>;
  /** Frees the memory behind this array and all its views, once the work that was already queued is done with it. */
  free(): void;
  [Symbol.dispose](): void;
}

const TYPES_BY_TAG = new Map<unknown, ElementType>([["Float16Array", "f16"]]);
for (const [type, { name }] of Object.entries(ARRAY_CLASSES)) {
  if (!isHalf(type)) TYPES_BY_TAG.set(name, type as ElementType);
}

/** Its elements are BigInts. */
export function isBigIntType(type: string): type is "i64" | "u64" {
  return type === "i64" || type === "u64";
}

/** Whether an array of the type `given` can stand for one of `wanted`: the bits of 16-bit reals do. */
export function holds(given: ElementType, wanted: ElementType): boolean {
  return given === wanted || (given === "u16" && isHalf(wanted));
}

/** The element type of a typed array, from any realm; undefined for every other value. */
export function elementTypeOf(value: unknown): ElementType | undefined {
  return ArrayBuffer.isView(value) ? TYPES_BY_TAG.get((value as TypedArray)[Symbol.toStringTag]) : undefined;
}

const BUILT_IN: object = Object.getPrototypeOf(Uint8Array.prototype);

/** A subclass may give `length` a meaning of its own, as a vector's does. */
export function lengthOf(array: TypedArray): number {
  return Reflect.get(BUILT_IN, "length", array);
}

/** The same elements, with nothing that a subclass has changed. The buffer must not be detached. */
export function plainView(array: TypedArray, type: ElementType): TypedArray {
  if (Object.getPrototypeOf(array) === ARRAY_CLASSES[type].prototype) return array;
  return viewOf(
    type,
    Reflect.get(BUILT_IN, "buffer", array),
    Reflect.get(BUILT_IN, "byteOffset", array),
    lengthOf(array),
  );
}

export function viewOf(type: ElementType, buffer: ArrayBufferLike, byteOffset: number, length: number): TypedArray {
  return new ARRAY_CLASSES[type](buffer as ArrayBuffer, byteOffset, length);
}

/** A new array of these values, each converted as a store converts it. */
export function arrayOfValues(type: ElementType, values: ArrayLike<number | bigint>): TypedArray {
  const array = new ARRAY_CLASSES[type](values.length);
  const stored = isHalf(type) ? Array.from(values, (value) => toHalfBits(type, value as number)) : values;
  array.set(stored as ArrayLike<never>);
  return array;
}

export function elementBytes(type: ElementType): number {
  return ARRAY_CLASSES[type].BYTES_PER_ELEMENT;
}
