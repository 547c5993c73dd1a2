import type { ArrayArgument, Span } from "../abi/plugin.ts";
import { type ElementType, elementBytes, elementTypeOf, plainView, type TypedArray } from "../elements.ts";
import { type Allocation, DeviceView } from "./device-array.ts";
import { type HostBuffer, hostBufferOf, unusableBuffer } from "./host-buffer.ts";
import type { Storage } from "./storage.ts";

interface Common extends ArrayArgument {
  readonly type: ElementType;
  readonly start: number;
  readonly end: number;
  /** Where the device finds it, once that is planned. */
  storage: Storage | undefined;
  span: Span | undefined;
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

/** An array that was given to one operation. Two operands overlap only if they have one `owner`. */
export type Operand = HostOperand | DeviceOperand;

/** Undefined for a value that is not an array of ours. `what` names it in the error for one that cannot be used. */
export function operandOf(value: unknown, what: string): Operand | undefined {
  const type = elementTypeOf(value);
  if (type !== undefined) return hostOperand(value as TypedArray, type, what);
  if (!(value instanceof DeviceView)) return undefined;
  const allocation = DeviceView.allocationOf(value);
  allocation.checkUsable(what);
  const { length } = value;
  const start = DeviceView.startOf(value);
  const end = start + length * elementBytes(value.type);
  const owner = allocation.storage;
  return { length, span: undefined, host: undefined, type: value.type, owner, start, end, storage: owner, allocation };
}

export function hostOperand(array: TypedArray, type: ElementType, what: string): HostOperand {
  const owner = hostBufferOf(array);
  if (owner === undefined) throw unusableBuffer(what, array);
  const host = plainView(array, type);
  const { length, byteOffset: start } = host;
  const end = start + host.byteLength;
  return { length, span: undefined, host, type, owner, start, end, storage: undefined, allocation: undefined };
}
