import { constant } from "../ir/fold.ts";
import type { Body, Statement, Temp, Value, Variable } from "../ir/types.ts";
import { contains, walk } from "../ir/walk.ts";

/** A loop that counts up by one, and ends at the latest when its counter reaches a bound. */
export interface Counted {
  readonly variable: Variable;
  /** The variable's value in each round. */
  readonly counter: Temp;
  readonly op: "lt" | "le";
  /** It is known before the loop. */
  readonly bound: Value;
  /** A round for a counter that is within the bound. */
  readonly round: Body;
  /** What the loop does in the round whose test fails. */
  readonly lastRound: Body;
}

/** A test among `votes` is decided by the team, and so bounds nothing. */
export function asCounted(label: number, body: Body, votes?: ReadonlySet<Statement>): Counted | undefined {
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
    if (setsOf(body, variable).length !== 1 || !stepsByOne([...before, ...round], round, variable, results[0]))
      continue;
    const lastRound = before.some(({ kind }) => kind === "set") ? before : [];
    const settled: Statement = { ...comparison, op: "convert", args: [constant("bool", Number(holds))] };
    const within = body.map((statement) => (statement === comparison ? settled : statement));
    return { variable, counter: results[0], op, bound, round: within, lastRound };
  }
  return undefined;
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

/** Whether a round that reaches its end, and no other, sets the variable to one more than it was. */
function stepsByOne(whole: Body, round: Body, variable: Variable, counter: Temp): boolean {
  const at = round.findIndex((statement) => statement.kind === "set" && statement.variable.id === variable.id);
  if (at < 0 || contains(round.slice(at), ({ kind }) => kind === "exit")) return false;
  const sum = definitionOf(whole, round[at]!.args[0]!);
  if (sum?.kind !== "compute" || sum.op !== "add") return false;
  const isCounter = (value: Value): boolean => value.kind === "temp" && value.id === counter.id;
  return sum.args.some(isCounter) && sum.args.some((value) => value.kind === "constant" && value.value === 1);
}
