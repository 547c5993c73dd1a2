/** The checks that the algorithms share. All are made before the first step is queued, so a refused call writes nothing. */
import { type DeviceArray, type ElementType, OffloadError, type TypedArray } from "@offload-ts/core";
import { badArgument, type Sequence, type TypedArrays } from "@offload-ts/core/internal";

export type AnyArray = TypedArray | DeviceArray;

/** What a kernel reads from such an array. */
export type ElementOf<Array> = Array extends BigInt64Array | BigUint64Array | DeviceArray<"i64" | "u64">
  ? bigint
  : number;

/** A new typed array with elements of such an array. */
export type HostArrayOf<Array> =
  Array extends DeviceArray<infer Type>
    ? TypedArrays[Type]
    : Extract<TypedArray, { readonly [Symbol.toStringTag]: Array[typeof Symbol.toStringTag & keyof Array] }>;

export interface AlgorithmOptions {
  /** Stops the call, held or running. The promise then rejects with the signal's reason. */
  readonly signal?: AbortSignal | undefined;
}

/** An array that has been checked, and where its bytes lie. */
export interface Checked {
  readonly array: AnyArray;
  readonly type: ElementType;
  readonly length: number;
  readonly owner: object;
  readonly start: number;
  readonly end: number;
}

/** Places and counts are 32-bit words. */
const MAX_LENGTH = 2 ** 32 - 1;

/** `role` names the argument, as in "input". */
export function checkArray(sequence: Sequence, role: string, value: unknown): Checked {
  const what = `The ${role} of ${sequence.name}`;
  const { host, type, length, owner, start, end } = sequence.operand(value, what);
  if (length > MAX_LENGTH) {
    throw new OffloadError("ARGUMENT", `${what} has ${length} elements, but may have at most ${MAX_LENGTH}.`);
  }
  return { array: host ?? (value as DeviceArray), type, length, owner, start, end };
}

/** An option that is false by default. */
export function checkFlag(sequence: Sequence, key: string): boolean {
  const { [key]: value = false } = sequence.options;
  if (typeof value === "boolean") return value;
  throw badArgument(`The option ${key} of ${sequence.name}`, "true or false", value);
}

export function overlap(a: Checked, b: Checked): boolean {
  return a.owner === b.owner && Math.max(a.start, b.start) < Math.min(a.end, b.end);
}

/** Element for element, they are the same memory. */
export function coincide(a: Checked, b: Checked): boolean {
  return a.owner === b.owner && a.start === b.start && a.end === b.end && a.length === b.length;
}

/** A copy in scratch memory, for an input that the output would overwrite before it has been read. */
export function copyOf(sequence: Sequence, { array, type, length }: Checked): DeviceArray {
  const copy = sequence.scratch(type, length);
  void sequence.queue.copy(copy, array as never);
  return copy;
}
