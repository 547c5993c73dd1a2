import { constant } from "../ir/fold.ts";
import type { Body, Constant, Statement, Temp, Value, Variable } from "../ir/types.ts";
import { contains, walk } from "../ir/walk.ts";

/** A loop that counts up, and ends at the latest when its counter reaches a bound. */
export interface Counted {
  readonly variable: Variable;
  /** The variable's value in each round. */
  readonly counter: Temp;
  readonly op: "lt" | "le";
  /** It is known before the loop. */
  readonly bound: Value;
  /** It is 1 unless `asCounted` was told of others. */
  readonly step: Value;
  /** What compares the two, and the `exit` that follows when the test fails. */
  readonly comparison: Statement & { kind: "compute" };
  readonly exit: Statement & { kind: "exit" };
  /** A round for a counter that is within the bound. */
  readonly round: Body;
  /** What the loop does in the round whose test fails. */
  readonly lastRound: Body;
}

/** A test among `votes` is decided by the team, and so bounds nothing. `strides` are the ids of temps that may be steps. */
export function asCounted(
  label: number,
  body: Body,
  votes?: ReadonlySet<Statement>,
  strides?: ReadonlySet<number>,
): Counted | undefined {
  const at = body.findIndex(({ kind }) => kind !== "get" && kind !== "set" && kind !== "compute");
  const test = body[at];
  if (test?.kind !== "if" || votes?.has(test)) return undefined;
  const before = body.slice(0, at);
  const leaves = ([first]: Body): boolean => first?.kind === "exit" && first.label === label;
  const staysIfTrue = leaves(test.no);
  if (!staysIfTrue && !leaves(test.yes)) return undefined;
  const round = [...(staysIfTrue ? test.yes : test.no), ...body.slice(at + 1)];

  for (const { op, counter, bound, comparison, holds } of limitsOf(before, test.args[0], staysIfTrue)) {
    const read = definitionOf(before, counter);
    if (read?.kind !== "get" || definitionOf(before, bound) !== undefined) continue;
    if (counter.type !== "i32" && counter.type !== "u32") continue;
    // No counter ever passes the largest of its type.
    if (op === "le" && bound.kind === "constant" && bound.value >= 2 ** 31 - 1) continue;
    const { variable, results } = read;
    const step = setsOf(body, variable).length === 1 && stepOf([...before, ...round], round, variable, results[0]);
    if (!step || (step.kind === "constant" ? step.value !== 1 : !strides?.has(step.id))) continue;
    const lastRound = before.some(({ kind }) => kind === "set") ? before : [];
    const settled: Statement = { ...comparison, op: "convert", args: [constant("bool", Number(holds))] };
    const within = body.map((statement) => (statement === comparison ? settled : statement));
    const exit = (staysIfTrue ? test.no : test.yes)[0] as Counted["exit"];
    return { variable, counter: results[0], op, bound, step, comparison, exit, round: within, lastRound };
  }
  return undefined;
}

/** The counter's first value, if the statements before the loop make it a constant. */
export function knownStart(before: Body, { variable }: Counted): Constant | undefined {
  const sets = (statement: Statement): boolean => statement.kind === "set" && statement.variable.id === variable.id;
  const last = before.findLast((statement) => contains([statement], sets));
  return last?.kind === "set" && last.args[0].kind === "constant" ? last.args[0] : undefined;
}

export function knownRounds(start: Constant | undefined, { op, bound }: Counted): number | undefined {
  if (start === undefined || bound.kind !== "constant") return undefined;
  return Math.max(0, bound.value - start.value + (op === "le" ? 1 : 0));
}

function definitionOf(list: Body, value: Value): Statement | undefined {
  return value.kind === "temp" ? list.find(({ results }) => results[0]?.id === value.id) : undefined;
}

/** `counter` is below `bound`, or at it, whenever `comparison` gives `holds`. */
interface Limit extends Pick<Counted, "op" | "bound"> {
  readonly counter: Value;
  readonly comparison: Statement & { kind: "compute" };
  readonly holds: boolean;
}

/** The comparisons that hold whenever a condition has that value. */
function limitsOf(list: Body, condition: Value, holds: boolean): Limit[] {
  const definition = definitionOf(list, condition);
  if (definition?.kind !== "compute") return [];
  const { op, args } = definition;
  const [a, b] = args as [Value, Value];
  if (op === "not") return limitsOf(list, a, !holds);
  if (op === (holds ? "and" : "or")) return args.flatMap((arg) => limitsOf(list, arg, holds));
  if (op !== "lt" && op !== "le") return [];
  const order = holds ? { op, counter: a, bound: b } : { op: op === "lt" ? "le" : "lt", counter: b, bound: a };
  return [{ ...order, comparison: definition, holds } as Limit];
}

function setsOf(body: Body, { id }: Variable): Statement[] {
  const sets: Statement[] = [];
  walk(body, (statement) => {
    if (statement.kind === "set" && statement.variable.id === id) sets.push(statement);
  });
  return sets;
}

/** What a round that reaches its end, and no other, adds to the variable. */
function stepOf(whole: Body, round: Body, variable: Variable, counter: Temp): Value | undefined {
  const at = round.findIndex((statement) => statement.kind === "set" && statement.variable.id === variable.id);
  if (at < 0 || contains(round.slice(at), ({ kind }) => kind === "exit")) return undefined;
  const sum = definitionOf(whole, round[at]!.args[0]!);
  if (sum?.kind !== "compute" || sum.op !== "add") return undefined;
  const isCounter = (value: Value): boolean => value.kind === "temp" && value.id === counter.id;
  return sum.args.some(isCounter) ? sum.args.find((value) => !isCounter(value)) : undefined;
}
