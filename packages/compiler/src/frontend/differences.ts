/** Symbolic subtraction, by which the length of `x.subarray(i * w, (i + 1) * w)` is seen to be `w`. */
import { Affine } from "../analysis/affine.ts";
import { Builder } from "../ir/builder.ts";
import { constant } from "../ir/fold.ts";
import type { Statement, Temp, Value } from "../ir/types.ts";
import type { Context } from "./context.ts";

/** A builder that remembers how each whole number was computed. */
export class RecordingBuilder extends Builder {
  readonly definitions = new Map<number, Statement>();

  override emit(statement: Statement): void {
    const isPure = statement.kind === "compute" || statement.kind === "input";
    if (isPure && statement.results[0].type === "i64") this.definitions.set(statement.results[0].id, statement);
    super.emit(statement);
  }
}

/** How far back from each operand its terms are looked for. */
const MAX_DEPTH = 6;

/** `a - b` for two `i64`, without the terms that cancel. */
export function difference(cx: Context, a: Value, b: Value): Value {
  const builder = cx.b;
  const [slice, temps] = [new Set<Statement>(), new Map<number, Temp>()];
  const visit = (value: Value, depth: number): void => {
    if (value.kind === "constant") return;
    temps.set(value.id, value);
    const definition = depth < MAX_DEPTH ? builder.definitions.get(value.id) : undefined;
    if (!definition) return;
    for (const arg of definition.args) visit(arg, depth + 1);
    slice.add(definition);
  };
  visit(a, 0);
  visit(b, 0);
  const affine = new Affine({ body: [...slice].sort((x, y) => x.results[0]!.id - y.results[0]!.id) }, "exact");
  const [x, y] = [affine.of(a), affine.of(b)];
  const { terms, offset } = affine.add(x, y, -1);
  if (terms.length === x.terms.length + y.terms.length) return builder.op("sub", a, b);
  const times = (product: Value, atom: number): Value =>
    builder.op("mul", product, builder.convert(temps.get(atom)!, "i64"));
  return terms
    .map(({ atoms, coefficient }) => atoms.reduce(times, constant("i64", coefficient)))
    .reduce((sum, term) => builder.op("add", sum, term), constant("i64", offset));
}
