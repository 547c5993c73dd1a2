/**
 * Resource sharing, as in high-level synthesis, for a target that emulates f64. A shader compiler inlines the routine at
 * every operation, in time that grows with the square of their number. So a long run of operations becomes a loop over
 * its steps, with one unit of each kind that all the steps feed.
 */
import { Builder } from "../ir/builder.ts";
import { isConvergent } from "../ir/effects.ts";
import { constant } from "../ir/fold.ts";
import type { Body, KernelIR, Operator, Statement, StatementOf, Value } from "../ir/types.ts";
import { contains, mapBodies, rewrite, walk } from "../ir/walk.ts";
import { repairScopes } from "./scopes.ts";

type Compute = StatementOf<"compute">;

/** A kernel with no more operations than this compiles quickly as it is, and runs faster. */
const MAX_INLINED = 12;
const MIN_SHARED = 3;
const UNITS: readonly Operator[] = ["add", "mul", "div"];

export function isF64Arithmetic(statement: Statement): statement is Compute {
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

function shareIn(b: Builder, given: Body): Body {
  const body = given.map((statement) => mapBodies(statement, (inner) => shareIn(b, inner)));
  const places = body.flatMap((statement, at) => (isF64Arithmetic(statement) ? [at] : []));
  if (places.length < MIN_SHARED) return body;
  const operations = places.map((at) => body[at] as Compute);
  const units = UNITS.filter((op) => operations.some((each) => each.op === op));
  const [step, unit, left, right] = [b.variable("u32"), b.variable("u32"), b.variable("f64"), b.variable("f64")];

  /** Takes the last operation's result, which is in `left`, and runs on to the next operation. */
  function emitStep(at: number, end: number): void {
    const [last, next] = [operations[at - 1], operations[at]];
    if (last) b.emit({ kind: "get", variable: left, args: [], results: last.results, at: last.at });
    if (!next) {
      b.exit(end);
      return;
    }
    if (last) for (const statement of body.slice(places[at - 1]! + 1, places[at])) b.emit(statement);
    b.set(left, next.args[0]!);
    b.set(right, next.args[1]!);
    b.set(unit, constant("u32", units.indexOf(next.op)));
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
    b.loop((end) => {
      const now = b.get(step);
      dispatch(now, 0, operations.length + 1, (at) => emitStep(at, end));
      const operands = [b.get(left), b.get(right)];
      dispatch(b.get(unit), 0, units.length, (at) => b.set(left, b.compute(units[at]!, "f64", operands)));
      b.set(step, b.op("add", now, 1));
    });
  });
  return [...body.slice(0, places[0]), ...loop, ...body.slice(places.at(-1)! + 1)];
}

/** A kernel with barriers is left alone, since values that pass through a unit no longer look uniform. */
export function shareF64Units(ir: KernelIR): KernelIR {
  let count = 0;
  walk(ir.body, (statement) => {
    if (isF64Arithmetic(statement)) count += statement.op === "mulAdd" ? 2 : 1;
  });
  if (count <= MAX_INLINED || contains(ir.body, isConvergent)) return ir;
  const b = new Builder(ir.nextId);
  const body = shareIn(
    b,
    rewrite(ir.body, (statement) => toUnitOperations(b, statement)),
  );
  return repairScopes({ ...ir, body, nextId: b.nextId });
}
