import { Affine } from "../analysis/affine.ts";
import { Builder } from "../ir/builder.ts";
import { constant } from "../ir/fold.ts";
import { isWord } from "../ir/scalar-types.ts";
import type { KernelIR, Value } from "../ir/types.ts";
import { rewrite } from "../ir/walk.ts";

/**
 * Known bits: `x + c`, where the low bits of `x` are zeros and hold `c`, under a mask that changes only those bits or keeps
 * only them. So the neighbouring items of a coarsened thread share `i & ~1`, and `i & 1` is a constant.
 */
export function foldAlignedMasks(ir: KernelIR): KernelIR {
  const [affine, b] = [new Affine(ir), new Builder(ir.nextId)];
  const body = rewrite(ir.body, (statement) => {
    if (statement.kind !== "compute" || statement.op !== "and" || !isWord(statement.results[0].type))
      return [statement];
    const [value, mask] = statement.args as [Value, Value];
    if (mask.kind !== "constant") return [statement];
    const form = affine.of(value);
    const known = affine.alignmentOf(form) - 1;
    const [keepsOnlyKnown, clearsOnlyKnown] = [(mask.value & ~known) === 0, (~mask.value & ~known) === 0];
    if (!keepsOnlyKnown && !clearsOnlyKnown) return [statement];
    return b.collect(() => {
      b.at = statement.at;
      const result = keepsOnlyKnown
        ? constant(value.type, form.offset & mask.value)
        : b.op("sub", value, form.offset & ~mask.value);
      b.define(statement.results[0], result);
    });
  });
  return { ...ir, body, nextId: b.nextId };
}
