import { atOnce, DEFINITION } from "@offload-ts/core/internal";
import { planGrid, toGrid } from "../../src/grid/index.ts";
import { expandMath, interpret, verify, walk } from "../../src/ir/index.ts";

/** Small teams and limits, so that small ranges reach every path. */
export const TINY = { threads: 8, subgroupWidth: 2, maxTeams: [5, 4, 1000], accessBytes: 16, teamMemoryBytes: 16384 };

export function specialise(made, range, args, aligned = true) {
  const definition = made[DEFINITION];
  const extents = range.teams ?? [range].flat();
  const values = definition.params.map(({ name }) => args[name]);
  const dim3 = [extents[0], extents[1] ?? 1, extents[2] ?? 1];
  const facts = { rank: extents.length, range: dim3, values: values.map((value) => value.length ?? value), aligned };
  const program = definition.specialise({ ...facts, aliases: undefined });
  return { program: program.offer?.("grid", facts)?.proposed.program ?? program, range: dim3, values };
}

function run(program, ir, range, values, scalars) {
  const args = values.map((value) => value.slice?.() ?? value);
  const outcome = { args, faulted: false, result: undefined };
  const report = {
    fault: () => Object.assign(outcome, { faulted: true, args: undefined }),
    log: () => {},
    partials: (lists) => Object.assign(outcome, { result: program.finish?.(lists) }),
  };
  interpret(ir, { range, args: [...args, ...scalars], report });
  return outcome;
}

/** Interprets a kernel as it is and as a grid kernel. */
export function bothWays(made, launchRange, args, { target = TINY, residentTeams = 2, aligned = true, schedule } = {}) {
  const { program, range, values } = specialise(made, launchRange, args, aligned);
  const expanded = expandMath(program.ir);
  const { ir, layout } = atOnce(toGrid({ ...expanded, schedule }, target));
  verify(ir);
  const { teams, scalars } = planGrid(layout, range, residentTeams);
  const widths = new Set();
  walk(ir.body, ({ kind, args, results }) => {
    if (kind === "load" || kind === "store") widths.add(results.length || args.length - 1);
  });
  return {
    plain: run(program, expanded, range, values, []),
    grid: run(program, ir, teams, values, scalars),
    layout,
    items: layout.items,
    teamArrays: ir.arrays.filter(({ space, transient }) => space === "team" && !transient).map(({ length }) => length),
    widest: Math.max(...widths),
  };
}
