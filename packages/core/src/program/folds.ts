import type { Fold, Output } from "../abi/program.ts";

/**
 * Undefined if some output needs the host: only there is a whole number checked for overflow, or summed in two parts, and
 * only there do the passes of a reduced record meet.
 */
export function foldsOf(outputs: readonly Output[]): Fold[] | undefined {
  const needsHost = ({ op, type, split, canOverflow, path }: Output): boolean =>
    path !== undefined || split === true || canOverflow === true || (type === "i64" && op === "mul");
  if (outputs.some(needsHost)) return undefined;
  return outputs.map(({ name, op }, reduction) => ({ path: name === undefined ? [] : [name], reduction, op }));
}
