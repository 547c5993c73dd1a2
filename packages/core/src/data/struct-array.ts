/// <reference lib="esnext.disposable" preserve="true" />

/** Arrays of structs. All that the rest of core sees of one is its bytes, as an array of some element type. */
import { badArgument } from "../checks.ts";
import {
  type DeviceArray,
  type ElementType,
  elementBytes,
  isBigIntType,
  type TypedArray,
  viewOf,
} from "../elements.ts";
import { fromHalfBits, isHalf, toHalfBits } from "../halves.ts";
import type { Leaf, StructLayout } from "./struct-layout.ts";

/** Structs in host memory, from `Body.alloc` or `Body.view`. */
export interface StructArray<Value = object> {
  readonly length: number;
  /** The elements one after another, as C lays them out. */
  readonly buffer: ArrayBufferLike;
  /** A copy of an element, as a plain object. */
  get(index: number): Value;
  /** Stores every field of an element, converting each as a typed array does. */
  set(index: number, value: Value): void;
}

/** Structs in a device's own memory, from `device.from` or `device.alloc`. */
export interface DeviceStructArray<Value = object> {
  readonly length: number;
  /** A view of the same memory. The arguments are those of a typed array's `subarray`. */
  subarray(begin?: number, end?: number): DeviceStructArray<Value>;
  /** A new array with its contents, after the work that any queue has been given so far to write it. */
  read(): Promise<StructArray<Value>>;
  /** Frees the memory behind this array and all its views, once the work that was already queued is done with it. */
  free(): void;
  [Symbol.dispose](): void;
}

/** The memory of either kind of array. */
export interface StructMemory {
  readonly layout: StructLayout;
  readonly length: number;
  /** For `u8` and for the type of each field, all of the memory as an array of that type. */
  readonly views: Readonly<Partial<Record<ElementType, TypedArray | DeviceArray>>>;
}

export const MEMORY: unique symbol = Symbol.for("offload-ts.structs");

/** Undefined for any value but an array of structs. */
export function structMemoryOf(value: unknown): StructMemory | undefined {
  return (value as { [MEMORY]?: StructMemory } | undefined)?.[MEMORY];
}

/** The bytes of an array of structs; any other value as it is. */
export function bytesOfStructs(value: unknown): unknown {
  return structMemoryOf(value)?.views.u8 ?? value;
}

/** `view` makes an array of some type and length over the memory. */
export function structMemory(
  layout: StructLayout,
  length: number,
  view: (type: ElementType, length: number) => TypedArray | DeviceArray,
): StructMemory {
  const types: ElementType[] = ["u8", ...layout.types];
  const views = types.map((type) => [type, view(type, (length * layout.bytes) / elementBytes(type))]);
  return { layout, length, views: Object.fromEntries(views) };
}

/** The number that an object has for a leaf. `what` names the object. */
export function readLeaf(value: unknown, { path, type }: Leaf, what: string): number | bigint {
  let found = value;
  for (let depth = 0; depth < path.length; depth++) {
    if (typeof found !== "object" || found === null) {
      throw badArgument(labelOfField(path.slice(0, depth), what), `an object with the field ${path[depth]}`, found);
    }
    found = (found as Record<string, unknown>)[path[depth]!];
  }
  const wanted = isBigIntType(type) ? "bigint" : "number";
  if (typeof found !== wanted) throw badArgument(labelOfField(path, what), `a ${wanted}`, found);
  return found as number | bigint;
}

export function labelOfField(path: readonly string[], what: string): string {
  return path.length === 0 ? what : `The field ${path.join(".")} of ${what[0]!.toLowerCase()}${what.slice(1)}`;
}

export class HostStructArray<Value = object> implements StructArray<Value> {
  readonly length: number;
  readonly buffer: ArrayBufferLike;
  declare readonly [MEMORY]: StructMemory;

  /** The buffer holds a whole number of elements. */
  constructor(layout: StructLayout, buffer: ArrayBufferLike) {
    this.length = buffer.byteLength / layout.bytes;
    this.buffer = buffer;
    const memory = structMemory(layout, this.length, (type, length) => viewOf(type, buffer, 0, length));
    Object.freeze(Object.defineProperty(this, MEMORY, { value: memory }));
  }

  get(index: number): Value {
    const { layout, views } = this[MEMORY];
    const read = ({ fields }: StructLayout, start: number): object => {
      const value: Record<string, unknown> = {};
      for (const { name, offset, type } of fields) {
        if (typeof type !== "string") value[name] = read(type, start + offset);
        else {
          const view = views[type] as TypedArray;
          const stored = view[(start + offset) / view.BYTES_PER_ELEMENT];
          value[name] = isHalf(type) ? fromHalfBits(type, stored as number) : stored;
        }
      }
      return value;
    };
    return read(layout, startOf(this, index, "get")) as Value;
  }

  set(index: number, value: Value): void {
    const { layout, views } = this[MEMORY];
    const start = startOf(this, index, "set");
    // All are read first, so that a bad field leaves the element as it was.
    const numbers = layout.leaves.map((leaf) => readLeaf(value, leaf, "The value given to set"));
    for (let at = 0; at < numbers.length; at++) {
      const { offset, type } = layout.leaves[at]!;
      const view = views[type] as TypedArray;
      const stored = isHalf(type) ? toHalfBits(type, numbers[at] as number) : numbers[at]!;
      view[(start + offset) / view.BYTES_PER_ELEMENT] = stored;
    }
  }
}

/** The bytes of one struct. `what` names the value in errors. */
export function structOf(layout: StructLayout, value: unknown, what: string): ArrayBufferLike {
  for (const leaf of layout.leaves) readLeaf(value, leaf, what);
  const one = new HostStructArray<unknown>(layout, new ArrayBuffer(layout.bytes));
  one.set(0, value);
  return one.buffer;
}

/** An element's first byte. A buffer that has been detached has no elements left. */
function startOf(array: HostStructArray<unknown>, index: number, call: string): number {
  const { layout, views } = array[MEMORY];
  const length = views.u8!.length / layout.bytes;
  if (Number.isInteger(index) && index >= 0 && index < length) return index * layout.bytes;
  throw badArgument(`The index given to ${call}`, `a whole number below the length, ${length}`, index);
}
