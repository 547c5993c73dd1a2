/** The parameters that follow a kernel's own in a program. Core supplies them at each launch, and no specialisation depends on them. */
import type { Param, Program } from "../abi/program.ts";

export const SEED_PARAMS: readonly Param[] = [
  { name: "(the seed's low word)", array: false, type: "u32" },
  { name: "(the seed's high word)", array: false, type: "u32" },
];

export function suppliedParams({ seeded }: Pick<Program, "seeded">): readonly Param[] {
  return seeded ? SEED_PARAMS : [];
}
