/** Random schedules, and how a test forces one: a kernel carries it in its name, and a wrapped plugin puts it in the IR. */
import type { Blocks, Schedule, Spread } from "@offload-ts/compiler/grid";
import type { KernelIR } from "@offload-ts/compiler/ir";
import type { Plugin } from "@offload-ts/core/plugin";
import type { Choices } from "../choices.ts";
import type { Program } from "../program.ts";
import type { Nest } from "./families.ts";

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

/** With no schedule, each work item gets a thread. */
export function nameFor(schedule: Schedule | undefined): string {
  return PREFIX + JSON.stringify({ schedule });
}

export function under(program: Program, schedule: Schedule | undefined): Program {
  return { ...program, options: { ...program.options, name: nameFor(schedule) } as Program["options"] };
}

export function forcingSchedules(plugin: Plugin): Plugin {
  const { compile } = plugin;
  return {
    ...plugin,
    compile(device, program, signal) {
      const ir = program.ir as KernelIR;
      if (!ir.name.startsWith(PREFIX)) return compile!(device, program, signal);
      const { schedule } = JSON.parse(ir.name.slice(PREFIX.length));
      return compile!(device, { ...program, ir: { ...ir, schedule } }, signal);
    },
  };
}
