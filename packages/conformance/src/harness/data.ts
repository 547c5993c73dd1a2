import type { NumberType, TypedArrays } from "@offload-ts/core/internal";
import { ARRAY_CLASSES } from "@offload-ts/core/plugin";

type Maker<T extends NumberType> = (
  contents: number | readonly number[],
  element?: (index: number) => number,
) => TypedArrays[T];

/** An array from its elements, or from a length and a function of the index. */
export function arrayOf<T extends NumberType>(type: T): Maker<T> {
  return (contents, element) => {
    const array = new ARRAY_CLASSES[type](typeof contents === "number" ? contents : contents.length);
    if (typeof contents !== "number") array.set(contents);
    if (element) for (let index = 0; index < array.length; index++) array[index] = element(index);
    return array as TypedArrays[T];
  };
}

export const NUMBER_TYPES: readonly NumberType[] = ["f32", "f64", "i32", "u32", "i16", "u16", "i8", "u8", "u8c"];

export const f32s = arrayOf("f32");
export const f64s = arrayOf("f64");
export const i32s = arrayOf("i32");
export const u32s = arrayOf("u32");
export const u8s = arrayOf("u8");

/** Two lists that hold every pair of `left` and `right` between them. */
export function pairs(left: readonly number[], right = left): [number[], number[]] {
  return [left.flatMap((value) => right.map(() => value)), left.flatMap(() => right)];
}

/** Whole numbers from `low` to `high` in an order with no pattern that vector lanes could share. */
export function scattered(low: number, high: number): (index: number) => number {
  return (index) => {
    const mixed = Math.imul(index + 1, 0x9e3779b1);
    return low + (((Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b) >>> 0) >>> 3) % (high - low + 1));
  };
}

export const I32_EDGES = [0, 1, -1, 2, -2, 7, -7, 31, 32, 33, 255, -256, 65536, 16777217, 2 ** 31 - 1, -(2 ** 31)];
export const U32_EDGES = [0, 1, 2, 7, 31, 32, 255, 65535, 16777217, 2 ** 31 - 1, 2 ** 31, 2 ** 31 + 1, 2 ** 32 - 1];
export const SPECIAL_REALS = [NaN, Infinity, -Infinity, 0, -0, 1, -1, 0.5, -2.5];
