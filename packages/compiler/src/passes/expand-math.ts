import type { Phases } from "@offload-ts/core/internal";
import type { Param } from "@offload-ts/core/plugin";
import { call } from "../frontend/calls.ts";
import { LoweringState } from "../frontend/context.ts";
import { lowerWith } from "../frontend/lower.ts";
import { toReal } from "../frontend/numbers.ts";
import { importFunction } from "../frontend/outer.ts";
import { type Closure, real } from "../frontend/values.ts";
import { Builder } from "../ir/builder.ts";
import type {
  ArrayRef,
  Body,
  KernelIR,
  MathFunction,
  RealType,
  Statement,
  StatementOf,
  Temp,
  Value,
  Variable,
} from "../ir/types.ts";
import { contains, mapArgs, mapBodies, rewrite, walk } from "../ir/walk.ts";
import { LIBRARY } from "../math/library.ts";
import { Captures } from "../outer/capture.ts";
import { usesOf } from "../outer/uses.ts";
import { decide } from "../ranges/decisions.ts";
import { RANGE_OF } from "../ranges/interval.ts";
import { narrow } from "../ranges/narrow.ts";
import { raiseCountedLoops } from "./counted-loops.ts";
import { simplify } from "./simplify.ts";

type MathStatement = StatementOf<"math">;

const routines = new Map<string, KernelIR>();

/** A library function as a kernel that takes its arguments as scalars, and contributes its result. */
function routine(fn: MathFunction, type: RealType, arity: number): KernelIR {
  const name = `${fn} ${type}`;
  if (routines.has(name)) return routines.get(name)!;
  const params = Array.from({ length: arity }, (): Param => ({ name: "x", array: false, type }));
  const captures = new Captures(LIBRARY[fn][type], usesOf(LIBRARY[fn][type]));
  const state = new LoweringState({ real: type, checked: false, library: true }, captures, arity);
  let closure: Closure | undefined;
  const wide = lowerWith(state, { name, params, threads: undefined }, (cx) => {
    closure ??= importFunction(cx, captures.body, fn, () => "");
    const args = params.map((_, param) => real(cx.b.input({ what: "scalar", param }, type)));
    cx.b.contribute(0, toReal(cx, call(cx, closure, fn, args)));
    return [{ name: undefined, op: "add", type }];
  });
  const box = { range: [RANGE_OF.bool], values: params.map(() => RANGE_OF[type]) };
  const raised = raiseCountedLoops(wide.ir, false);
  const ir = simplify(narrow({ ...wide, ir: raised }, decide(raised, box, false)).ir);
  routines.set(name, ir);
  return ir;
}

/** Replaces `math` statements by the library's code, but for those that the target `keep`s for an instruction. */
export function expandMath(ir: KernelIR, keep: (fn: MathFunction, type: RealType) => boolean = () => false): KernelIR {
  const expands = (statement: Statement): statement is MathStatement =>
    statement.kind === "math" && !keep(statement.fn, statement.results[0].type as RealType);
  if (!contains(ir.body, expands)) return ir;
  const b = new Builder(ir.nextId);
  /** By contents, so that functions and calls share their tables. */
  const tables = new Map<string, ArrayRef>();

  function inline({ fn, args, results: [result], at }: MathStatement): Body {
    const library = routine(fn, result.type as RealType, args.length);
    const [base, returned] = [b.nextId, b.variable(result.type)];
    b.nextId += library.nextId;
    const moved = <T extends Temp | Variable | ArrayRef>(item: T): T => ({ ...item, id: base + 1 + item.id });
    const place = (array: ArrayRef): ArrayRef => {
      if (array.space !== "constant") return moved(array);
      const key = `${array.element} ${array.data}`;
      if (!tables.has(key)) tables.set(key, moved(array));
      return tables.get(key)!;
    };
    const copy = (original: Statement): Statement => {
      const own = mapArgs(original, (value): Value => (value.kind === "temp" ? moved(value) : value));
      const statement = { ...own, results: own.results.map(moved), at } as Statement;
      if (statement.kind === "input" && "param" in statement.input) {
        return { kind: "compute", op: "convert", args: [args[statement.input.param]!], results: statement.results, at };
      }
      if (statement.kind === "contribute")
        return { kind: "set", variable: returned, args: statement.args, results: [], at };
      if ("variable" in statement) return { ...statement, variable: moved(statement.variable) };
      if ("array" in statement) return { ...statement, array: place(statement.array) };
      const inner = mapBodies(statement, (body) => body.map(copy));
      return "label" in inner ? { ...inner, label: base + 1 + inner.label } : inner;
    };
    return [...library.body.map(copy), { kind: "get", variable: returned, args: [], results: [result], at }];
  }

  const body = rewrite(ir.body, (statement) => (expands(statement) ? inline(statement) : [statement]));
  return simplify({ ...ir, body, nextId: b.nextId });
}

/** The same, with a phase for each library function that has to be compiled first. */
export function* expandMathInPhases(
  ir: KernelIR,
  keep?: (fn: MathFunction, type: RealType) => boolean,
): Phases<KernelIR> {
  const calls: MathStatement[] = [];
  walk(ir.body, (statement) => statement.kind === "math" && calls.push(statement));
  for (const { fn, args, results } of calls) {
    const type = results[0].type as RealType;
    if (!keep?.(fn, type)) routine(fn, type, args.length);
    yield;
  }
  const expanded = expandMath(ir, keep);
  yield;
  return expanded;
}
