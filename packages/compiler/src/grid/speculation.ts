/**
 * Speculation for coarsening. A test of an item's position, such as a stencil's for the edge of its grid, nearly
 * always goes the same way for items that lie close together, so they are jammed as if it did. Where it does not, the
 * thread starts again, one item at a time, which is sound as long as nothing has been written.
 */
import { isLinear, isUniform, type Shape } from "../analysis/shapes.ts";
import { type Seeds, Uniformity } from "../analysis/uniformity.ts";
import { GPU } from "../costs.ts";
import { Builder } from "../ir/builder.ts";
import { writes } from "../ir/effects.ts";
import { isWord } from "../ir/scalar-types.ts";
import type { Body, KernelIR, Operator, Statement, StatementOf, Value } from "../ir/types.ts";
import { bodiesOf, contains, isCheck, isLoop, walk } from "../ir/walk.ts";

/** These change gradually when their operands do. */
const GRADUAL: readonly Operator[] = ["add", "sub", "mul", "neg", "abs", "min", "max", "convert", "select"];

/** The uniformity of a thread's items, given that they agree on the branches that are worth speculating. */
export function speculateBranches(body: Body, seeds: Seeds): Uniformity {
  const plain = new Uniformity(body, seeds);
  const chosen = candidates(body, plain);
  while (chosen.size > 0) {
    const before = chosen.size;
    const uniformity = new Uniformity(body, { ...seeds, agree: (branch) => chosen.has(branch) });
    // Agreement is of no use, and cannot be tested, where the items have already diverged.
    walk(body, (statement) => {
      if (uniformity.diverges(statement)) walk([statement], (inner) => chosen.delete(inner));
    });
    if (chosen.size === before) return uniformity;
  }
  return plain;
}

/** A `fault` at this site stands for a speculation that has failed. */
export const MISSPECULATION = -2;

/**
 * Takes each clamp of an item's position, as an image filter has for its edges, to do nothing, so that neighbouring items
 * are seen to have neighbouring indices. A check stands in its place.
 */
export function speculateClamps(ir: KernelIR, seeds: Seeds): KernelIR {
  const linearOperands = new Map<Statement, number>();
  const firstWrite = ir.body.findIndex((statement) => contains([statement], writes));
  const early = new Set(firstWrite < 0 ? ir.body : ir.body.slice(0, firstWrite));
  const assume = (statement: StatementOf<"compute">, shapes: readonly Shape[]): Shape | undefined => {
    const at = shapes.findIndex(isLinear);
    const isClamp = (statement.op === "min" || statement.op === "max") && at >= 0 && isUniform(shapes[1 - at]!);
    if (!isClamp || !early.has(statement) || !isWord(statement.results[0].type)) return undefined;
    linearOperands.set(statement, at);
    return shapes[at];
  };
  if (new Uniformity(ir.body, { ...seeds, assume }).assumed.size === 0) return ir;
  const b = new Builder(ir.nextId);
  for (const statement of ir.body) {
    const at = linearOperands.get(statement);
    if (at === undefined || statement.kind !== "compute") {
      b.emit(statement);
      continue;
    }
    const [position, limit] = [statement.args[at]!, statement.args[1 - at]!];
    b.if(statement.op === "min" ? b.op("lt", limit, position) : b.op("lt", position, limit), () =>
      b.fault(MISSPECULATION),
    );
    b.define(statement.results[0], position);
  }
  return { ...ir, body: b.list, nextId: b.nextId };
}

function candidates(body: Body, uniformity: Uniformity): Set<Statement> {
  const found = new Set<Statement>();
  /** Temps and variables that may jump about from one item to the next. */
  const erratic = new Set<number>();
  const isErratic = (value: Value): boolean => value.kind === "temp" && erratic.has(value.id);

  function makesErratic(statement: Statement): boolean {
    if (statement.kind === "input") return false;
    if (statement.kind === "get") return erratic.has(statement.variable.id);
    if (statement.kind !== "compute" || statement.args.some(isErratic)) return true;
    const { op, args, results } = statement;
    if (op === "div" || op === "rem") return args[1]!.kind === "constant" && args[1]!.value < GPU.coarsening.longPeriod;
    return !GRADUAL.includes(op) && results[0].type !== "bool";
  }

  /** Returns whether something may have been written by the end of the list. */
  function visit(list: Body, writtenBefore: boolean): boolean {
    let written = writtenBefore;
    for (const statement of list) {
      if (isLoop(statement)) {
        // Nothing is speculated in a loop: a test against its counter fails for every thread sooner or later.
        walk(statement.body, (inner) => inner.kind === "set" && erratic.add(inner.variable.id));
        written ||= contains(statement.body, writes);
        continue;
      }
      const [result] = statement.results;
      if (result !== undefined && !uniformity.isUniform(result) && makesErratic(statement)) erratic.add(result.id);
      if (statement.kind === "set" && isErratic(statement.args[0])) erratic.add(statement.variable.id);
      const isGradual = statement.kind === "if" && uniformity.diverges(statement) && !isErratic(statement.args[0]);
      if (isGradual && !written && !isCheck(statement)) found.add(statement);
      const afterSides = bodiesOf(statement).map((inner) => visit(inner, written));
      written ||= writes(statement) || afterSides.includes(true);
    }
    return written;
  }

  visit(body, false);
  return found;
}
