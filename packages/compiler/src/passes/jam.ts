/**
 * Unroll-and-jam over work items: one body does the work of several, statement by statement. What is uniform among them
 * is done once, so a loop that they go round together loads what they share once, and keeps a result for each in
 * registers. Work items run in any order, so every interleaving is right. A GPU calls it thread coarsening.
 */
import type { Uniformity } from "../analysis/uniformity.ts";
import type { Builder } from "../ir/builder.ts";
import { Cloner, type Substitution } from "../ir/cloner.ts";
import { terminates } from "../ir/effects.ts";
import type { Body, KernelIR, Reduction, Statement, StatementOf, Temp, Value } from "../ir/types.ts";
import { bodiesOf, contains, leaves, mapArgs, mapBodies, walk } from "../ir/walk.ts";

export interface Partition {
  /** The statements that the items reach together. */
  readonly together: readonly Statement[];
  /** The outermost constructs in which they diverge. Each item gets a copy of its own. */
  readonly apart: readonly Statement[];
}

/** Undefined if the body cannot be jammed. `uniformity` is that among the items. */
export function partition(body: Body, uniformity: Uniformity): Partition | undefined {
  const [together, apart]: [Statement[], Statement[]] = [[], []];
  const visit = (list: Body): void => {
    for (const statement of list) {
      const diverges = uniformity.diverges(statement);
      (diverges ? apart : together).push(statement);
      if (!diverges) bodiesOf(statement).forEach(visit);
    }
  };
  visit(body);
  // They would share a private array, and mix their lines.
  if (contains(body, (each) => each.kind === "log" || ("array" in each && each.array.space === "private")))
    return undefined;
  // They may all leave for the same place, but the first to get there would take the others along.
  const shared = new Set(together.flatMap((statement) => ("body" in statement ? [statement.label] : [])));
  return contains(apart, (each) => each.kind === "exit" && shared.has(each.label)) ? undefined : { together, apart };
}

export interface Jam extends Partition {
  readonly uniformity: Uniformity;
  /** The loads and stores in which the items' elements are neighbours, and which they make as one wide access. */
  readonly joined?: ReadonlySet<Statement>;
  /** Emits the one condition of a branch on which `uniformity` was told that the items agree, from each item's. */
  speculate?(conditions: readonly Value[]): Value;
}

/** Folds values as a balanced tree. */
export function combine(b: Builder, op: Reduction["op"], values: readonly Value[]): Value {
  if (values.length === 1) return values[0]!;
  const half = values.length >> 1;
  return b.op(op, combine(b, op, values.slice(0, half)), combine(b, op, values.slice(half)));
}

/** Emits the body for several work items at once, given the inputs of each. */
export function emitJammed(
  b: Builder,
  ir: Pick<KernelIR, "body" | "reductions">,
  jam: Jam,
  inputs: readonly NonNullable<Substitution["input"]>[],
): void {
  const items = inputs.map((input) => new Cloner(b, { input, renames: () => true }));
  emitJammedBy(b, ir, jam, items);
}

/** The same, with a cloner for each item, which can go on to copy the code that follows. */
export function emitJammedBy(
  b: Builder,
  { body, reductions }: Pick<KernelIR, "body" | "reductions">,
  { uniformity, apart, joined, speculate }: Jam,
  items: readonly Cloner[],
): void {
  const first = items[0]!;
  const ofEach = (value: Value): Value[] => items.map((item) => item.value(value));
  const varies = (value: Value): boolean => !uniformity.isUniform(value);
  // Where the items run in turn, each needs its own variables, even those that hold the same for all.
  const usedApart = new Set<number>();
  walk(apart, (statement) => "variable" in statement && usedApart.add(statement.variable.id));

  function isPerItem(statement: Statement): boolean {
    if (uniformity.diverges(statement)) return true;
    if (statement.kind === "if" || "body" in statement || terminates(statement)) return false;
    if (statement.kind === "set")
      return !uniformity.isUniform(statement.variable) || usedApart.has(statement.variable.id);
    return statement.results.some(varies) || statement.args.some(varies);
  }

  function shareResults({ results }: Statement): void {
    for (const result of results) for (const item of items) item.bind(result, first.value(result));
  }

  function emitLabelled(statement: StatementOf<"block" | "loop" | "for">): void {
    const results: readonly Temp[] = statement.results.map(({ type }) => b.temp(type));
    if (statement.kind === "for") for (const item of items) item.bind(statement.results[0], results[0]!);
    const [head, label] = [mapArgs(statement, (arg) => first.value(arg)), b.id()];
    first.bindLabel(statement.label, label);
    b.emit({ ...mapBodies(head, (inner) => b.collect(() => emitBody(inner))), label, results } as Statement);
  }

  function emitJoined(access: Statement): void {
    const index = first.value(access.args[0]!);
    if (access.kind === "store") {
      b.store(access.array, index, ...ofEach(access.args[1]!));
    } else if (access.kind === "load") {
      const results = items.map(() => b.temp(access.results[0]!.type));
      b.emit({ ...access, args: [index], results });
      for (const [position, item] of items.entries()) item.bind(access.results[0]!, results[position]!);
    }
  }

  function emitStatement(statement: Statement): void {
    if (joined?.has(statement)) {
      emitJoined(statement);
    } else if (statement.kind === "contribute") {
      const { op } = reductions[statement.reduction]!;
      b.contribute(statement.reduction, combine(b, op, ofEach(statement.args[0])));
    } else if (isPerItem(statement)) {
      for (const item of items) item.body([statement]);
    } else if (statement.kind === "if") {
      const [condition] = statement.args;
      b.if(
        varies(condition) ? speculate!(ofEach(condition)) : first.value(condition),
        () => emitBody(statement.yes),
        () => emitBody(statement.no),
      );
    } else if ("body" in statement) {
      emitLabelled(statement);
    } else {
      first.statement(statement);
      shareResults(statement);
    }
  }

  function emitBody(list: Body): void {
    for (const statement of list) {
      if (leaves(b.list)) return;
      b.at = statement.at;
      emitStatement(statement);
    }
  }

  emitBody(body);
  b.at = undefined;
}
