import { badArgument } from "../checks.ts";
import { isShaped } from "../data/shaped.ts";
import { bytesOfStructs } from "../data/struct-array.ts";
import { type ElementType, elementTypeOf, plainView, type TypedArray } from "../elements.ts";
import type { ByteRange } from "../range-set.ts";
import { type Use, useOf } from "../scheduler/operation.ts";
import { type Allocation, DeviceRange } from "./allocation.ts";
import { type HostBuffer, hostBufferOf, unusableBuffer } from "./host-buffer.ts";
import type { Storage } from "./storage.ts";

interface Common extends ByteRange {
  readonly type: ElementType;
  readonly length: number;
}

export interface HostOperand extends Common {
  readonly host: TypedArray;
  readonly owner: HostBuffer;
  readonly allocation: undefined;
}

export interface DeviceOperand extends Common {
  readonly host: undefined;
  readonly owner: Storage;
  readonly allocation: Allocation;
}

/** An array that was given to a call. Two operands overlap only if they have one `owner`. */
export type Operand = HostOperand | DeviceOperand;

/** Undefined for a value that is not an array of ours. `what` names it in the error for one that cannot be used. */
export function operandOf(value: unknown, what: string): Operand | undefined {
  const type = elementTypeOf(value);
  if (type !== undefined) return hostOperand(value as TypedArray, type, what);
  if (!(value instanceof DeviceRange)) return undefined;
  const { allocation, start, end } = DeviceRange.locate(value);
  allocation.checkUsable(what);
  return { type: value.type, length: value.length, host: undefined, owner: allocation.storage, start, end, allocation };
}

export function requireOperand(value: unknown, what: string): Operand {
  const operand = operandOf(value, what);
  if (operand === undefined) throw badArgument(what, "a typed array or a DeviceArray", value);
  return operand;
}

export function hostOperand(array: TypedArray, type: ElementType, what: string): HostOperand {
  const owner = hostBufferOf(array);
  if (owner === undefined) throw unusableBuffer(what, array);
  const host = plainView(array, type);
  const { length, byteOffset: start } = host;
  return { type, length, host, owner, start, end: start + host.byteLength, allocation: undefined };
}

/** What a refused call was to write: whichever of these values are usable arrays. */
export function intendedWrites(values: readonly unknown[]): Use[] {
  return values.flatMap((value) => {
    try {
      const operand = requireOperand(isShaped(value) ? value.data : bytesOfStructs(value), "");
      return operand.length === 0 ? [] : useOf(operand, operand.allocation?.storage, "write");
    } catch {
      return [];
    }
  });
}
