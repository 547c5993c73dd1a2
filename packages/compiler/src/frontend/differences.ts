/** Symbolic subtraction, by which the length of `x.subarray(i * w, (i + 1) * w)` is seen to be `w`. */
import { Affine } from "../analysis/affine.ts";
import { Builder } from "../ir/builder.ts";
import { constant, keyOfValue } from "../ir/fold.ts";
import type { Statement, Temp, Value } from "../ir/types.ts";
import type { Context } from "./context.ts";

interface Definition {
  readonly statement: Statement;
  /** Numbers the run of statements that it is in, during which memory cannot change. */
  readonly run: number;
}

/** Equal for definitions that give equal results for equal operands. */
function nameOf({ statement, run }: Definition): string {
  if (statement.kind === "load") return `${statement.array.id} ${run}`;
  return statement.kind === "input" ? Object.values(statement.input).join() : (statement as { op: string }).op;
}

/** A builder that remembers how each value was computed. */
export class RecordingBuilder extends Builder {
  readonly definitions = new Map<number, Definition>();
  #run = 0;
  #lastList: unknown;

  override emit(statement: Statement): void {
    const { kind, results } = statement;
    const isPure = kind === "compute" || kind === "input" || kind === "load";
    if (!isPure || this.#lastList !== this.list) this.#run++;
    this.#lastList = this.list;
    if (isPure) this.definitions.set(results[0]!.id, { statement, run: this.#run });
    super.emit(statement);
  }
}

/** How far back from each operand its terms are looked for. */
const MAX_DEPTH = 8;

/** `a - b` for two `i64`, without the terms that cancel. Undefined if none do. */
export function difference(cx: Context, a: Value, b: Value): Value | undefined {
  const builder = cx.b;
  const [slice, temps, numbered] = [[] as Statement[], new Map<number, Temp>(), new Map<string, Temp>()];
  // Local value numbering, since both operands may spell out the same subexpression.
  const visit = (value: Value, depth: number): Value => {
    if (value.kind === "constant") return value;
    const definition = depth < MAX_DEPTH ? builder.definitions.get(value.id) : undefined;
    if (!temps.has(value.id) && definition) {
      const args = definition.statement.args.map((arg) => visit(arg, depth + 1));
      const key = `${nameOf(definition)} ${value.type} ${args.map(keyOfValue)}`;
      if (!numbered.has(key)) slice.push({ ...definition.statement, args } as Statement);
      numbered.set(key, numbered.get(key) ?? value);
      temps.set(value.id, numbered.get(key)!);
    }
    if (!temps.has(value.id)) temps.set(value.id, value);
    return temps.get(value.id)!;
  };
  const operands = [visit(a, 0), visit(b, 0)] as const;
  const affine = new Affine({ body: slice }, "exact");
  const [x, y] = [affine.of(operands[0]), affine.of(operands[1])];
  const { terms, offset } = affine.add(x, y, -1);
  if (terms.length === x.terms.length + y.terms.length) return undefined;
  const times = (product: Value, atom: number): Value =>
    builder.op("mul", product, builder.convert(temps.get(atom)!, "i64"));
  return terms
    .map(({ atoms, coefficient }) => atoms.reduce(times, constant("i64", coefficient)))
    .reduce((sum, term) => builder.op("add", sum, term), constant("i64", offset));
}
