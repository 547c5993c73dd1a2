import type { Builder } from "../ir/builder.ts";
import { constant } from "../ir/fold.ts";
import { isReal } from "../ir/scalar-types.ts";
import type { Body, Reduction, Value, Variable } from "../ir/types.ts";
import { rewrite } from "../ir/walk.ts";

interface Accumulator {
  readonly reduction: Reduction;
  readonly total: Variable;
  /** For a real sum: by how much rounding has made `total` too large. */
  readonly excess: Variable | undefined;
}

/** Makes each thread keep its own total for each reduction, and contribute it once, at the end. */
export function accumulate(builder: Builder, body: Body, reductions: readonly Reduction[]): Body {
  if (reductions.length === 0) return body;
  return builder.collect(() => {
    const accumulators = reductions.map((reduction) => start(builder, reduction));
    const summing = rewrite(body, (statement) => {
      if (statement.kind !== "contribute") return [statement];
      return builder.collect(() => add(builder, accumulators[statement.reduction]!, statement.args[0]));
    });
    builder.emitAll(summing);
    const totals = accumulators.map(({ total }) => builder.get(total));
    for (const [position, total] of totals.entries()) builder.contribute(position, total);
  });
}

function start(builder: Builder, reduction: Reduction): Accumulator {
  const { op, type, identity } = reduction;
  const total = builder.variable(type);
  builder.set(total, constant(type, identity));
  const excess = op === "add" && isReal(type) ? builder.variable(type) : undefined;
  if (excess !== undefined) builder.set(excess, constant(type, 0));
  return { reduction, total, excess };
}

/** A thread may add up a long run of values, so real sums are compensated, by Kahan's method. */
function add(builder: Builder, { reduction, total, excess }: Accumulator, value: Value): void {
  const before = builder.get(total);
  if (excess === undefined) {
    builder.set(total, builder.op(reduction.op, before, value));
    return;
  }
  const term = builder.op("sub", value, builder.get(excess));
  const after = builder.op("add", before, term);
  const error = builder.op("sub", builder.op("sub", after, before), term);
  // Beside an infinity the error is NaN, which must not reach the total.
  const finite = builder.op("lt", builder.op("abs", error), Number.POSITIVE_INFINITY);
  builder.set(excess, builder.select(finite, error, 0));
  builder.set(total, after);
}
