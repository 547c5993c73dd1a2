/**
 * A test of an item's position, such as a stencil's for the edge of its grid, nearly always goes the same way for items
 * that lie close together. So they may be run side by side on that guess. Where it fails the thread starts again, one
 * item at a time, which is sound as long as nothing has been written.
 */
import type { Builder } from "../ir/builder.ts";
import type { Body, Input, Operator, Statement, Value } from "../ir/types.ts";
import { bodiesOf, contains, mapBodies, walk } from "../ir/walk.ts";
import { type Divergence, divergence } from "../passes/divergence.ts";
import { parts } from "./parting.ts";

/** These change gradually when their operands do. */
const GRADUAL: readonly Operator[] = ["add", "sub", "mul", "neg", "abs", "min", "max", "convert", "select"];
const TESTS: readonly Operator[] = ["eq", "ne", "lt", "le"];
/** A remainder by less than this wraps too often. */
const LONG_PERIOD = 1024;

/** The `if` statements to guess at. `isItem` tells the input in which the items differ. */
export function findGuesses(builder: Builder, body: Body, isItem: (input: Input) => boolean): Set<Statement> {
  const chosen = candidates(body, divergence({ body }, isItem));
  // A guess is of no use, and cannot be tested, where the items have already parted.
  for (let before = -1; before !== chosen.size && chosen.size > 0; ) {
    before = chosen.size;
    const trial = withGuesses(builder, body, chosen);
    const differences = divergence(trial, isItem);
    const prune = (originals: Body, trials: Body, parted: boolean): void => {
      for (const [position, original] of originals.entries()) {
        const tried = trials[position]!;
        if (parted) chosen.delete(original);
        const inside = parted || parts(tried, differences);
        for (const [side, inner] of bodiesOf(original).entries()) prune(inner, bodiesOf(tried)[side]!, inside);
      }
    };
    prune(body, trial.body, false);
  }
  return chosen;
}

/** Gives each chosen `if` a condition that no statement defines, and which therefore counts as the same for all. */
export function withGuesses(
  builder: Builder,
  body: Body,
  chosen: ReadonlySet<Statement>,
): { body: Body; guesses: Map<number, Value> } {
  const guesses = new Map<number, Value>();
  const replace = (list: Body): Body =>
    list.map((statement) => {
      const copy = mapBodies(statement, replace);
      if (copy.kind !== "if" || !chosen.has(statement)) return copy;
      const guess = builder.temp("bool");
      guesses.set(guess.id, copy.args[0]);
      return { ...copy, args: [guess] };
    });
  return { body: replace(body), guesses };
}

function hasEffect({ kind }: Statement): boolean {
  return kind === "store" || kind === "atomic" || kind === "contribute" || kind === "log";
}

function candidates(body: Body, { varies }: Divergence): Set<Statement> {
  const found = new Set<Statement>();
  /** Temps and variables that may jump about from one item to the next. */
  const erratic = new Set<number>();
  const isErratic = (value: Value): boolean => value.kind === "temp" && erratic.has(value.id);

  function makesErratic(statement: Statement): boolean {
    if (statement.kind === "input") return false;
    if (statement.kind === "get") return erratic.has(statement.variable.id);
    if (statement.kind !== "compute" || statement.args.some(isErratic)) return true;
    const { op, args, results } = statement;
    if (op === "div" || op === "rem") return args[1]!.kind === "constant" && args[1]!.value < LONG_PERIOD;
    return !GRADUAL.includes(op) && !TESTS.includes(op) && results[0].type !== "bool";
  }

  /** Returns whether something may have been written by the end of the list. */
  function visit(list: Body, writtenBefore: boolean): boolean {
    let written = writtenBefore;
    for (const statement of list) {
      if (statement.kind === "loop") {
        // No guess is made in a loop: a test against its counter fails for every thread sooner or later.
        walk(statement.body, (inner) => inner.kind === "set" && erratic.add(inner.variable.id));
        written ||= contains(statement.body, hasEffect);
        continue;
      }
      const [result] = statement.results;
      if (result !== undefined && varies(result) && makesErratic(statement)) erratic.add(result.id);
      if (statement.kind === "set" && isErratic(statement.args[0])) erratic.add(statement.variable.id);
      if (statement.kind === "if" && !written && varies(statement.args[0]) && !isErratic(statement.args[0])) {
        const isCheck = statement.no.length === 0 && statement.yes.at(-1)?.kind === "fault";
        if (!isCheck) found.add(statement);
      }
      const afterSides = bodiesOf(statement).map((inner) => visit(inner, written));
      written ||= hasEffect(statement) || afterSides.includes(true);
    }
    return written;
  }

  visit(body, false);
  return found;
}
