/** Shaped arrays and structs as plain JavaScript has them: nested arrays, and arrays of objects. */

import { type Shaped, type StructArray, type StructType, struct } from "@offload-ts/core";
import { type Declaration, declarationOf, isHalf, layoutOf, type StructLayout } from "@offload-ts/core/internal";
import { ARRAY_CLASSES, type ElementType, type TypedArray } from "@offload-ts/core/plugin";
import { same } from "./check.ts";
import { halfBits, halfValue } from "./halves.ts";
import { viewLike } from "./plain.ts";

export type Arguments = Record<string, unknown>;

type Fields = Record<string, unknown>;

interface Cell {
  get(): unknown;
  set(value: unknown): void;
}

/** Thrown where a kernel fails with `BOUNDS`. */
export class OutOfBounds extends Error {}

function cellAt(data: TypedArray, type: ElementType, at: number): Cell {
  return {
    get: () => (isHalf(type) ? halfValue(type, data[at] as number) : data[at]),
    set(value) {
      data[at] = (isHalf(type) ? halfBits(type, value as number) : value) as never;
    },
  };
}

/** An array whose elements are found by `cellOf`. It has an array's methods, and a typed array's `subarray`. */
function arrayOfCells(length: number, cellOf: (index: number) => Cell): unknown[] {
  const cell = (key: string | symbol): Cell | undefined => {
    if (typeof key === "symbol" || String(Number(key)) !== key) return undefined;
    if (/^\d+$/.test(key) && Number(key) < length) return cellOf(Number(key));
    throw new OutOfBounds(`index ${key} of ${length}`);
  };
  const subarray = (begin?: number, end?: number): unknown[] => {
    const kept = Array.from({ length }, (_, at) => at).slice(begin, end);
    return arrayOfCells(kept.length, (at) => cellOf(kept[at]));
  };
  return new Proxy(new Array<unknown>(length), {
    has: (target, key) => key in target || Number(key) < length,
    get: (target, key) => (key === "subarray" ? subarray : (cell(key)?.get() ?? Reflect.get(target, key))),
    set(_, key, value) {
      cell(key)!.set(value);
      return true;
    },
  });
}

function nestedArrays({ data, shape, stride, offset = 0 }: Shaped<TypedArray>, type: ElementType): unknown[] {
  const steps = stride ?? shape.map((_, axis) => shape.slice(axis + 1).reduce((all, extent) => all * extent, 1));
  const along = (axis: number, start: number): unknown[] => {
    const placeOf = (index: number): number => start + index * steps[axis];
    if (axis === shape.length - 1) return arrayOfCells(shape[axis], (index) => cellAt(data, type, placeOf(index)));
    const rows = Array.from({ length: shape[axis] }, (_, index) => along(axis + 1, placeOf(index)));
    return arrayOfCells(rows.length, (index) => ({ get: () => rows[index], set() {} }));
  };
  return along(0, offset);
}

/** A variable of that type. It converts a number as a typed array does, and takes a copy of an object. */
function variableOf(type: ElementType | StructLayout, first: unknown): Cell {
  let object: Fields;
  const cell: Cell =
    typeof type === "string"
      ? cellAt(new ARRAY_CLASSES[type](1), type, 0)
      : {
          get: () => object,
          set(value) {
            object = objectOf(type, value as Fields);
          },
        };
  cell.set(first);
  return cell;
}

function objectOf({ fields }: StructLayout, value: Fields): Fields {
  const properties = fields.map(({ name, type }) => [name, { ...variableOf(type, value[name]), enumerable: true }]);
  return Object.defineProperties({}, Object.fromEntries(properties));
}

function structTypeOf({ fields }: StructLayout): StructType {
  const types = fields.map(({ name, type }) => [name, typeof type === "string" ? type : structTypeOf(type)]);
  return struct(Object.fromEntries(types));
}

export function declarationsOf(params: object): Declaration[] {
  return Object.entries(params).map(([name, type]) => declarationOf(name, type)!);
}

/** All the memory behind an array of any kind. */
function bufferOf(argument: unknown): ArrayBufferLike {
  return ((argument as Shaped<TypedArray>).data ?? (argument as StructArray)).buffer;
}

/** Copies of the arrays, which overlap as the originals do. */
export function cloneData(declarations: readonly Declaration[], args: Arguments): Arguments {
  const copies = new Map<ArrayBufferLike, ArrayBufferLike>();
  const copyOf = (buffer: ArrayBufferLike): ArrayBufferLike =>
    copies.get(buffer) ?? copies.set(buffer, buffer.slice(0)).get(buffer)!;
  const flat = (array: TypedArray): TypedArray => viewLike(array, copyOf(array.buffer), array.byteOffset, array.length);
  const clone = (declaration: Declaration, value: unknown): unknown => {
    if (declaration.kind === "array") return flat(value as TypedArray);
    if (declaration.kind === "structs") return structTypeOf(layoutOf(declaration.fields)).view(copyOf(bufferOf(value)));
    if (declaration.kind !== "shaped") return value;
    const { data, shape, stride, offset } = value as Shaped<TypedArray>;
    return { data: flat(data), shape, stride, offset };
  };
  return Object.fromEntries(declarations.map((each) => [each.name, clone(each, args[each.name])]));
}

/** Expects each array, and every byte around and between its elements, to be as its twin's. */
export function sameData(declarations: readonly Declaration[], args: Arguments, twins: Arguments, where: string): void {
  for (const { name, kind } of declarations) {
    if (kind === "scalar" || kind === "struct") continue;
    const elementsOf = (value: unknown): unknown => {
      if (kind !== "structs") return kind === "shaped" ? (value as Shaped).data : value;
      return Array.from({ length: (value as StructArray).length }, (_, at) => (value as StructArray).get(at));
    };
    const [elements, buffer] = [elementsOf(args[name]), bufferOf(args[name])];
    same(elements, elementsOf(twins[name]), `${where}, ${name}`);
    if ((elements as TypedArray).byteLength === buffer.byteLength) continue;
    same(new Uint8Array(buffer), new Uint8Array(bufferOf(twins[name])), `${where}, the bytes of the buffer of ${name}`);
  }
}

/** Calls `run` with the arguments as a body sees them, and leaves in the arrays what it stored. */
export function withPlainData<T>(declarations: readonly Declaration[], args: Arguments, run: (plain: never) => T): T {
  const elements = new Map<StructArray, Cell[]>();
  const plain = (declaration: Declaration, value: unknown): unknown => {
    if (declaration.kind === "shaped") return nestedArrays(value as Shaped<TypedArray>, declaration.type);
    if (declaration.kind === "array" && isHalf(declaration.type)) {
      return arrayOfCells((value as TypedArray).length, (at) => cellAt(value as TypedArray, declaration.type, at));
    }
    if (declaration.kind === "struct") return objectOf(layoutOf(declaration.fields), value as Fields);
    if (declaration.kind !== "structs") return value;
    const [array, layout] = [value as StructArray, layoutOf(declaration.fields)];
    const cells = Array.from({ length: array.length }, (_, at) => variableOf(layout, array.get(at)));
    elements.set(array, cells);
    return arrayOfCells(cells.length, (at) => cells[at]);
  };
  const result = run(
    Object.fromEntries(declarations.map((each) => [each.name, plain(each, args[each.name])])) as never,
  );
  for (const [array, cells] of elements) for (const [at, cell] of cells.entries()) array.set(at, cell.get() as object);
  return result;
}
