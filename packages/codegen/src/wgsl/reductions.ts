import type { Reduction } from "@offload-ts/compiler/ir";
import { operation } from "./operators.ts";
import { bitcast, isWide, typeName } from "./values.ts";

const WHOLE_SUM = [
  // Each of the three parts has room for the carries of the widest subgroup.
  "let parts = subgroupAdd(vec3u(value.x & 0xffffu, value.x >> 16u, value.y));",
  "total = add_wide(parts.xz, vec2u(parts.y << 16u, parts.y >> 16u));",
];

const BUILT_IN = { add: "Add", mul: "Mul", and: "And", or: "Or", xor: "Xor" } as const;

/** Lines that leave a subgroup's result in `total`. WGSL's own minimum and maximum would lose NaN. */
function acrossSubgroup({ op, type }: Reduction): string[] | undefined {
  if (isWide(type)) return type === "i64" && op === "add" ? WHOLE_SUM : undefined;
  return op === "min" || op === "max" ? undefined : [`total = subgroup${BUILT_IN[op]}(value);`];
}

export function usesSubgroups(reduction: Reduction): boolean {
  return acrossSubgroup(reduction) !== undefined;
}

/** The words of team memory through which a team's threads combine their values. */
export function scratchWords(reductions: readonly Reduction[], threads: number): number {
  return reductions.length === 0 ? 0 : threads * (reductions.some(({ type }) => isWide(type)) ? 2 : 1);
}

/** A function that combines one value from each thread, as a fixed tree, and stores the team's partial result. */
export function reducer(reduction: Reduction, position: number, threads: number, subgroups: boolean): string {
  const { op, type } = reduction;
  const name = typeName(type);
  const twoWords = isWide(type);
  const put = (array: string, low: string, high: string): string =>
    twoWords
      ? `${array}[${low}] = total.x; ${array}[${high}] = total.y;`
      : `${array}[${low}] = ${bitcast("total", name, "u32")};`;
  const share = put("scratch", "place", `place + ${threads}u`);
  const other = twoWords
    ? `vec2u(scratch[partner], scratch[partner + ${threads}u])`
    : bitcast("scratch[partner]", "u32", name);
  const first = subgroups ? acrossSubgroup(reduction) : undefined;
  const start =
    first === undefined
      ? ["let place = local;", "let leads = true;", `let count = ${threads}u;`]
      : [...first, "let place = subgroup;", "let leads = subgroupElect();", "let count = subgroups;"];
  const params = ["local: u32", "team: u32", "teams: u32", ...(subgroups ? ["subgroup: u32", "subgroups: u32"] : [])];
  return [
    `fn reduce${position}(value: ${name}, ${params.join(", ")}) {`,
    "var total = value;",
    ...start,
    "for (var stride = 1u; stride < count; stride *= 2u) {",
    `  if (leads & (place % (2u * stride) == stride)) { ${share} }`,
    "  workgroupBarrier();",
    "  let partner = place + stride;",
    `  if ((place % (2u * stride) == 0u) & (partner < count)) { total = ${operation(op, type, ["total", other])}; }`,
    "}",
    // The next reduction takes over the scratch memory.
    "workgroupBarrier();",
    `let at = params.partials + teams * ${2 * position}u + team${twoWords ? " * 2u" : ""};`,
    `if (leads & (place == 0u)) { ${put("status.reports", "at", "at + 1u")} }`,
  ]
    .join("\n  ")
    .concat("\n}");
}
