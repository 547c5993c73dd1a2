/**
 * Fence insertion. WGSL lets a driver reassociate, factor, distribute and contract real arithmetic, and Metal's does. So
 * each result that feeds another operation passes through a `fence`. That costs an instruction, and is left out only
 * where any regrouping is as accurate as what was written: {@link isHarmless} has the list.
 */
import { type Edge, findEdges, type Operation } from "../analysis/cancellation.ts";
import { sameValue } from "../ir/fold.ts";
import type { Operator, Statement, StatementOf, Value } from "../ir/types.ts";
import { definitionsIn, memoryOf, walk } from "../ir/walk.ts";
import { KernelBuilder } from "./builder.ts";
import type { TeamIR } from "./target.ts";

/** By the id of a temp. */
type Definitions = ReadonlyMap<number, Statement>;

function computedBy(definitions: Definitions, value: Value): StatementOf<"compute"> | undefined {
  const definition = value.kind === "temp" ? definitions.get(value.id) : undefined;
  return definition?.kind === "compute" ? definition : undefined;
}

function isProduct(definitions: Definitions, value: Value): boolean {
  const definition = computedBy(definitions, value);
  return definition?.op === "neg" ? isProduct(definitions, definition.args[0]!) : definition?.op === "mul";
}

function addsProducts(definitions: Definitions, { statement: { op, args } }: Operation): boolean {
  return args.slice(op === "mulAdd" ? 2 : 0).every((arg) => isProduct(definitions, arg));
}

/** A difference of near values is exact, which code may rely on though nothing here shows that they are near. */
function mayBeExact(definitions: Definitions, sum: Operation): boolean {
  const { op, args } = sum.statement;
  const isNegated = (arg: Value): boolean =>
    arg.kind === "constant" ? arg.value < 0 : computedBy(definitions, arg)?.op === "neg";
  return (op === "sub" || args.some(isNegated)) && !addsProducts(definitions, sum);
}

function constantFactor({ statement: { op, args } }: Operation): number | undefined {
  return op === "add" || op === "sub" ? undefined : args.slice(0, 2).find((arg) => arg.kind === "constant")?.value;
}

function isSquare({ statement: { args } }: Operation): boolean {
  const [a, b] = args;
  return a?.kind === "temp" && b?.kind === "temp" && a.id === b.id;
}

/** Distributing a factor over it gives the same polynomial, as accurately. */
function isHornerStep({ statement: { op, args } }: Operation): boolean {
  return op === "mulAdd" && args[2]!.kind === "constant";
}

/** Whether `to` may distribute over the sum or regroup the product that it has as a factor. */
function isHarmlessFactor(definitions: Definitions, from: Operation, to: Operation): boolean {
  const isExact = to.kind === "sum" && to.cancels && mayBeExact(definitions, to);
  if (from.kind === "quotient") return !isExact;
  // Any grouping of a product rounds as often. It matters where some are meant to be exact, or to stay in range.
  if (from.kind === "product") return isSquare(from) || !(isExact || from.rescales || to.rescales);

  const hasConstant = from.statement.args.some(({ kind }) => kind === "constant");
  const scale = Math.abs(constantFactor(to) ?? 2);
  if (hasConstant && scale !== 2) return false;
  if (isHornerStep(from)) return !from.cancels;
  if (isExact) return false;
  // Nothing is gained by expanding a sum that is needed whole for its square.
  return (from.squared && !from.cancels) || !(hasConstant || mayBeExact(definitions, from));
}

function isHarmlessTerm(definitions: Definitions, from: Operation, to: Operation): boolean {
  if (to.cancels) return false;
  // The compiler has already contracted all that may be, but for a choice between the two products of one sum.
  if (from.kind === "product") return addsProducts(definitions, to);
  return !mayBeExact(definitions, to) && (from.kind === "quotient" || !mayBeExact(definitions, from));
}

function isHarmless(definitions: Definitions, { from, to, role }: Edge): boolean {
  if (role === "term") return isHarmlessTerm(definitions, from, to!);
  if (role === "factor") return isHarmlessFactor(definitions, from, to!);
  // Regrouping a sum that cannot cancel moves its root by less than a last place.
  if (role === "radicand") return from.kind === "sum" && !from.cancels && !mayBeExact(definitions, from);
  return role === "comparand" || (role === "divisor" && isHornerStep(from) && !from.cancels);
}

export function insertFences(ir: TeamIR): TeamIR {
  const definitions = definitionsIn(ir.body);
  const loaded = new Set<string>();
  walk(ir.body, (statement) => {
    if (statement.kind === "load") loaded.add(memoryOf(statement.array));
  });

  const fenced = new Set<number>();
  for (const edge of findEdges(ir.body, (store) => loaded.has(memoryOf(store.array)))) {
    if (ir.arithmetic === "strict" || !isHarmless(definitions, edge)) fenced.add(edge.from.statement.results[0].id);
  }
  if (fenced.size === 0) return ir;

  const b = new KernelBuilder(ir);
  return b.expand("compute", (statement) => {
    if (fenced.has(statement.results[0].id)) b.emit({ ...statement, op: "fence", args: [b.result("f32", statement)] });
  });
}

const ARITHMETIC: readonly Operator[] = ["add", "sub", "mul", "div", "mulAdd"];

function hasExactInverse(value: number): boolean {
  const exponent = Math.log2(Math.abs(value));
  return Math.abs(exponent) < 126 && 2 ** Math.round(exponent) === Math.abs(value);
}

/**
 * Drivers take `x * 0`, `x + 0`, `x - x` and `x / x` for what they are with ordinary numbers, and replace a known divisor
 * by its rounded reciprocal. So such an operand passes through a fence.
 */
export function fenceOperands(ir: TeamIR): TeamIR {
  const b = new KernelBuilder(ir);
  return b.expand("compute", (statement) => {
    const { op, args, results } = statement;
    if (results[0].type !== "f32" || !ARITHMETIC.includes(op)) return;
    const [first, second] = args as [Value, Value];
    if (op === "div" && second.kind === "constant" && hasExactInverse(second.value)) {
      b.define(results[0], b.op("mul", first, 1 / second.value));
      return;
    }
    const invitesFolding = (arg: Value, at: number): boolean =>
      arg.kind === "constant"
        ? Object.is(arg.value, 0) || (op === "div" && at === 1)
        : (op === "sub" || op === "div") && at === 1 && sameValue(arg, first);
    const fenced = (arg: Value): Value => b.result("f32", { kind: "compute", op: "fence", args: [arg] });
    b.emit({ ...statement, args: args.map((arg, at) => (invitesFolding(arg, at) ? fenced(arg) : arg)) });
  });
}
