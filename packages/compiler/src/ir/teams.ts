/** How the threads of a team are numbered and grouped. */
import type { Dim3 } from "@offload-ts/core/plugin";
import type { Builder } from "./builder.ts";
import { constant } from "./fold.ts";
import type { StatementOf, Value } from "./types.ts";

/** The language's subgroups are aligned runs of this many threads, whatever the hardware's are. */
export const SUBGROUP_SIZE = 32;

export function teamSize(threads: number | Dim3): number {
  return typeof threads === "number" ? threads : threads[0] * threads[1] * threads[2];
}

/** A thread's number in its team, with x the fastest. */
export function threadNumber(b: Builder, threads: number | Dim3): Value {
  const shape: readonly number[] = typeof threads === "number" ? [threads] : threads;
  return shape.reduceRight<Value>(
    (slower, extent, axis) =>
      extent === 1
        ? slower
        : b.op("add", b.op("mul", slower, extent), b.input({ what: "thread", axis: axis as 0 | 1 | 2 }, "u32")),
    constant("u32", 0),
  );
}

/** How many threads a collective combines, but in a last subgroup that is short. */
export function groupSizeOf({ across }: StatementOf<"collective">, threads: Dim3): number {
  return across === "team" ? teamSize(threads) : SUBGROUP_SIZE;
}
