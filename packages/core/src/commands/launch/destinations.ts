/** The arrays of the option `into`, and how they match a reduction's result. */
import { badArgument, isRecord } from "../../checks.ts";
import { isBigIntType } from "../../elements.ts";
import { OffloadError } from "../../errors.ts";
import { DeviceRange } from "../../memory/allocation.ts";
import type { DeviceState } from "../../memory/device.ts";
import { type DeviceOperand, intendedWrites, requireOperand } from "../../memory/operand.ts";
import type { Use } from "../../scheduler/operation.ts";
import { overlaps } from "../../scheduler/undecided.ts";

/** No result has more levels of records. */
const MAX_DEPTH = 8;

type Path = readonly string[];

/** The element that takes one number of the result. */
export interface Destination extends DeviceOperand {
  readonly path: Path;
}

/** What a value holds that is not a record, with the keys that lead to each. */
export function leavesOf(value: unknown, path: Path = []): [Path, unknown][] {
  const isBranch = (isRecord(value) || Array.isArray(value)) && !(value instanceof DeviceRange);
  if (!isBranch || path.length === MAX_DEPTH) return [[path, value]];
  return Object.entries(value).flatMap(([key, inner]) => leavesOf(inner, [...path, key]));
}

export function readDestinations(device: DeviceState, into: unknown): Destination[] {
  const destinations = leavesOf(into).map(([path, value]) => readDestination(device, path, value));
  for (const [at, first] of destinations.entries()) {
    const second = destinations.find((other, later) => later > at && overlaps(first, other));
    if (second === undefined) continue;
    const both = `${labelOf(first.path)} and ${labelOf(second.path)}`;
    throw new OffloadError("ARGUMENT", `The options ${both} are the same element. Give each result its own.`);
  }
  return destinations;
}

function readDestination(device: DeviceState, path: Path, value: unknown): Destination {
  const what = `The option ${labelOf(path)}`;
  if (!(value instanceof DeviceRange)) throw badArgument(what, "a DeviceArray of one element", value);
  const operand = requireOperand(value, what) as DeviceOperand;
  if (operand.length !== 1) {
    throw new OffloadError("ARGUMENT", `${what} must have one element, but has ${operand.length}. Give a subarray.`);
  }
  const home = operand.allocation.device;
  if (home === device) return { path, ...operand };
  const where = `${home.id}${home.session === device.session ? "" : " of another runtime"}`;
  throw new OffloadError("ARGUMENT", `${what} is a DeviceArray on ${where}, but the launch is on ${device.id}.`);
}

function labelOf(path: Path): string {
  return ["into", ...path].join(".");
}

export function isSamePath(a: Path, b: Path): boolean {
  return a.length === b.length && a.every((key, at) => key === b[at]);
}

/** Throws unless there is just one destination for each number of `identity`, the result of an empty launch. */
export function checkShape(kernel: string, identity: unknown, destinations: readonly Destination[]): void {
  const leaves = leavesOf(identity);
  const takers = leaves.map(([path]) => destinations.find((each) => isSamePath(each.path, path)));
  if (leaves.length === destinations.length && !takers.includes(undefined)) {
    const wrong = takers.find((taker, at) => isBigIntType(taker!.type) !== (typeof leaves[at]![1] === "bigint"));
    if (wrong === undefined) return;
    const problem = `The option ${labelOf(wrong.path)} is an array of ${wrong.type}`;
    throw new OffloadError(
      "ARGUMENT",
      `${problem}, but JavaScript never stores a number as a BigInt, nor the reverse.`,
    );
  }
  const paths = leaves.map(([path]) => path);
  const describe = (all: readonly Path[], one: string): string =>
    all[0]?.length === 0 ? one : `{ ${all.map((path) => path.join(".")).join(", ")} }`;
  const given = destinations.map(({ path }) => path);
  throw new OffloadError(
    "ARGUMENT",
    `${kernel} reduces to ${describe(paths, "one number")}, but the option into is ${describe(given, "one array")}. ` +
      "Give a DeviceArray of one element for each number.",
  );
}

/** What a refused launch was to write through its options. */
export function intendedDestinations(options: unknown): Use[] {
  try {
    return isRecord(options) ? intendedWrites(leavesOf(options.into).map(([, value]) => value)) : [];
  } catch {
    // Reading an option throws.
    return [];
  }
}
