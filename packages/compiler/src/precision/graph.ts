/** The f64 values of an f32 kernel as a data-flow graph, with what the ranges of a family of launches say of each. */
import type { KernelIR, MathFunction, Operator, Statement, Value } from "../ir/types.ts";
import { walk } from "../ir/walk.ts";
import { MAX_F32_WHOLE, needsF64 } from "../limits.ts";
import { MultiMap } from "../multimap.ts";
import { partOfTable, type Ranges } from "../ranges/analyse.ts";
import { type Interval, magnitude } from "../ranges/interval.ts";

/** `whole` and `f32` are conversions from those, `argument` is an outer number, and nothing is known of `data`. */
type Source = "constant" | "whole" | "f32" | "argument" | "data";

interface ConstantFacts {
  readonly first: number | undefined;
  /** The most binary places after the point. */
  readonly places: number;
  readonly areF32: boolean;
  readonly needF64: boolean;
}

const NONE: readonly number[] = [];
const constantFacts = new WeakMap<readonly number[], ConstantFacts>();

function placesOf(value: number): number {
  return Number.isFinite(value) && !Number.isInteger(value) ? 1 + placesOf(2 * value) : 0;
}

function isF32(value: number): boolean {
  return Object.is(Math.fround(value), value) && (value === 0 || !(Math.abs(value) < 2 ** -126));
}

function factsOf(values: readonly number[]): ConstantFacts {
  if (!constantFacts.has(values)) {
    const places = values.reduce((most, value) => Math.max(most, placesOf(value)), 0);
    constantFacts.set(values, {
      first: values[0],
      places,
      areF32: values.every(isF32),
      needF64: values.some(needsF64),
    });
  }
  return constantFacts.get(values)!;
}

export interface Node {
  readonly op: Operator | MathFunction | Source | "variable";
  /** The temp or variable that it stands for; undefined for a constant operand. */
  readonly id: number | undefined;
  readonly operands: Node[];
  readonly users: Node[];
  readonly range: Interval;
  /** Of what a constant, or a load from a table, may be. */
  readonly constants: ConstantFacts;
}

/** A statement that takes f64 operands out of the graph. */
export interface Sink {
  readonly statement: Statement;
  readonly operands: readonly Node[];
}

export interface Graph {
  readonly nodes: readonly Node[];
  readonly sinks: readonly Sink[];
  /** The nodes that take a whole number which is, or is computed from, one that may pass 2^24. */
  readonly ofLargeWholes: readonly Node[];
}

export function sizeOf({ range }: Node): number {
  return magnitude(range);
}

/** The ids of the whole numbers that may pass 2^24, and of all the values that are made directly from whole ones. */
function fromLargeWholes({ of, operands: reached }: Ranges): Set<number> {
  const found = new Set<number>();
  const users = new MultiMap<number, number>();
  for (const statement of reached.keys()) {
    const [result] = statement.results;
    const target = statement.kind === "set" ? statement.variable : result;
    if (target?.type !== "i64" && target?.type !== "f64") continue;
    const range = target === result && result.type === "i64" ? of[result.id] : undefined;
    if (range && magnitude(range) > MAX_F32_WHOLE) found.add(target.id);
    const sources = statement.kind === "get" ? [statement.variable] : statement.args;
    for (const source of sources) {
      if (source.type !== "i64") continue;
      if ("id" in source) users.add(source.id, target.id);
      else if (Math.abs(source.value) > MAX_F32_WHOLE && statement.kind === "compute") found.add(target.id);
    }
  }
  for (const id of found) for (const user of users.all(id)) found.add(user);
  return found;
}

/** Statements that the launches cannot reach are left out. */
export function graphOf(ir: KernelIR, analysed: Ranges): Graph {
  const { of, operands: reached } = analysed;
  const nodes: Node[] = [];
  const sinks: Sink[] = [];
  const byId = new Map<number, Node>();

  function add(op: Node["op"], id: number | undefined, range: Interval, values: readonly number[] = NONE): Node {
    const node: Node = { op, id, operands: [], users: [], range, constants: factsOf(values) };
    nodes.push(node);
    if (id !== undefined) byId.set(id, node);
    return node;
  }

  function link(user: Node, operands: readonly Node[]): void {
    for (const operand of operands) {
      user.operands.push(operand);
      operand.users.push(user);
    }
  }

  function operandsOf(statement: Statement, ranges: readonly Interval[]): Node[] {
    const isSelect = statement.kind === "compute" && statement.op === "select";
    const counts = (at: number): boolean => !isSelect || (at === 1 ? ranges[0]!.hi === 1 : ranges[0]!.lo === 0);
    return statement.args.flatMap((arg: Value, at): Node[] => {
      if (arg.type !== "f64" || !counts(at)) return [];
      return [arg.kind === "temp" ? byId.get(arg.id)! : add("constant", undefined, ranges[at]!, [arg.value])];
    });
  }

  function kindOf(statement: Statement): Node["op"] {
    if (statement.kind === "math") return statement.fn;
    if (statement.kind === "input") return "argument";
    if (statement.kind !== "compute" || statement.op === "bitcast") return "data";
    if (statement.op !== "convert") return statement.op;
    return statement.args[0]!.type === "f32" ? "f32" : "whole";
  }

  walk(ir.body, (statement) => {
    const ranges = reached.get(statement);
    if (!ranges) return;
    const [operands, [result]] = [operandsOf(statement, ranges), statement.results];
    if ("variable" in statement && statement.variable.type === "f64") {
      const { id } = statement.variable;
      const variable = byId.get(id) ?? add("variable", id, of[id]!);
      link(variable, operands);
      if (result) byId.set(result.id, variable);
    } else if (result?.type === "f64" && statement.kind === "load" && statement.array.space === "constant") {
      add("constant", result.id, of[result.id]!, partOfTable(statement.array, ranges[0]!));
    } else if (result?.type === "f64" && statement.kind !== "atomic") {
      link(add(kindOf(statement), result.id, of[result.id]!), operands);
    } else {
      if (result?.type === "f64") add("data", result.id, of[result.id]!);
      if (operands.length > 0) sinks.push({ statement, operands });
    }
  });
  const large = fromLargeWholes(analysed);
  return { nodes, sinks, ofLargeWholes: nodes.filter(({ id }) => id !== undefined && large.has(id)) };
}

/** The seeds, and all that is reached from them along `edges` through nodes that `admits` lets in. */
export function closure(
  seeds: Iterable<Node>,
  edges: "users" | "operands",
  admits: (node: Node) => boolean = () => true,
): Set<Node> {
  const found = new Set(seeds);
  for (const node of found) for (const next of node[edges]) if (admits(next)) found.add(next);
  return found;
}
