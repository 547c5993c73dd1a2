import { type Body, type Value, walk } from "@offload-ts/compiler/ir";

/**
 * A WebGPU driver may regroup real arithmetic. That matters where a term is added and then taken away again, as in
 * compensated sums and argument reduction: `(a + b) - a` must not become `b`. This finds the inner sums of that shape.
 */
export function fragileSums(body: Body): Set<number> {
  const fragile = new Set<number>();
  /** The temp that a negation negates. */
  const origins = new Map<number, number>();
  const operandsOfSum = new Map<number, readonly (number | string)[]>();
  const originOf = (value: Value): number | string =>
    value.kind === "temp" ? (origins.get(value.id) ?? value.id) : `${Math.abs(value.value)}`;

  walk(body, (statement) => {
    if (statement.kind !== "compute" || statement.results[0].type !== "f32") return;
    const { op, args, results } = statement;
    const operands = args.map(originOf);
    if (op === "neg" && typeof operands[0] === "number") origins.set(results[0].id, operands[0]);
    if (op !== "add" && op !== "sub" && op !== "mulAdd") return;
    operandsOfSum.set(results[0].id, operands);
    for (const term of op === "mulAdd" ? operands.slice(2) : operands) {
      if (typeof term !== "number") continue;
      const inner = operandsOfSum.get(term);
      // Two sums may also share a term, as in `(a + b) - (a + c)`.
      const others = operands.flatMap((other) =>
        other === term ? [] : [other, ...((op !== "mulAdd" && operandsOfSum.get(other as number)) || [])],
      );
      if (inner?.some((each) => others.includes(each))) fragile.add(term);
    }
  });
  return fragile;
}
