/** The GPU's cost model: proposes a schedule from a kernel's nest and a launch's own sizes. */
import type { LaunchFacts } from "@offload-ts/core/internal";
import { GPU } from "../costs.ts";
import { evaluate, type Nest, tripsIn } from "./nest.ts";
import type { Axis, Blocks, Fragments, Spread } from "./types.ts";

const WIDE = 4;
/** The halves in a wide access. */
const CHUNK = 8;

export function fitsRegisters({ carriedWords }: Nest, { items }: Pick<Blocks, "items">): boolean {
  return items[0] * items[1] * carriedWords <= GPU.blocks.maxCarriedWords;
}

/** When the last wave of tiles of that size ends. */
function timeOfTiles({ range }: LaunchFacts, axes: Blocks["axes"], across: number, down: number): number {
  const [width, height] = [range[axes[0]], range[axes[1]]];
  const planes = (range[0] * range[1] * range[2]) / (width * height);
  const tiles = Math.ceil(width / across) * Math.ceil(height / down) * planes;
  return Math.ceil(tiles / GPU.blocks.multiprocessors) * across * down;
}

/** The shapes that fit the registers, by how soon their last wave of tiles ends. */
export function rankStagedBlocks(nest: Nest, axes: Blocks["axes"], launch: LaunchFacts): Blocks[] {
  const { shapes } = GPU.blocks;
  const aligned = [launch.range[axes[0]] % WIDE === 0, launch.range[axes[1]] % WIDE === 0] as const;
  const timeOf = ({ threads, items, slowness }: (typeof shapes)[number]): number =>
    timeOfTiles(launch, axes, threads[0] * items[0], threads[1] * items[1]) * slowness;
  return shapes
    .filter((shape) => fitsRegisters(nest, shape))
    .sort((one, other) => timeOf(one) - timeOf(other))
    .map(({ threads, items, depth }) => ({ kind: "blocks", axes, threads, items, depth, aligned }));
}

function blocks(nest: Nest, launch: LaunchFacts, items: number): Blocks | undefined {
  const { minItems, minSide, maxStatements, transposing } = GPU.blocks;
  if (items < minItems || nest.statements > maxStatements) return undefined;
  const isLong = (axis: Axis): boolean => launch.range[axis] >= minSide;
  const pairs = nest.reuse.filter((pair) => pair.every(isLong));
  // Neighbouring threads should store neighbours.
  const pair = pairs.find(([x]) => nest.storesAlong.includes(x)) ?? pairs.at(-1);
  if (pair) return rankStagedBlocks(nest, pair, launch)[0];
  const [x, y] = [nest.loadsAlong.find((axis) => !nest.storesAlong.includes(axis)), nest.storesAlong[0]];
  if (nest.hasLoop || x === undefined || y === undefined || !isLong(x) || !isLong(y)) return undefined;
  return { kind: "blocks", axes: [y, x], ...transposing, aligned: [false, false] };
}

/** In place of blocks, for a GPU that may have matrix units. `pitches` are the parameters that scale an index. */
export function proposeFragments(
  { products }: Nest,
  launch: LaunchFacts,
  pitches: readonly number[],
  otherwise: Blocks,
): Fragments | undefined {
  const { shapes, minTrips, block } = GPU.fragments;
  const { axes } = otherwise;
  const product = products.find((each) => each.axes[0] === axes[0] && each.axes[1] === axes[1]);
  const trips = product ? evaluate(product.trips, launch) : 0;
  if (!(trips >= minTrips && trips < 2 ** 31)) return undefined;
  const timeOf = ({ subgroups, items, slowness }: (typeof shapes)[number]): number =>
    timeOfTiles(launch, axes, subgroups[0] * items[0], subgroups[1] * items[1]) * slowness;
  const { slowness: _, ...shape } = shapes.toSorted((one, other) => timeOf(one) - timeOf(other))[0]!;
  return {
    kind: "fragments",
    axes,
    shape,
    multiples: pitches.filter((param) => launch.values[param]! % CHUNK === 0),
    hasWholeSides: [launch.range[axes[0]] % CHUNK === 0, launch.range[axes[1]] % CHUNK === 0],
    hasWholeTrips: trips % CHUNK === 0,
    isLong: trips > block,
    otherwise,
  };
}

function spread({ shared }: Nest, launch: LaunchFacts, items: number, hasAlignedRows: boolean): Spread | undefined {
  const { rows, singlePass, columns, fullDevice, minTripsEach } = GPU.spread;
  let [trips, isRow, isWhole] = [0, false, hasAlignedRows];
  for (const loop of shared) {
    const own = tripsIn(loop, launch);
    trips = Math.max(trips, own);
    isRow ||= loop.walked !== undefined;
    isWhole &&= loop.trips !== undefined && own % WIDE === 0;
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
export function proposeSchedule(nest: Nest, launch: LaunchFacts, hasAlignedRows: boolean): Blocks | Spread | undefined {
  const items = launch.range[0] * launch.range[1] * launch.range[2];
  return blocks(nest, launch, items) ?? spread(nest, launch, items, hasAlignedRows);
}
