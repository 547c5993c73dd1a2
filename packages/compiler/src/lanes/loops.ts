/** Finds the loops that count, and how many trips they can make. */
import type { Body, Statement, Value, Variable } from "../ir/types.ts";
import { bodiesOf, contains, walk } from "../ir/walk.ts";
import { type Formula, folded } from "./formula.ts";
import { isInteger } from "./shapes.ts";

export interface Counted {
  /** The most trips, where the launch tells. */
  readonly trips: Formula | undefined;
  /** The same, where it is a constant. */
  readonly fixedTrips: number | undefined;
  /** For `counter < limit; counter++` in 32 bits with a loop-invariant limit: the trips are known on entry. */
  readonly induction: { readonly counter: Variable; readonly limit: Value } | undefined;
}

export type Loops = ReadonlyMap<Statement, Counted>;

/** A loop goes on only while `below` is less than `above`, or equal to it if `inclusive`. */
interface Test {
  readonly below: Value;
  readonly above: Value;
  readonly inclusive: boolean;
}

type Loop = Extract<Statement, { kind: "block" | "loop" }>;

/** How deep an expression is followed. */
const MAX_DEPTH = 6;

export function findCountedLoops(body: Body): Loops {
  return new Finder(body).loops;
}

/** For a branch that does nothing but leave this loop, the value of its condition for which the loop goes on. */
export function continuesWhile(statement: Statement, label: number): boolean | undefined {
  if (statement.kind !== "if") return undefined;
  const [only, ...others] = [...statement.yes, ...statement.no];
  return only?.kind === "exit" && only.label === label && others.length === 0 ? statement.no.length > 0 : undefined;
}

function setsOf(variable: Variable, body: Body): Statement[] {
  const sets: Statement[] = [];
  walk(body, (statement) => {
    if (statement.kind === "set" && statement.variable.id === variable.id) sets.push(statement);
  });
  return sets;
}

class Finder {
  readonly loops = new Map<Statement, Counted>();
  private readonly definitions = new Map<number, Statement>();

  constructor(body: Body) {
    walk(body, (statement) => {
      for (const result of statement.results) this.definitions.set(result.id, statement);
    });
    this.list(body);
  }

  private list(body: Body): void {
    body.forEach((statement, at) => {
      for (const inner of bodiesOf(statement)) this.list(inner);
      if (statement.kind !== "loop") return;
      const found = this.testsOf(statement).flatMap((test) => this.count(statement, test, body, at) ?? []);
      const best = found.find(({ trips }) => trips !== undefined) ?? found[0];
      if (best) this.loops.set(statement, best);
    });
  }

  private definitionOf(value: Value): Statement | undefined {
    return value.kind === "temp" ? this.definitions.get(value.id) : undefined;
  }

  private testsOf(loop: Loop): Test[] {
    return loop.body.flatMap((statement) => {
      const wanted = continuesWhile(statement, loop.label);
      return wanted === undefined ? [] : this.implied(statement.args[0]!, wanted, 0);
    });
  }

  /** The comparisons that hold when a condition has that value. */
  private implied(condition: Value, value: boolean, depth: number): Test[] {
    const definition = this.definitionOf(condition);
    if (definition?.kind !== "compute" || depth > MAX_DEPTH) return [];
    const { op, args } = definition;
    const [x, y] = args as [Value, Value];
    if (op === "not") return this.implied(x, !value, depth + 1);
    if (op === (value ? "and" : "or")) return args.flatMap((arg) => this.implied(arg, value, depth + 1));
    if ((op !== "lt" && op !== "le") || !isInteger(x.type)) return [];
    return [value ? { below: x, above: y, inclusive: op === "le" } : { below: y, above: x, inclusive: op === "lt" }];
  }

  /** The variable that a value was read from during this trip. */
  private variableOf(value: Value, loop: Loop): Variable | undefined {
    const definition = this.definitionOf(value);
    if (definition?.kind === "compute" && definition.op === "convert")
      return this.variableOf(definition.args[0]!, loop);
    return definition?.kind === "get" && loop.body.includes(definition) ? definition.variable : undefined;
  }

  /** What every trip adds to a variable; 0 unless that is a constant. */
  private stepOf(variable: Variable | undefined, loop: Loop): number {
    const [set, ...others] = variable ? setsOf(variable, loop.body) : [];
    const sum = set && others.length === 0 && loop.body.includes(set) ? this.definitionOf(set.args[0]!) : undefined;
    if (sum?.kind !== "compute" || (sum.op !== "add" && sum.op !== "sub")) return 0;
    const [from, step] = sum.args as [Value, Value];
    if (step.kind !== "constant" || this.variableOf(from, loop)?.id !== variable!.id) return 0;
    return sum.op === "add" ? step.value : -step.value;
  }

  private count(loop: Loop, { below, above, inclusive }: Test, list: Body, at: number): Counted | undefined {
    const rises = this.stepOf(this.variableOf(below, loop), loop) > 0;
    const [counter, limit] = [this.variableOf(rises ? below : above, loop), rises ? above : below];
    const step = this.stepOf(counter, loop);
    if (!counter || (!rises && step >= 0) || this.variableOf(limit, loop)) return undefined;
    const first = list.slice(0, at).findLast((statement) => setsOf(counter, [statement]).length > 0);
    const start = first?.kind === "set" ? first.args[0] : undefined;
    const [from, to] = [start && this.amountOf(start, 0), this.amountOf(limit, 0)];
    const types = [counter.type, limit.type];
    const trips =
      from === undefined || to === undefined
        ? undefined
        : folded({ kind: "trips", from, to, step, inclusive, types }, [from, to]);
    const definition = this.definitionOf(limit);
    const isInvariant = !contains(loop.body, (statement) => statement === definition);
    const isPlain = step === 1 && !inclusive && counter.type === limit.type && limit.type !== "i64";
    return {
      induction: isPlain && isInvariant ? { counter, limit } : undefined,
      trips,
      fixedTrips: typeof trips === "number" && Number.isFinite(trips) ? trips : undefined,
    };
  }

  private amountOf(value: Value, depth: number): Formula | undefined {
    if (value.kind === "constant") return value.value;
    const definition = this.definitionOf(value);
    if (definition?.kind === "input") {
      const { input } = definition;
      if ("param" in input) return { kind: "param", param: input.param };
      return input.what === "extent" ? { kind: "extent", axis: input.axis } : undefined;
    }
    if (definition?.kind !== "compute" || depth > MAX_DEPTH) return undefined;
    const args = definition.args.map((arg) => this.amountOf(arg, depth + 1));
    if (!args.every((arg) => arg !== undefined)) return undefined;
    const types = definition.args.map(({ type }) => type);
    return { kind: "compute", op: definition.op, args, types, result: value.type };
  }
}
