/** The parameters that follow a kernel's own in a program. Core supplies them at each launch, and no specialisation depends on them. */
import type { Param, ProgramDescription } from "../abi/program.ts";

export const SEED_PARAMS: readonly Param[] = [
  { name: "(the seed's low word)", array: false, type: "u32" },
  { name: "(the seed's high word)", array: false, type: "u32" },
];

/** The launch's own range, and a pass's figures. */
export const PASS_SCALARS = ["extent0", "extent1", "extent2", "step", "share", "stored"] as const;

export const PASS_PARAMS: readonly Param[] = [
  { name: "(the teams' records)", array: true, type: "u32" },
  ...PASS_SCALARS.map((name): Param => ({ name: `(${name})`, array: false, type: "u32" })),
];

export function suppliedParams({ seeded, passes }: Pick<ProgramDescription, "seeded" | "passes">): readonly Param[] {
  return [...(seeded ? SEED_PARAMS : []), ...(passes ? PASS_PARAMS : [])];
}
