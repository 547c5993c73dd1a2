/** Shaped arrays: a flat array, and the dope vector that finds an element in it by a subscript for each axis. */
import { badArgument, isRecord } from "../checks.ts";
import { type DeviceArray, type ElementType, elementTypeOf, lengthOf, type TypedArray } from "../elements.ts";
import { OffloadError } from "../errors.ts";

/**
 * An array with several axes, as the `ndarray` package has it. Element `[i][j]` is
 * `data[offset + i * stride[0] + j * stride[1]]`.
 */
export interface Shaped<Data = TypedArray | DeviceArray> {
  readonly data: Data;
  /** The length of each axis. */
  readonly shape: readonly number[];
  /** In elements, for each axis; it may be 0 or negative. By default the rows follow one another. */
  readonly stride?: readonly number[] | undefined;
  /** 0 by default. */
  readonly offset?: number | undefined;
}

export interface DopeVector {
  readonly shape: readonly number[];
  readonly stride: readonly number[];
  readonly offset: number;
}

/** A shaped array that has been checked. Its elements all lie from `first` up to `end` of `data`. */
export interface ShapedArray extends DopeVector {
  readonly data: TypedArray | DeviceArray;
  readonly type: ElementType;
  readonly first: number;
  readonly end: number;
}

const MAX_RANK = 32;

/** Whether a value is meant as a shaped array, even a wrong one. */
export function isShaped(value: unknown): value is Record<string, unknown> {
  return isRecord(value) && ("data" in value || "shape" in value);
}

export function volumeOf(shape: readonly number[]): number {
  return shape.includes(0) ? 0 : shape.reduce((count, extent) => count * extent, 1);
}

export function rowMajor(shape: readonly number[]): number[] {
  const stride = new Array<number>(shape.length);
  for (let axis = shape.length - 1, step = 1; axis >= 0; step *= shape[axis--]!) stride[axis] = step;
  return stride;
}

/** The axes along which the elements differ, as lengths and positive strides, from the shortest stride up. */
export function axesInMemoryOrder({ shape, stride }: DopeVector): { axis: number; extent: number; step: number }[] {
  const axes = shape.map((extent, axis) => ({ axis, extent, step: Math.abs(stride[axis]!) }));
  return axes.filter(({ extent, step }) => extent > 1 && step > 0).sort((a, b) => a.step - b.step);
}

/** Whether some of the data between its first and last elements is not its own. */
export function hasGaps(array: DopeVector): boolean {
  let covered = 1;
  for (const { extent, step } of axesInMemoryOrder(array)) {
    if (step > covered) return true;
    covered += (extent - 1) * step;
  }
  return false;
}

/** Whether no two subscripts can find one element: each stride is longer than the shorter ones can make up. */
export function hasDistinctElements(array: DopeVector): boolean {
  let [covered, count] = [1, 1];
  for (const { extent, step } of axesInMemoryOrder(array)) {
    if (step < covered) return false;
    covered += (extent - 1) * step;
    count *= extent;
  }
  return count === volumeOf(array.shape);
}

function partOf(part: string, what: string): string {
  return `The ${part} of ${what[0]!.toLowerCase()}${what.slice(1)}`;
}

/** A copy of a list of whole numbers, or undefined. `ndarray` may hold a typed array there. */
function readIntegers(list: unknown, length: number | undefined, least: number): number[] | undefined {
  if (!Array.isArray(list) && elementTypeOf(list) === undefined) return undefined;
  const given = list as readonly number[];
  if (given.length !== (length ?? Math.min(given.length, MAX_RANK))) return undefined;
  const copy = new Array<number>(given.length);
  for (let at = 0; at < copy.length; at++) {
    const value = given[at]!;
    if (!Number.isSafeInteger(value) || value < least) return undefined;
    // Adding 0 turns -0 into 0.
    copy[at] = value + 0;
  }
  return copy;
}

/** A `DeviceArray` is known here by its looks; whoever uses its memory finds out the rest. */
function typeOfData(data: unknown): ElementType | undefined {
  const device = isRecord(data) && typeof data.subarray === "function" ? (data as unknown as DeviceArray) : undefined;
  return elementTypeOf(data) ?? device?.type;
}

/** Throws `ARGUMENT`, naming the value as `what`. Without a `rank`, any number of axes will do. */
export function readShaped(value: unknown, what: string, rank?: number): ShapedArray {
  if (!isShaped(value)) {
    const example = ["planes", "rows", "columns"].slice(-(rank ?? 2)).join(", ");
    throw badArgument(what, `a shaped array, like { data, shape: [${example}] }`, value);
  }
  const { data, shape: givenShape, stride: givenStride, offset = 0 } = value as unknown as Shaped;
  const type = typeOfData(data);
  if (type === undefined) throw badArgument(partOf("data", what), "a typed array or a DeviceArray", data);
  const shape = readIntegers(givenShape, rank, 0);
  if (shape === undefined) {
    const allowed = `a list of ${rank ?? `at most ${MAX_RANK}`} whole numbers, each 0 or more`;
    throw badArgument(partOf("shape", what), allowed, givenShape);
  }
  const stride = givenStride === undefined ? rowMajor(shape) : readIntegers(givenStride, shape.length, -Infinity);
  if (stride === undefined) {
    throw badArgument(partOf("stride", what), `a list of ${shape.length} whole numbers, as its shape is`, givenStride);
  }
  if (!Number.isSafeInteger(offset)) throw badArgument(partOf("offset", what), "a whole number", offset);
  if (shape.includes(0)) return { data, type, shape, stride: stride.fill(0), offset: 0, first: 0, end: 0 };

  let [first, last] = [offset, offset];
  for (let axis = 0; axis < shape.length; axis++) {
    const reach = (shape[axis]! - 1) * stride[axis]!;
    if (reach < 0) first += reach;
    else last += reach;
  }
  const length = ArrayBuffer.isView(data) ? lengthOf(data) : data.length;
  if (first >= 0 && last < length) return { data, type, shape, stride, offset, first, end: last + 1 };
  throw new OffloadError(
    "ARGUMENT",
    `${what} has the shape [${shape.join(", ")}], the stride [${stride.join(", ")}] and the offset ${offset}, which ` +
      `reach element ${first < 0 ? first : last} of its data, but that has ${length} elements.`,
  );
}
