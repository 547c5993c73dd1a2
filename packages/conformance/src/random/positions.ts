/**
 * What regular programs are made of: arithmetic on a work item's place in a grid of `rows` by `cols`, as in stencils and
 * image filters. Backends look for these patterns to drop masks, join accesses and run items side by side.
 */
import type { Scope } from "./scope.ts";
import { bool, fixed, type Tree, whole } from "./tree.ts";

const POSITION_BITS = 26;

function offset({ plan: { choices }, variables }: Scope): string {
  const counters = variables
    .filter(({ name, bits }) => /^k\d/.test(name) && bits === 4)
    .map(({ name }) => ` + ${name}`);
  return choices.pick(["", " + 1", " - 1", " + 1", " - 1", " + 2", " - 3", " + s", " - s", ...counters, ...counters]);
}

export function position(scope: Scope, depth: number): Tree {
  const { choices } = scope.plan;
  if (depth <= 0) return whole(POSITION_BITS, `(${choices.pick(["id", "id", "col", "col", "row"])}${offset(scope)})`);
  const limit = choices.pick(["0", "5", "37", "300", "cols - 1", "n - 2", "(cols >> 1)"]);
  const period = choices.pick([2, 3, 4, 64, 256, 300, 1024, 1500]);
  const spelling = choices.pick([
    "$0",
    `($0 * ${choices.pick([2, 3, 4, -1])}${offset(scope)})`,
    `(${limit} - $0)`,
    `Math.abs($0 - (${limit}))`,
    `Math.${choices.pick(["min", "max"])}($0, ${limit})`,
    `($0 % ${choices.pick([period, "cols"])})`,
    `Math.floor($0 / ${choices.pick([period, "cols"])})`,
    `(($0 / ${choices.pick([period, "cols"])}) | 0)`,
    `($0 >> ${choices.pick([1, 2, 8, 10])})`,
    `($0 & ${choices.pick([1, 3, 255, 1023])})`,
    "($0 >>> 0)",
  ]);
  return whole(spelling.includes(">>>") ? 32 : POSITION_BITS + 2 * depth, spelling, {
    ...position(scope, depth - 1),
    kind: "fixed",
  });
}

export function positionTest(scope: Scope): Tree {
  const { choices } = scope.plan;
  const limit = choices.pick(["0", "0", "1", "s", "17", "260", "cols - 1", "cols", "rows - 1", "n - 3", "row"]);
  const comparison = choices.pick(["<", "<=", ">", ">=", "===", "!=="]);
  return bool(`($0 ${comparison} ${limit})`, position(scope, choices.between(0, 2)));
}

/** From 0 to `n` - 1. */
export function gridIndex(scope: Scope): Tree {
  const { choices } = scope.plan;
  const inside = (axis: string, size: string): string => {
    const at = `${axis}${offset(scope)}`;
    return choices.pick([
      axis,
      `Math.min(Math.max(${at}, 0), ${size} - 1)`,
      `Math.max(0, Math.min(${at}, ${size} - 1))`,
      `((${at} + 16 * ${size}) % ${size})`,
      `(${at} < 0 ? 0 : ${at} >= ${size} ? ${size} - 1 : ${at})`,
      `(${axis} === ${size} - 1 ? 0 : ${axis} + 1)`,
    ]);
  };
  const anywhere = choices.pick([
    "Math.min(Math.abs($0), n - 1)",
    "Math.max(0, Math.min($0, n - 1))",
    "Math.abs($0) % n",
  ]);
  return choices.weighted([
    [4, () => fixed(`${inside("row", "rows")} * cols + ${inside("col", "cols")}`)],
    [2, () => fixed(inside("id", "n"))],
    [2, () => fixed(anywhere, position(scope, choices.between(1, 2)))],
    [2, () => fixed(choices.pick(["row", "col", "col * rows + row", "row * cols", "id >> 1"]))],
  ]);
}

/** A test for the edge of the grid, and the indices that are in range when it holds. */
export function interior({ plan: { choices } }: Scope): { test: string; indices: string[] } {
  return choices.pick([
    {
      test: "row > 0 && row < rows - 1 && col > 0 && col < cols - 1",
      indices: ["id - cols - 1", "id + cols", "id - 1", "id + 1"],
    },
    { test: "!(col === 0 || col === cols - 1)", indices: ["id - 1", "id + 1"] },
    { test: "id >= 2 && id + 2 < n", indices: ["id - 2", "id - 1", "id + 2"] },
    { test: "id >= cols", indices: ["id - cols", "(row - 1) * cols + col"] },
    { test: "2 * id + 1 < n", indices: ["2 * id", "2 * id + 1"] },
    { test: "3 * id + 2 < n", indices: ["3 * id", "3 * id + 1", "id * 3 + 2"] },
    { test: "4 * id + 3 < n", indices: ["4 * id", "4 * id + 1", "4 * id + 2", "4 * id + 3"] },
  ]);
}
