/** Random schedules, and how a test forces one: a kernel carries it in its name, and a wrapped plugin puts it in the IR. */
import type { Blocks, Schedule, Spread } from "@offload-ts/compiler/grid";
import type { KernelIR } from "@offload-ts/compiler/ir";
import type { Program as Compiled, Plugin } from "@offload-ts/core/plugin";
import type { Choices } from "../choices.ts";
import type { Program } from "../program.ts";
import type { Nest } from "./families.ts";

export type Traversal = "trips" | "slices" | "panels" | "columns" | undefined;

const PREFIX = "under ";

function anySpread(choices: Choices): Spread {
  const along = choices.pick(["trips", "trips", "items"] as const);
  return { kind: "spread", threads: 2 ** choices.between(1, 8), along, run: choices.pick([1, 4]) };
}

function anyBlocks(choices: Choices, { range, axes: suited }: Nest): Blocks {
  const all = ([0, 1, 2] as const).slice(0, range.length);
  const first = choices.pick(all);
  const axes = choices.chance(0.6) ? suited! : ([first, choices.pick(all.filter((axis) => axis !== first))] as const);
  const side = (): number => choices.pick([1, 2, 2, 4, 4, 8]);
  return {
    kind: "blocks",
    axes,
    threads: choices.pick([
      [side(), side()],
      [side(), side()],
      [16, 16],
      [32, 8],
      [8, 4],
    ] as const),
    items: [side(), choices.pick([1, 2, 4, side()])],
    aligned: [range[axes[0]]! % 4 === 0, range[axes[1]]! % 4 === 0],
    depth: choices.pick([0, 1, 2, 4, 4, 8, 16]),
  };
}

/** Any schedule is legal for any kernel of that range: the compiler applies as much of it as it can. */
export function anySchedule(choices: Choices, nest: Nest): Schedule {
  return nest.axes && choices.chance(0.8) ? anyBlocks(choices, nest) : anySpread(choices);
}

/** A launch has room for the slices of only so many work items. */
const MAX_SLICED_ITEMS = 64;

export function anyTraversal(choices: Choices, { range }: Nest): Traversal {
  const areFew = range.reduce((all, extent) => all * extent) <= MAX_SLICED_ITEMS;
  return choices.pick(["trips", "columns", areFew ? "slices" : "columns", range.length > 1 ? "panels" : "columns"]);
}

/** With no schedule, each work item gets a thread of a GPU; and with no traversal, a lane of a CPU. */
export function nameFor(schedule: Schedule | undefined, traversal?: Traversal): string {
  return PREFIX + JSON.stringify({ schedule, traversal });
}

export function under(program: Program, schedule: Schedule | undefined, traversal: Traversal): Program {
  return { ...program, options: { ...program.options, name: nameFor(schedule, traversal) } as Program["options"] };
}

function forced(program: Compiled, field: "schedule" | "traversal"): Compiled {
  const ir = program.ir as KernelIR;
  if (!ir.name.startsWith(PREFIX)) return program;
  return { ...program, ir: { ...ir, [field]: JSON.parse(ir.name.slice(PREFIX.length))[field] } };
}

export function forcingSchedules(plugin: Plugin): Plugin {
  return {
    ...plugin,
    compile: (device, program, signal) => plugin.compile!(device, forced(program, "schedule"), signal),
  };
}

/** For the CPU, which loads the IR itself. */
export function forcingTraversals(plugin: Plugin): Plugin {
  const load: Plugin["load"] = (device, image) =>
    plugin.load(device, { ...image, data: forced(image.data as Compiled, "traversal") });
  return { ...plugin, load };
}
