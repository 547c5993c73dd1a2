import { type Body, type Statement, type Temp, type Value, type Variable, walk } from "@offload-ts/compiler/ir";

/** A loop that can be written as a `for` statement that counts up by one. */
export interface Counted {
  readonly variable: Variable;
  /** The variable's value in each round. No statement of `body` defines it. */
  readonly counter: Temp;
  readonly op: "lt" | "le";
  /** It is known before the loop. */
  readonly bound: Value;
  /** What is left of a round without its test. */
  readonly body: Body;
}

/**
 * Browsers and Dawn add a 64-bit countdown to each loop that they cannot prove to end, which costs a tight loop much
 * and keeps the driver from unrolling it. They recognise only this one shape.
 */
export function asCounted(label: number, body: Body, votes: ReadonlySet<Statement>): Counted | undefined {
  const at = body.findIndex(({ kind }) => kind !== "get" && kind !== "compute");
  const test = body[at];
  if (test?.kind !== "if" || votes.has(test)) return undefined;
  const before = body.slice(0, at);
  const leaves = ([first]: Body): boolean => first?.kind === "exit" && first.label === label;

  let comparison = definitionOf(before, test.args[0]);
  let staysIfTrue = leaves(test.no);
  if (!staysIfTrue && !leaves(test.yes)) return undefined;
  const round = [...(staysIfTrue ? test.yes : test.no), ...body.slice(at + 1)];
  if (comparison?.kind === "compute" && comparison.op === "not") {
    [comparison, staysIfTrue] = [definitionOf(before, comparison.args[0]!), !staysIfTrue];
  }
  if (comparison?.kind !== "compute" || (comparison.op !== "lt" && comparison.op !== "le")) return undefined;
  const [counter, bound] = (staysIfTrue ? comparison.args : comparison.args.toReversed()) as [Value, Value];
  const op = staysIfTrue === (comparison.op === "lt") ? "lt" : "le";

  const read = definitionOf(before, counter);
  if (read?.kind !== "get" || definitionOf(before, bound) !== undefined) return undefined;
  if (counter.type !== "i32" && counter.type !== "u32") return undefined;
  const rest = [...before.filter((statement) => statement !== read), ...round];
  if (!stepsByOne(rest, read.variable, counter)) return undefined;
  return { variable: read.variable, counter: read.results[0], op, bound, body: rest };
}

function definitionOf(list: Body, value: Value): Statement | undefined {
  return value.kind === "temp" ? list.find(({ results }) => results[0]?.id === value.id) : undefined;
}

/** Whether each round that reaches its end sets the variable once, to one more than it was. */
function stepsByOne(round: Body, variable: Variable, counter: Value): boolean {
  const sets: Statement[] = [];
  walk(round, (statement) => {
    if (statement.kind === "set" && statement.variable.id === variable.id) sets.push(statement);
  });
  if (sets.length !== 1 || !round.includes(sets[0]!)) return false;
  const sum = definitionOf(round, sets[0]!.args[0]!);
  if (sum?.kind !== "compute" || sum.op !== "add") return false;
  const isCounter = (value: Value): boolean => value.kind === "temp" && value.id === (counter as Temp).id;
  return sum.args.some(isCounter) && sum.args.some((value) => value.kind === "constant" && value.value === 1);
}
