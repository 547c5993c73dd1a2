import { OffloadError, type Queue } from "@offload-ts/core";
import { runSequence } from "@offload-ts/core/internal";
import { type AlgorithmOptions, type AnyArray, checkArray, checkFlag, overlap } from "../arguments.ts";
import { queueSort } from "./steps.ts";

export interface SortOptions extends AlgorithmOptions {
  /** An array as long as the keys, of any type, whose elements move with them. */
  readonly values?: AnyArray | undefined;
  /** From the greatest down, with NaN first. Equal keys still keep their order. */
  readonly descending?: boolean | undefined;
}

/**
 * Sorts in place, in the order of `TypedArray.prototype.sort`: -0 before 0, and NaN last. Equal keys keep their order.
 *
 * @example
 * await sort(device, distances, { values: indices });
 */
export function sort(on: Queue, keys: AnyArray, options?: SortOptions): Promise<void> {
  const call = { name: "sort", options, optionKeys: ["values", "descending"], written: [keys, options?.values] };
  return runSequence(on, call, (sequence) => {
    const sorted = checkArray(sequence, "array of keys", keys);
    const { values } = sequence.options;
    const moved = values === undefined ? undefined : checkArray(sequence, "array of values", values);
    const descending = checkFlag(sequence, "descending");
    if (moved !== undefined && moved.length !== sorted.length) {
      const lengths = `sort was given ${sorted.length} keys, but ${moved.length} values`;
      throw new OffloadError("ARGUMENT", `${lengths}. Give arrays of one length.`);
    }
    if (moved !== undefined && overlap(sorted, moved)) {
      throw new OffloadError("ARGUMENT", "The keys and the values of sort overlap. Give each its own memory.");
    }
    sequence.map([], moved === undefined ? [sorted.array] : [sorted.array, moved.array]);
    queueSort(sequence, sorted, moved, descending);
    return undefined;
  });
}
