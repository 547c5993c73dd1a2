import { type Dim3, type FunctionKernel, MAX_EXTENT, MAX_WORK_ITEMS } from "../abi/program.ts";
import { badArgument, checkCount, checkKeys, isRecord } from "../checks.ts";
import { OffloadError } from "../errors.ts";
import type { ImageKernel } from "../images/kernel-from-images.ts";

/** The size of a launch. */
export interface Shape {
  readonly rank: 1 | 2 | 3;
  readonly range: Dim3;
  readonly threads: Dim3 | undefined;
  readonly sharedBytes: number;
}

const TEAM_KEYS = ["teams"];
const IMAGE_KEYS = ["teams", "threads", "sharedBytes"];
const EXTENTS = `a list of 1 to 3 whole numbers from 0 to ${MAX_EXTENT}`;

export function volume(extents: Dim3): number {
  return extents[0] * extents[1] * extents[2];
}

export function readShape(kernel: FunctionKernel | ImageKernel, value: unknown): Shape {
  if (kernel.kind === "images") return readImageShape(kernel, value);
  const shape = kernel.threads === undefined ? readLoopShape(kernel, value) : readTeamShape(kernel, value);
  const items = volume(shape.range) * (shape.threads === undefined ? 1 : volume(shape.threads));
  if (items <= MAX_WORK_ITEMS) return shape;
  throw new OffloadError(
    "ARGUMENT",
    `The launch of ${kernel.name} has ${items} work items, and the most is ${MAX_WORK_ITEMS}. Split it into several ` +
      "launches, or loop inside the kernel.",
  );
}

function readLoopShape({ name }: FunctionKernel, value: unknown): Shape {
  if (isExtent(value)) return { rank: 1, range: [value + 0, 1, 1], threads: undefined, sharedBytes: 0 };
  if (isExtents(value)) return { rank: value.length, range: toDim3(value), threads: undefined, sharedBytes: 0 };
  if (isRecord(value) && "teams" in value) {
    throw new OffloadError(
      "ARGUMENT",
      `${name} is a loop kernel, so its range is n, [rows, cols] or [a, b, c]. To launch it with { teams }, ` +
        "give the kernel the threads option.",
    );
  }
  throw badArgument(`The range of ${name}`, `a whole number from 0 to ${MAX_EXTENT}, or a list of 1 to 3`, value);
}

function readTeamShape({ name, threads }: FunctionKernel, value: unknown): Shape {
  if (!isRecord(value)) throw badArgument(`${name} is a team kernel, so its range`, "{ teams: [x, y?, z?] }", value);
  const { teams } = checkKeys("The range of a team kernel", value, TEAM_KEYS);
  if (!isExtents(teams)) throw badArgument(`The teams of ${name}`, EXTENTS, teams);
  return { rank: teams.length, range: toDim3(teams), threads, sharedBytes: 0 };
}

function readImageShape({ name }: ImageKernel, value: unknown): Shape {
  if (!isRecord(value))
    throw badArgument(`The range of ${name}`, "{ teams: [x, y?, z?], threads: [x, y?, z?] }", value);
  const { teams, threads, sharedBytes = 0 } = checkKeys("The range of a kernel from images", value, IMAGE_KEYS);
  if (!isExtents(teams)) throw badArgument(`The teams of ${name}`, EXTENTS, teams);
  if (!isExtents(threads) || threads.includes(0)) {
    throw badArgument(`The threads of ${name}`, "a list of 1 to 3 whole numbers above 0", threads);
  }
  return {
    rank: teams.length,
    range: toDim3(teams),
    threads: toDim3(threads),
    sharedBytes: checkCount("sharedBytes", sharedBytes),
  };
}

function isExtent(value: unknown): value is number {
  return typeof value === "number" && value >>> 0 === value;
}

function isExtents(value: unknown): value is number[] & { length: 1 | 2 | 3 } {
  if (!Array.isArray(value) || value.length < 1 || value.length > 3) return false;
  for (const extent of value) if (!isExtent(extent)) return false;
  return true;
}

/** Adding 0 turns -0 into 0. */
function toDim3(extents: readonly number[]): Dim3 {
  return [extents[0]! + 0, (extents[1] ?? 1) + 0, (extents[2] ?? 1) + 0];
}
