import type { Words } from "./values.ts";

const AXES = ["x", "y", "z"];
const LANE_BIT = "(1 << t.lane)";
const CLOCK = ["(grid.clock(t) | 0)", "((grid.clock(t) / 2 ** 32) | 0)"];

/** In terms of `t`, the running thread, and `grid`. */
export const SPECIAL_REGISTERS: ReadonlyMap<string, Words> = new Map([
  ...AXES.flatMap((axis): [string, Words][] => [
    [`%tid.${axis}`, [`t.${axis}`]],
    [`%ctaid.${axis}`, [`t.team.${axis}`]],
    [`%ntid.${axis}`, [`grid.threads${axis.toUpperCase()}`]],
    [`%nctaid.${axis}`, [`grid.teams${axis.toUpperCase()}`]],
    // In a launch with no clusters, each team is a cluster of one.
    [`%clusterid.${axis}`, [`t.team.${axis}`]],
    [`%nclusterid.${axis}`, [`grid.teams${axis.toUpperCase()}`]],
    [`%cluster_ctaid.${axis}`, ["0"]],
    [`%cluster_nctaid.${axis}`, ["1"]],
  ]),
  ["%cluster_ctarank", ["0"]],
  ["%cluster_nctarank", ["1"]],
  ...Array.from({ length: 32 }, (_, index): [string, Words] => [`%envreg${index}`, ["0"]]),
  // Cooperative groups find the grid's barrier through these two.
  ["%envreg1", ["((grid.workspaceAddress() / 2 ** 32) | 0)"]],
  ["%envreg2", ["(grid.workspaceAddress() | 0)"]],
  ["%laneid", ["t.lane"]],
  ["%warpid", ["(t.index >> 5)"]],
  ["%nwarpid", ["64"]],
  ["%smid", ["((t.team.index % grid.multiprocessors) | 0)"]],
  ["%nsmid", ["grid.multiprocessors"]],
  ["%gridid", ["grid.id", "0"]],
  ["%lanemask_eq", [LANE_BIT]],
  ["%lanemask_lt", [`((${LANE_BIT} - 1) | 0)`]],
  ["%lanemask_le", ["(((2 << t.lane) - 1) | 0)"]],
  ["%lanemask_gt", ["(-2 << t.lane)"]],
  ["%lanemask_ge", ["(-1 << t.lane)"]],
  ["%clock", [CLOCK[0]!]],
  ["%clock_hi", [CLOCK[1]!]],
  ["%clock64", CLOCK],
  ["%globaltimer", CLOCK],
  ["%globaltimer_lo", [CLOCK[0]!]],
  ["%globaltimer_hi", [CLOCK[1]!]],
  ["%dynamic_smem_size", ["grid.dynamicSharedBytes"]],
  ["%total_smem_size", ["grid.sharedBytes"]],
]);
