import type { Fold, Output } from "../abi/program.ts";

/** Undefined if some output needs the host. */
export function foldsOf(outputs: readonly Output[]): Fold[] | undefined {
  const hasPasses = outputs.some(({ path }) => path !== undefined);
  // Only the host checks a whole number for overflow, sums it in two parts, or rounds over the lists of two passes.
  const needsHost = ({ op, type, split, canOverflow }: Output): boolean =>
    split === true ||
    canOverflow === true ||
    (type === "i64" ? op === "mul" : hasPasses && (op === "add" || op === "mul"));
  if (outputs.some(needsHost)) return undefined;
  return outputs.map(({ name, op, path }, reduction) => ({
    path: [name ?? [], path ?? []].flat().map(String),
    reduction,
    op,
    ofRecord: path !== undefined,
  }));
}
