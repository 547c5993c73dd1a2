/** The CPU's cost model for a whole nest: what goes in the lanes, from a launch's own sizes. */
import type { LaunchFacts } from "@offload-ts/core/internal";
import { CPU } from "../costs.ts";
import type { KernelIR } from "../ir/types.ts";
import { type Nest, type SharedLoop, tripsIn } from "./nest.ts";

/** Interchange pays where a matrix does not stay in the cache, and its rows are long. */
function columnsIn({ columnWalks }: Nest, launch: LaunchFacts): "columns" | undefined {
  const { minColumns, minTrips, minElements } = CPU.interchange;
  const { range, rank, values } = launch;
  const gains = (walk: Nest["columnWalks"][number]): boolean =>
    walk.axis === rank - 1 && tripsIn(walk, launch) >= minTrips && values[walk.walked]! >= minElements;
  return range[rank - 1]! >= minColumns && columnWalks.some(gains) ? "columns" : undefined;
}

/** Undefined for neighbouring work items in the lanes, a row or a few at a time. */
export function proposeTraversal(nest: Nest, launch: LaunchFacts): KernelIR["traversal"] {
  const { range, rank } = launch;
  const fastest = rank - 1;
  const rows = Math.max(0, ...nest.reuse.map(([x, y]) => (x === fastest && range[x] > 1 ? range[y] : 0)));
  const panels = rows >= CPU.panels.minRows ? "panels" : undefined;
  if (rows >= CPU.jamming.rows && range[fastest]! >= CPU.panels.minColumns) return panels;
  const { minTrips, minUnevenTrips, fewItems } = CPU.sharing;
  const items = range[0] * range[1] * range[2];
  const areFew = items <= fewItems;
  const gains = (loop: SharedLoop): boolean => {
    const saved = loop.gathers.amongItems[fastest]! - loop.gathers.amongTrips;
    return (saved > 0 || (areFew && saved === 0)) && nest.statements <= CPU.sharing.maxStatements;
  };
  const isVeryLong = (loop: SharedLoop): boolean => gains(loop) && tripsIn(loop, launch) >= CPU.slices.minTrips;
  if (items <= CPU.slices.maxItems && nest.shared.some(isVeryLong)) return "slices";
  if (nest.shared.some((loop) => gains(loop) && tripsIn(loop, launch) >= minTrips)) return "trips";
  const mayBeLong = (loop: SharedLoop): boolean => !loop.trips && tripsIn(loop, launch) >= minUnevenTrips;
  return nest.shared.some((loop) => gains(loop) && mayBeLong(loop)) ? "longTrips" : (panels ?? columnsIn(nest, launch));
}
