/** The checks of arguments that have axes. */
import { OffloadError } from "@offload-ts/core";
import { hasDistinctElements, readShaped, type Sequence, type ShapedArray } from "@offload-ts/core/internal";
import { type Checked, checkArray } from "./arguments.ts";

export interface CheckedShaped extends ShapedArray {
  /** The data from its first element to its last. */
  readonly span: Checked;
}

/** `role` names the argument, as in "input". */
export function checkShaped(sequence: Sequence, role: string, value: unknown): CheckedShaped {
  const what = `The ${role} of ${sequence.name}`;
  const shaped = readShaped(value, what);
  const { data, first, end } = shaped;
  const { host, length } = sequence.operand(data, what);
  const span = end - first === length ? data : (host ?? data).subarray(first, end);
  return { ...shaped, span: checkArray(sequence, role, span) };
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
