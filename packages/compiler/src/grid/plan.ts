import type { Dim3 } from "@offload-ts/core/plugin";

/** How a grid kernel finds its work. It is plain data, so it can be stored beside the kernel's code. */
export type GridLayout =
  /** A team kernel, launched as the user asked. */
  | { readonly kind: "teams" }
  /** A team kernel that reduces: each team launched stands for several of the user's, one after another. */
  | { readonly kind: "folded" }
  /** A loop kernel: the range is cut into tiles, and a team works through one tile at a time. */
  | TileLayout;

export interface TileLayout {
  readonly kind: "tiles";
  readonly rank: 1 | 2 | 3;
  /** The places in a tile, a power of two. Each has a thread, unless the schedule gives it several or shares one. */
  readonly threads: number;
  /** The most work items that a thread runs side by side: a power of two. */
  readonly items: number;
  /** Each team takes many tiles, so that there are few partial results, few private copies to merge, or few `teams`. */
  readonly reduces: boolean;
  /** The user's choice, which stands in for the number that the device runs at once. */
  readonly teams?: number;
  readonly subgroupWidth: number;
  readonly maxTeams: Dim3;
  /** The logarithms of a tile's sides, from the fastest axis on, if the schedule has fixed them. */
  readonly shifts?: readonly number[] | undefined;
}

/**
 * The `u32` parameters that a grid kernel takes after the user's. In a tiled kernel, x is the fastest axis of the
 * range, y the next and z the slowest; shifts are the logarithms of a team's shape; and `itemShift` that of the items
 * that each thread runs.
 */
export const GRID_SCALARS = [
  "extentX",
  "extentY",
  "extentZ",
  "tiles",
  "itemShift",
  "shiftX",
  "shiftY",
  "tilesX",
  "magicX",
  "magicShiftX",
  "tilesY",
  "magicY",
  "magicShiftY",
] as const;

export type GridScalar = (typeof GRID_SCALARS)[number];

export interface GridPlan {
  readonly teams: Dim3;
  /** The values of the parameters that the pass added. */
  readonly scalars: readonly number[];
}

/** Uneven teams of a user's own even out better when there are more of them than run at once. */
const FOLDED_WAVES = 4;

/**
 * The grid for one launch of a range that is not empty. `residentTeams` is how many of the kernel's teams the device
 * runs at once: with the range, it fixes the grouping of a reduction. Where a team would take more than `mostTiles`
 * tiles, there are more teams.
 */
export function planGrid(layout: GridLayout, range: Dim3, residentTeams: number, mostTiles = Infinity): GridPlan {
  if (layout.kind === "teams") return { teams: [range[0], range[1], range[2]], scalars: [] };
  if (layout.kind === "tiles") return planTiles(layout, range, layout.teams ?? residentTeams, mostTiles);
  const most = residentTeams * FOLDED_WAVES;
  const x = Math.min(range[0], most);
  const y = Math.min(range[1], Math.floor(most / x));
  const z = Math.min(range[2], Math.floor(most / (x * y)));
  return { teams: [x, y, z], scalars: [...range] };
}

/** Whether each thread of this launch runs several items. */
export function runsSideBySide({ scalars }: GridPlan): boolean {
  return (scalars[GRID_SCALARS.indexOf("itemShift")] ?? 0) > 0;
}

function planTiles(layout: TileLayout, range: Dim3, residentTeams: number, mostTiles: number): GridPlan {
  const [extentX, extentY = 1, extentZ = 1] = range.slice(0, layout.rank).reverse() as [number, number?, number?];
  // Several items a thread pay only when there are still threads enough to fill the device, and rows to fill them.
  const plenty = extentX * extentY * extentZ >= (layout.items * layout.threads * residentTeams) / 2;
  const items = plenty && extentX >= layout.items * layout.subgroupWidth ? layout.items : 1;
  const { shiftX, shiftY, tilesX, tilesY, tiles } = bestShape(layout, [extentX, extentY, extentZ], items);
  if (tiles > 2 ** 31) throw new RangeError(`A range of ${range.join(" by ")} needs more than 2^31 teams`);

  const [magicX, magicShiftX] = magicFor(tilesX);
  const [magicY, magicShiftY] = magicFor(tilesY);
  const values: Record<GridScalar, number> = {
    ...{ extentX, extentY, extentZ, tiles, itemShift: Math.log2(items), shiftX, shiftY },
    ...{ tilesX, magicX, magicShiftX, tilesY, magicY, magicShiftY },
  };
  const teams: Dim3 = layout.reduces
    ? [Math.min(tiles, Math.max(residentTeams, Math.ceil(tiles / mostTiles)), layout.maxTeams[0]), 1, 1]
    : foldTeams(tiles, layout.maxTeams);
  return { teams, scalars: GRID_SCALARS.map((name) => values[name]) };
}

interface Shape {
  readonly shiftX: number;
  readonly shiftY: number;
  readonly tilesX: number;
  readonly tilesY: number;
  readonly tiles: number;
}

/**
 * The team shape that leaves the fewest threads idle. Rows as wide as a subgroup coalesce, so a narrower shape must
 * save much to win; and among near equals, the squarer shape reuses more of its neighbours' loads.
 */
function bestShape({ rank, threads, subgroupWidth, shifts }: TileLayout, extents: Dim3, items: number): Shape {
  const bits = Math.log2(threads);
  const fullRow = Math.log2(subgroupWidth);
  let best: Shape | undefined;
  let leastCost = Number.POSITIVE_INFINITY;
  // A thread's items may lie a subgroup apart, which takes rows at least that wide.
  const narrowest = items > 1 ? fullRow : 0;
  for (let shiftX = rank === 1 ? bits : narrowest; shiftX <= bits; shiftX++) {
    for (let shiftY = bits - shiftX; shiftY >= (rank === 3 ? 0 : bits - shiftX); shiftY--) {
      if (shifts && (shiftX !== shifts[0] || shiftY !== shifts[1])) continue;
      const tilesX = Math.ceil(extents[0] / (items << shiftX));
      const tilesY = Math.ceil(extents[1] / (1 << shiftY));
      const tiles = tilesX * tilesY * Math.ceil(extents[2] / (1 << (bits - shiftX - shiftY)));
      const scattered = tilesX > 1 && shiftX < fullRow ? 1.3 ** (fullRow - shiftX) : 1;
      const cost = tiles * scattered * 1.02 ** Math.max(0, shiftX - fullRow);
      if (cost < leastCost) [best, leastCost] = [{ shiftX, shiftY, tilesX, tilesY, tiles }, cost];
    }
  }
  return best!;
}

/** For `n` below 2^31, `n / divisor` is `(mulHigh(n, magic) + n) >> shift`. */
function magicFor(divisor: number): [magic: number, shift: number] {
  const shift = 32 - Math.clz32(divisor - 1);
  const magic = (BigInt(2 ** shift - divisor) << 32n) / BigInt(divisor) + 1n;
  return [Number(magic), shift];
}

/** A grid of at least that many teams within the limits, with few to spare. */
function foldTeams(count: number, [maxX, maxY]: Dim3): Dim3 {
  const z = Math.ceil(count / (maxX * maxY));
  const y = Math.ceil(count / (maxX * z));
  return [Math.ceil(count / (y * z)), y, z];
}
