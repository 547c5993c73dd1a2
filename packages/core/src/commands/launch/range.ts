import { type Dim3, type FunctionKernel, MAX_EXTENT, MAX_WORK_ITEMS } from "../../abi/program.ts";
import { isBundleEntry } from "../../bundle/as-images.ts";
import { badArgument, checkCount, checkKeys, isRecord } from "../../checks.ts";
import { OffloadError } from "../../errors.ts";
import { type AnyKernel, DEFINITION, type ImageKernel } from "../../kernel.ts";
import { labelOf } from "../../messages.ts";

/** The size of a launch. */
export interface Shape {
  readonly rank: 1 | 2 | 3;
  readonly range: Dim3;
  readonly threads: Dim3 | undefined;
  readonly sharedBytes: number;
  readonly cooperative?: boolean;
}

const TEAM_KEYS = ["teams"];
const IMAGE_KEYS = ["teams", "threads", "sharedBytes", "cooperative"];
const EXTENTS = `a list of 1 to 3 whole numbers from 0 to ${MAX_EXTENT}`;

export function volume(extents: Dim3): number {
  return extents[0] * extents[1] * extents[2];
}

export function readShape(kernel: FunctionKernel | ImageKernel, value: unknown): Shape {
  if (kernel.kind === "images") return readImageShape(kernel, value);
  const own = isBundleEntry(kernel) && isRecord(value) && "threads" in value ? ownRange(kernel, value) : value;
  const shape = kernel.threads === undefined ? readLoopShape(kernel, own) : readTeamShape(kernel, own);
  const items = volume(shape.range) * (shape.threads === undefined ? 1 : volume(shape.threads));
  if (items <= MAX_WORK_ITEMS) return shape;
  throw new OffloadError(
    "ARGUMENT",
    `The launch of ${labelOf(kernel)} has ${items} work items, and the most is ${MAX_WORK_ITEMS}. Split it into several ` +
      "launches, or loop inside the kernel.",
  );
}

/** Whether a launch's range gives this shape again. */
export function isSameShape(shape: Shape, kernel: AnyKernel, value: unknown): boolean {
  if (typeof value === "number") return value === shape.range[0] && shape.rank === 1 && shape.threads === undefined;
  const { rank, range, threads, sharedBytes, cooperative } = readShape(kernel[DEFINITION], value);
  if (cooperative !== shape.cooperative) return false;
  const sameThreads = threads === shape.threads || isSame(threads!, shape.threads!);
  return rank === shape.rank && isSame(range, shape.range) && sameThreads && sharedBytes === shape.sharedBytes;
}

function isSame(a: Dim3, b: Dim3): boolean {
  return a[0] === b[0] && a[1] === b[1] && a[2] === b[2];
}

function readLoopShape(kernel: FunctionKernel, value: unknown): Shape {
  if (isExtent(value)) return { rank: 1, range: [value + 0, 1, 1], threads: undefined, sharedBytes: 0 };
  if (isExtents(value)) return { rank: value.length, range: toDim3(value), threads: undefined, sharedBytes: 0 };
  if (isRecord(value) && "teams" in value) {
    throw new OffloadError(
      "ARGUMENT",
      `${labelOf(kernel)} is a loop kernel, so its range is n, [rows, cols] or [a, b, c]. To launch it with { teams }, ` +
        "give the kernel the threads option.",
    );
  }
  throw badRange(
    `The range of ${labelOf(kernel)}`,
    `a whole number from 0 to ${MAX_EXTENT}, or a list of 1 to 3`,
    value,
  );
}

function readTeamShape(kernel: FunctionKernel, value: unknown): Shape {
  if (!isRecord(value)) {
    throw badArgument(`${labelOf(kernel)} is a team kernel, so its range`, "{ teams: [x, y?, z?] }", value);
  }
  const { teams } = checkKeys("The range of a team kernel", value, TEAM_KEYS);
  if (!isExtents(teams)) throw badRange(`The teams of ${labelOf(kernel)}`, EXTENTS, teams);
  return { rank: teams.length, range: toDim3(teams), threads: kernel.threads, sharedBytes: 0 };
}

/** Names the way out of the two usual slips. */
function badRange(what: string, allowed: string, value: unknown): OffloadError {
  const isFraction = (extent: unknown): boolean => Number.isFinite(extent) && !Number.isInteger(extent);
  let advice = "";
  if (isRecord(value)) advice = " The call is run(kernel, range, args), as in run(k, x.length, { x }).";
  else if ([value].flat().some(isFraction)) advice = " Round it up with Math.ceil.";
  return new OffloadError("ARGUMENT", badArgument(what, allowed, value).message + advice);
}

/** What `{ teams, threads }` means for a kernel in a bundle. A loop kernel gets a work item for each thread. */
function ownRange(kernel: FunctionKernel, value: unknown): unknown {
  const { rank, range, threads, sharedBytes, cooperative } = readImageShape(kernel, value);
  if (cooperative) throw badArgument("cooperative", "false, since the teams of a bundle's kernel never meet", true);
  if (sharedBytes > 0) throw badArgument("sharedBytes", "0, since a bundle holds its team memory", sharedBytes);
  if (kernel.threads === undefined) {
    const items = range.map((teams, axis) => teams * threads![axis]!);
    return items.slice(0, Math.max(1, items.findLastIndex((extent) => extent !== 1) + 1));
  }
  if (isSame(threads!, kernel.threads)) return { teams: range.slice(0, rank) };
  throw badArgument(`The threads of ${kernel.name}`, `[${kernel.threads.join(", ")}], as it was compiled`, threads);
}

function readImageShape({ name }: { readonly name: string }, value: unknown): Shape {
  if (!isRecord(value))
    throw badArgument(`The range of ${name}`, "{ teams: [x, y?, z?], threads: [x, y?, z?] }", value);
  const given = checkKeys("The range of a kernel from images", value, IMAGE_KEYS);
  const { teams, threads, sharedBytes = 0, cooperative = false } = given;
  if (typeof cooperative !== "boolean") throw badArgument("cooperative", "true or false", cooperative);
  if (!isExtents(teams)) throw badRange(`The teams of ${name}`, EXTENTS, teams);
  if (!isExtents(threads) || threads.includes(0)) {
    throw badArgument(`The threads of ${name}`, "a list of 1 to 3 whole numbers above 0", threads);
  }
  return {
    rank: teams.length,
    range: toDim3(teams),
    threads: toDim3(threads),
    sharedBytes: checkCount("sharedBytes", sharedBytes),
    cooperative,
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
