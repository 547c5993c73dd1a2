import type { Builder } from "../ir/builder.ts";
import { Cloner } from "../ir/cloner.ts";
import type { Input, KernelIR, Value } from "../ir/types.ts";

/** Emits a team kernel's body so that each team launched runs several of the user's teams in turn. */
export function foldTeams(builder: Builder, ir: KernelIR): void {
  const extents = [0, 1, 2].map((axis) => builder.input({ what: "scalar", param: ir.params.length + axis }, "u32"));
  const team: Value[] = [];
  const input = (input: Input): Value | undefined => {
    if (input.what === "team") return team[input.axis];
    return input.what === "extent" ? extents[input.axis] : undefined;
  };

  const along = (axis: 0 | 1 | 2, inner: () => void): void => {
    const first = builder.input({ what: "team", axis }, "u32");
    builder.for([first, extents[axis]!, builder.input({ what: "extent", axis }, "u32")], (at) => {
      team[axis] = at;
      inner();
    });
  };
  const runTeam = (): void => {
    // The body may end in a statement that must stay last in its list.
    builder.block(() => new Cloner(builder, { input }).body(ir.body));
    // The next team takes over this one's arrays.
    if (ir.arrays.some((array) => array.space === "team")) builder.barrier();
  };
  along(2, () => along(1, () => along(0, runTeam)));
}
