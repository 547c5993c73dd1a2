/**
 * A schedule: the choices of how a kernel's work items go into lanes, as plain data. The cost model proposes those that
 * a caller leaves open. A choice that is not legal for the kernel gives way. Only "trips" and "slices" change what a work
 * item computes, by grouping its real sums; every choice may change the grouping of the kernel's own reductions.
 */
import type { KernelIR } from "../ir/types.ts";
import type { Target } from "./ir/types.ts";

const TRAVERSALS = ["items", "panels", "columns", "trips", "slices"] as const;

/**
 * The lanes take neighbouring work items; or those, and tall panels of rows; or those, with many going down their columns
 * in step; or the trips of one item's loops; or those of a slice of them, with threads sharing the item.
 */
export type Traversal = (typeof TRAVERSALS)[number];

export interface Vectorisation {
  /** The lanes of a vector: 1 for scalars, or the target's `vectorBytes / 4`. */
  readonly width: number;
  /** The vectors in flight in an unmasked step: 1, 2 or 4. */
  readonly interleave: number;
  /** Whether to switch at run time between vectors and scalars, by how full the lanes of divergent loops are. */
  readonly adaptive: boolean;
}

export interface Schedule {
  readonly traversal: Traversal;
  /** How many rows of a loop kernel are unrolled and jammed, from 1 to 16; with "trips", how many work items. */
  readonly jam: number;
  /** How many trips' operands are packed at a time: a power of two up to 4096, or 0 to pack none. With "columns", the trips of a stage. */
  readonly depth: number;
  /**
   * For a loop kernel, a single row and then the jammed ones, or else a panel. For a team kernel, each phase between
   * barriers. With "trips" they follow from the target, and cannot be asked for.
   */
  readonly regions: readonly Vectorisation[];
}

export interface ScheduleRequest extends Partial<Omit<Schedule, "regions">> {
  /** The last stands for any that follow it. */
  readonly regions?: readonly Partial<Vectorisation>[];
}

/** What the tuner has asked for. */
export function requestIn({ schedule }: KernelIR): ScheduleRequest {
  return schedule?.kind === "lanes" ? { ...schedule, regions: [{ interleave: schedule.interleave }] } : {};
}

export function requestFor({ regions = [] }: ScheduleRequest, region: number): Partial<Vectorisation> {
  return regions[region] ?? regions.at(-1) ?? {};
}

export function checkRequest(request: ScheduleRequest, { vectorBytes }: Target): void {
  const { traversal = "items", jam = 1, depth = 0, regions = [] } = request;
  const fits = ({ width = 1, interleave = 1 }: Partial<Vectorisation>): boolean =>
    [1, vectorBytes / 4].includes(width) && [1, 2, 4].includes(interleave);
  const isJam = Number.isInteger(jam) && jam >= 1 && jam <= 16;
  const isDepth = depth === 0 || (Number.isInteger(Math.log2(depth)) && depth >= 1 && depth <= 4096);
  if (TRAVERSALS.includes(traversal) && isJam && isDepth && regions.every(fits)) return;
  const allowed = `a jam from 1 to 16, widths of 1 or ${vectorBytes / 4}, interleave counts of 1, 2 or 4`;
  const ofNest = `a depth of 0 or a power of two up to 4096, and one of the traversals ${TRAVERSALS.join(", ")}`;
  throw new RangeError(`The schedule ${JSON.stringify(request)} must have ${allowed}, ${ofNest}`);
}
