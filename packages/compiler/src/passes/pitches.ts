import type { KernelIR, Statement, Value } from "../ir/types.ts";
import { walk } from "../ir/walk.ts";

/** The scalar parameters that scale an index, such as `width` in `image[i * width + j]`. */
export function pitchesOf({ body }: KernelIR): number[] {
  const definitions = new Map<number, Statement>();
  const indices = new Set<number>();
  const pitches = new Set<number>();
  const ids = (values: readonly Value[]): number[] => values.flatMap((each) => (each.kind === "temp" ? [each.id] : []));
  walk(body, (statement) => {
    for (const { id } of statement.results) definitions.set(id, statement);
    if (!("array" in statement) || statement.array.space !== "global") return;
    for (const id of ids([statement.args[0]])) indices.add(id);
  });
  for (const index of indices) {
    const definition = definitions.get(index);
    if (definition?.kind !== "compute" || !["add", "sub", "mul", "convert"].includes(definition.op)) continue;
    for (const id of ids(definition.args)) {
      indices.add(id);
      let factor = definitions.get(id);
      if (factor?.kind === "compute" && factor.op === "convert") factor = definitions.get(ids(factor.args)[0]!);
      if (definition.op !== "mul" || factor?.kind !== "input" || factor.input.what !== "scalar") continue;
      if (factor.results[0].type !== "f32" && factor.results[0].type !== "f64") pitches.add(factor.input.param);
    }
  }
  return [...pitches];
}
