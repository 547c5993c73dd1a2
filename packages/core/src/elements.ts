/// <reference lib="esnext.disposable" preserve="true" />

/** The typed array behind each element type. */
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
}

export type TypedArray = TypedArrays[ElementType];

export type ElementTypeOf<Array> = {
  [Type in ElementType]: Array extends TypedArrays[Type] ? Type : never;
}[ElementType];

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

const TYPES_BY_TAG = new Map<unknown, ElementType>(
  Object.entries(ARRAY_CLASSES).map(([type, arrayClass]) => [arrayClass.name, type as ElementType]),
);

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
  const Class = ARRAY_CLASSES[type];
  if (Object.getPrototypeOf(array) === Class.prototype) return array;
  return new Class(Reflect.get(BUILT_IN, "buffer", array), Reflect.get(BUILT_IN, "byteOffset", array), lengthOf(array));
}

export function viewOf(type: ElementType, buffer: ArrayBufferLike, byteOffset: number, length: number): TypedArray {
  return new ARRAY_CLASSES[type](buffer as ArrayBuffer, byteOffset, length);
}

export function elementBytes(type: ElementType): number {
  return ARRAY_CLASSES[type].BYTES_PER_ELEMENT;
}
