import type { Builder } from "../ir/builder.ts";
import type { Body, KernelIR, Reduction, Statement, Value } from "../ir/types.ts";
import { walk } from "../ir/walk.ts";
import type { Copier } from "./copy.ts";
import { parts, sortStatements } from "./parting.ts";
import type { SideBySide } from "./side-by-side-plan.ts";

/**
 * Emits the body for several work items at once, one copier each, statement by statement. Work items run in any order,
 * so any interleaving is right. A wrong guess leaves the block `giveUp`.
 */
export function emitSideBySide(
  builder: Builder,
  ir: KernelIR,
  plan: SideBySide,
  items: readonly Copier[],
  giveUp: number,
): void {
  const { varies } = plan.divergence;
  const first = items[0]!;
  const ofEach = (value: Value): Value[] => items.map((item) => item.value(value));
  const setApart = variablesSetApart(plan);

  function emitBody(body: Body): void {
    for (const statement of body) {
      builder.at = statement.at;
      if (parts(statement, plan.divergence)) forEach(statement);
      else if (plan.joined.has(statement)) joined(statement);
      else together(statement);
    }
  }

  function forEach(statement: Statement): void {
    for (const item of items) item.statement(statement);
  }

  function once(statement: Statement): void {
    first.statement(statement);
    for (const result of statement.results) for (const item of items) item.bind(result, first.value(result));
  }

  function together(statement: Statement): void {
    if (statement.kind === "if") {
      builder.if(
        condition(statement.args[0]),
        () => emitBody(statement.yes),
        () => emitBody(statement.no),
      );
    } else if ("body" in statement) {
      builder[statement.kind]((label) => {
        first.bindLabel(statement.label, label);
        emitBody(statement.body);
      });
    } else if (statement.kind === "contribute") {
      const { op } = ir.reductions[statement.reduction]!;
      builder.contribute(statement.reduction, combine(builder, op, ofEach(statement.args[0])));
    } else if (isPerItem(statement)) {
      forEach(statement);
    } else {
      once(statement);
    }
  }

  function isPerItem(statement: Statement): boolean {
    if (statement.kind === "exit" || statement.kind === "fault") return false;
    if (statement.kind === "set") return varies(statement.variable) || setApart.has(statement.variable.id);
    return statement.results.some(varies) || statement.args.some(varies);
  }

  function condition(value: Value): Value {
    const guessed = value.kind === "temp" ? plan.guesses.get(value.id) : undefined;
    if (guessed === undefined) return first.value(value);
    const [mine, ...others] = ofEach(guessed) as [Value, ...Value[]];
    const differences = others.map((other) => builder.op("xor", mine, other));
    builder.if(combine(builder, "or", differences), () => builder.exit(giveUp));
    return mine;
  }

  function joined(statement: Statement): void {
    if (statement.kind === "store") {
      builder.store(statement.array, first.value(statement.args[0]), ...ofEach(statement.args[1]!));
    } else if (statement.kind === "load") {
      const loaded = statement.results[0]!;
      const results = items.map(() => builder.temp(loaded.type));
      builder.emit({ ...statement, args: [first.value(statement.args[0])], results });
      for (const [position, item] of items.entries()) item.bind(loaded, results[position]!);
    }
  }

  emitBody(plan.body);
  builder.at = undefined;
}

/** Where the items run in turn, each needs its own variables, even those that hold the same for all. */
function variablesSetApart({ body, divergence }: SideBySide): Set<number> {
  const found = new Set<number>();
  walk(sortStatements(body, divergence).apart, (statement) => {
    if ("variable" in statement) found.add(statement.variable.id);
  });
  return found;
}

/** Folds values as a balanced tree. */
function combine(builder: Builder, op: Reduction["op"], values: Value[]): Value {
  if (values.length === 1) return values[0]!;
  const half = values.length >> 1;
  return builder.op(op, combine(builder, op, values.slice(0, half)), combine(builder, op, values.slice(half)));
}
