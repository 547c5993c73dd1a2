/** The GPU's cost model: proposes a schedule from a kernel's nest and a launch's own sizes. */
import type { LaunchFacts } from "@offload-ts/core/internal";
import { GPU } from "../costs.ts";
import { evaluate, type Nest } from "./nest.ts";
import type { Axis, Blocks, Schedule, Spread } from "./types.ts";

const WIDE = 4;

/** Of the shapes that fit the registers, the one whose last wave of tiles ends soonest. */
function stagedBlocks(nest: Nest, axes: Blocks["axes"], { range }: LaunchFacts, items: number): Blocks | undefined {
  const { shapes, maxCarriedWords, multiprocessors } = GPU.blocks;
  const [width, height] = axes.map((axis) => range[axis]) as [number, number];
  let [best, least]: [Blocks | undefined, number] = [undefined, Infinity];
  for (const { slowness, ...shape } of shapes) {
    if (shape.items[0] * shape.items[1] * nest.carriedWords > maxCarriedWords) continue;
    const [across, down] = [shape.threads[0] * shape.items[0], shape.threads[1] * shape.items[1]];
    const tiles = (Math.ceil(width / across) * Math.ceil(height / down) * items) / (width * height);
    const time = Math.ceil(tiles / multiprocessors) * across * down * slowness;
    if (time < least)
      [best, least] = [{ kind: "blocks", axes, ...shape, aligned: [width % WIDE === 0, height % WIDE === 0] }, time];
  }
  return best;
}

function blocks(nest: Nest, launch: LaunchFacts, items: number): Blocks | undefined {
  const { minItems, minSide, maxStatements, transposing } = GPU.blocks;
  if (items < minItems || nest.statements > maxStatements) return undefined;
  const isLong = (axis: Axis): boolean => launch.range[axis] >= minSide;
  const pairs = nest.reuse.filter((pair) => pair.every(isLong));
  // Neighbouring threads should store neighbours.
  const pair = pairs.find(([x]) => nest.storesAlong.includes(x)) ?? pairs.at(-1);
  if (pair) return stagedBlocks(nest, pair, launch, items);
  const [x, y] = [nest.loadsAlong.find((axis) => !nest.storesAlong.includes(axis)), nest.storesAlong[0]];
  if (nest.hasLoop || x === undefined || y === undefined || !isLong(x) || !isLong(y)) return undefined;
  return { kind: "blocks", axes: [y, x], ...transposing, aligned: [false, false] };
}

function spread({ shared }: Nest, launch: LaunchFacts, items: number, hasAlignedRows: boolean): Spread | undefined {
  const { rows, singlePass, columns, fullDevice, minTripsEach } = GPU.spread;
  let [trips, isRow, isWhole] = [0, false, hasAlignedRows];
  for (const { trips: polynomial, walked } of shared) {
    const own = polynomial ? evaluate(polynomial, launch) : walked === undefined ? 0 : launch.values[walked]! / items;
    trips = Math.max(trips, own);
    isRow ||= walked !== undefined;
    isWhole &&= polynomial !== undefined && own % WIDE === 0;
  }
  // A grid has at most 2^31 teams, and so many items fill any device.
  if (items > 2 ** 30) return undefined;
  // Few items get more threads each, as long as those have work.
  const needs = (threads: number): boolean => items * threads < fullDevice * 2 && trips >= threads * minTripsEach;
  if (isRow || items < columns.minItems) {
    const size = rows.findLast(
      ({ threads, minTrips }) =>
        (isRow && trips >= minTrips * (threads > rows[0].threads && shared.length === 1 ? singlePass : 1)) ||
        needs(threads),
    );
    return (
      size && {
        kind: "spread",
        threads: size.threads,
        along: "trips",
        run: isRow && isWhole && trips >= WIDE * size.threads ? WIDE : 1,
      }
    );
  }
  const threads = columns.threads.findLast((each) => needs(each));
  return threads ? { kind: "spread", threads, along: "items", run: 1 } : undefined;
}

/** Undefined for a thread to each item. */
export function proposeSchedule(nest: Nest, launch: LaunchFacts, hasAlignedRows: boolean): Schedule | undefined {
  const items = launch.range[0] * launch.range[1] * launch.range[2];
  return blocks(nest, launch, items) ?? spread(nest, launch, items, hasAlignedRows);
}
