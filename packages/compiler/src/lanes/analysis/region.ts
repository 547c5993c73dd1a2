import { type ALONE, type Seeds, Uniformity } from "../../analysis/uniformity.ts";
import type { Body, KernelIR } from "../../ir/types.ts";
import type { Target } from "../ir/types.ts";
import { type AccessGroups, findAccessGroups } from "./access-groups.ts";
import { type Loops, lowerLoops } from "./counted-loops.ts";
import { type UpperBound, upperBoundsIn } from "./upper-bounds.ts";

/** A body that has no barrier, and what is known of it whatever its lanes are. */
export interface Code {
  readonly body: Body;
  readonly loops: Loops;
  readonly upperBound: UpperBound;
}

/** The same, for lanes that differ in a given way. */
export interface Region extends Code {
  readonly uniformity: Uniformity;
  readonly groups: AccessGroups;
}

export function codeOf(ir: Pick<KernelIR, "body" | "nextId">): Code {
  const { body, loops } = lowerLoops(ir);
  return { body, loops, upperBound: upperBoundsIn(body) };
}

export function analyse(code: Code, seeds: Seeds | typeof ALONE, target: Target): Region {
  const uniformity = new Uniformity(code.body, seeds);
  return { ...code, uniformity, groups: findAccessGroups(code.body, uniformity, code.loops, target) };
}
