import type { KernelIR } from "../ir/types.ts";
import { walk } from "../ir/walk.ts";
import { Affine } from "./affine.ts";

/** The scalar parameters that scale an index, such as `width` in `image[i * width + j]`. */
export function pitchesOf(ir: KernelIR): number[] {
  const affine = new Affine(ir);
  const pitches = new Set<number>();
  walk(ir.body, (statement) => {
    if (!("array" in statement) || statement.array.space !== "global") return;
    const products = affine.of(statement.args[0]).terms.filter(({ atoms }) => atoms.length > 1);
    for (const atom of products.flatMap(({ atoms }) => atoms)) {
      const factor = affine.definitionOf(atom);
      if (factor?.kind === "input" && factor.input.what === "scalar") pitches.add(factor.input.param);
    }
  });
  return [...pitches];
}
