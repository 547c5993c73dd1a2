/**
 * Resource sharing, as in high-level synthesis, for operations that become long routines: `Math`, and f64 where it is
 * emulated. A shader compiler inlines every routine, in time that grows with the square of their number. So a long run of
 * operations becomes a loop over its steps, with one unit of each kind that all the steps feed.
 */
import { Builder } from "../ir/builder.ts";
import { isConvergent } from "../ir/effects.ts";
import { constant } from "../ir/fold.ts";
import type { Body, KernelIR, Operator, Statement, StatementOf, Value, Variable } from "../ir/types.ts";
import { contains, mapBodies, rewrite, walk } from "../ir/walk.ts";
import { repairScopes } from "./scopes.ts";

type Operation = StatementOf<"compute" | "math">;

/** A kernel with no more operations than this compiles quickly as it is, and runs faster. */
const MAX_INLINED = 12;
const MIN_SHARED = 3;
const UNITS: readonly Operator[] = ["add", "mul", "div"];

export function isF64Arithmetic(statement: Statement): statement is StatementOf<"compute"> {
  if (statement.kind !== "compute" || statement.results[0].type !== "f64") return false;
  return UNITS.includes(statement.op) || statement.op === "sub" || statement.op === "mulAdd";
}

/** Spells differences and multiply-adds with the operations that have units. */
function toUnitOperations(b: Builder, statement: Statement): Body {
  if (!isF64Arithmetic(statement) || UNITS.includes(statement.op)) return [statement];
  const [x, y, z] = statement.args as [Value, Value, Value];
  return b.collect(() => {
    const args = statement.op === "sub" ? [x, b.op("neg", y)] : [b.op("mul", x, y), z];
    b.emit({ ...statement, op: "add", args });
  });
}

function unitOf(operation: Operation): string {
  return `${operation.kind === "math" ? operation.fn : operation.op} ${operation.results[0].type}`;
}

/** A loop whose trips threads may share must stay outermost, so it ends a run. */
function shareIn(b: Builder, given: Body, isShared: (statement: Statement) => boolean): Body {
  const runs: Statement[][] = [[]];
  for (const statement of given) {
    runs.at(-1)!.push(mapBodies(statement, (inner) => shareIn(b, inner, isShared)));
    if (contains([statement], (each) => "reductions" in each)) runs.push([]);
  }
  return runs.flatMap((run) => shareRun(b, run, isShared));
}

function shareRun(b: Builder, body: Body, isShared: (statement: Statement) => boolean): Body {
  const places = body.flatMap((statement, at) => (isShared(statement) ? [at] : []));
  if (places.length < MIN_SHARED) return body;
  const operations = places.map((at) => body[at] as Operation);
  const units = [...new Map(operations.map((each) => [unitOf(each), each])).values()];
  const [step, unit] = [b.variable("u32"), b.variable("u32")];
  const ports = new Map(units.map(({ results: [{ type }] }) => [type, [b.variable(type), b.variable(type)] as const]));
  /** Where an operation's operands go. Its result replaces the first. */
  const portsOf = ({ results }: Operation): readonly [Variable, Variable] => ports.get(results[0].type)!;

  /** Takes the last operation's result, and runs on to the next operation. */
  function emitStep(at: number, end: number): void {
    const [last, next] = [operations[at - 1], operations[at]];
    if (last) b.emit({ kind: "get", variable: portsOf(last)[0], args: [], results: last.results, at: last.at });
    if (!next) {
      b.exit(end);
      return;
    }
    if (last) b.emitAll(body.slice(places[at - 1]! + 1, places[at]));
    for (const [port, arg] of next.args.entries()) b.set(portsOf(next)[port]!, arg);
    b.set(unit, constant("u32", units.map(unitOf).indexOf(unitOf(next))));
  }

  function emitUnit(at: number): void {
    const like = units[at]!;
    const operands = like.args.map((_, port) => b.get(portsOf(like)[port]!));
    const result =
      like.kind === "math" ? b.math(like.fn, ...operands) : b.compute(like.op, like.results[0].type, operands);
    b.set(portsOf(like)[0], result);
  }

  /** A binary search for the case from `from` up to `to`. */
  function dispatch(selector: Value, from: number, to: number, emitCase: (at: number) => void): void {
    const middle = (from + to) >> 1;
    const [below, above] = [
      () => dispatch(selector, from, middle, emitCase),
      () => dispatch(selector, middle, to, emitCase),
    ];
    if (middle === from) emitCase(from);
    else b.if(b.op("lt", selector, middle), below, above);
  }

  const loop = b.collect(() => {
    b.set(step, constant("u32", 0));
    for (const port of [...ports.values()].flat()) b.set(port, constant(port.type, 0));
    b.loop((end) => {
      const now = b.get(step);
      dispatch(now, 0, operations.length + 1, (at) => emitStep(at, end));
      dispatch(b.get(unit), 0, units.length, emitUnit);
      b.set(step, b.op("add", now, 1));
    });
  });
  return [...body.slice(0, places[0]), ...loop, ...body.slice(places.at(-1)! + 1)];
}

/** A kernel with barriers is left alone, since values that pass through a unit no longer look uniform. */
export function shareUnits(ir: KernelIR, isShared: (statement: Statement) => boolean): KernelIR {
  if (contains(ir.body, isConvergent)) return ir;
  const b = new Builder(ir.nextId);
  const body = shareIn(b, ir.body, isShared);
  return repairScopes({ ...ir, body, nextId: b.nextId });
}

export function shareF64Units(ir: KernelIR): KernelIR {
  let count = 0;
  walk(ir.body, (statement) => {
    if (isF64Arithmetic(statement)) count += statement.op === "mulAdd" ? 2 : 1;
  });
  if (count <= MAX_INLINED || contains(ir.body, isConvergent)) return ir;
  const b = new Builder(ir.nextId);
  const body = rewrite(ir.body, (statement) => toUnitOperations(b, statement));
  return shareUnits({ ...ir, body, nextId: b.nextId }, isF64Arithmetic);
}
