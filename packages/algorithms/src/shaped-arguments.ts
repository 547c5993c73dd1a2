/** The checks of arguments that have axes. */
import { OffloadError } from "@offload-ts/core";
import { hasDistinctElements, readShaped, type Sequence, type ShapedArray } from "@offload-ts/core/internal";
import { type AnyArray, type Checked, checkArray } from "./arguments.ts";

export interface CheckedShaped extends ShapedArray {
  /** The data from its first element to its last. */
  readonly span: Checked;
}

/** `role` names the argument, as in "input". */
export function checkShaped(sequence: Sequence, role: string, value: unknown): CheckedShaped {
  const { data, type, shape, stride, offset, first, end } = readShaped(value, `The ${role} of ${sequence.name}`);
  const isWhole = first === 0 && end === data.length;
  const span = checkArray(sequence, role, isWhole ? data : partOf(sequence, role, data, first, end));
  return { data, type, shape, stride, offset, first, end, span };
}

function partOf(sequence: Sequence, role: string, data: AnyArray, first: number, end: number): AnyArray {
  const { host } = sequence.operand(data, `The ${role} of ${sequence.name}`);
  return (host ?? data).subarray(first, end);
}

/** Refuses an output in which two subscripts may find one element. */
export function checkDistinct(sequence: Sequence, role: string, array: ShapedArray): void {
  if (array.shape.includes(0) || hasDistinctElements(array)) return;
  throw new OffloadError(
    "ARGUMENT",
    `The ${role} of ${sequence.name} has the shape [${array.shape.join(", ")}] and the stride ` +
      `[${array.stride.join(", ")}], so its axes overlap. Each element needs a place of its own.`,
  );
}

/** As in "f32[2][3]". */
export function describeShaped({ type, shape }: Pick<ShapedArray, "type" | "shape">): string {
  return `${type}[${shape.join("][")}]`;
}
