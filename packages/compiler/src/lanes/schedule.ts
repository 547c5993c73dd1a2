/**
 * A schedule: the choices of how a kernel's work items go into lanes, as plain data. The cost model proposes those that
 * a caller leaves open. A choice that is not legal for the kernel gives way to 1, or to `false`. No choice changes a
 * result, but for the grouping of a reduction.
 */
import type { Target } from "./ir/types.ts";

export interface Vectorisation {
  /** The lanes of a vector: 1 for scalars, or the target's `vectorBytes / 4`. */
  readonly width: number;
  /** The vectors in flight in an unmasked step: 1, 2 or 4. */
  readonly interleave: number;
  /** Whether to switch at run time between vectors and scalars, by how full the lanes of divergent loops are. */
  readonly adaptive: boolean;
}

export interface Schedule {
  /** How many rows of a loop kernel are unrolled and jammed, from 1 to 16. */
  readonly jam: number;
  /** For a loop kernel, a single row and then the jammed ones. For a team kernel, each phase between barriers. */
  readonly regions: readonly Vectorisation[];
}

export interface ScheduleRequest {
  readonly jam?: number;
  /** The last stands for any that follow it. */
  readonly regions?: readonly Partial<Vectorisation>[];
}

export function requestFor({ regions = [] }: ScheduleRequest, region: number): Partial<Vectorisation> {
  return regions[region] ?? regions.at(-1) ?? {};
}

export function checkRequest(request: ScheduleRequest, { vectorBytes }: Target): void {
  const { jam = 1, regions = [] } = request;
  const fits = ({ width = 1, interleave = 1 }: Partial<Vectorisation>): boolean =>
    [1, vectorBytes / 4].includes(width) && [1, 2, 4].includes(interleave);
  if (Number.isInteger(jam) && jam >= 1 && jam <= 16 && regions.every(fits)) return;
  const allowed = `a jam from 1 to 16, widths of 1 or ${vectorBytes / 4}, and interleave counts of 1, 2 or 4`;
  throw new RangeError(`The schedule ${JSON.stringify(request)} must have ${allowed}`);
}
