/** Inlining of the `Math` library, which is written in the kernel language and compiled by the same front end. */
import { atOnce, type Phases } from "@offload-ts/core/internal";
import type { Param } from "@offload-ts/core/plugin";
import { Problem } from "../diagnostics.ts";
import { call } from "../frontend/calls.ts";
import { LoweringState } from "../frontend/context.ts";
import { lowerWith } from "../frontend/lower.ts";
import { toReal } from "../frontend/numbers.ts";
import { importFunction } from "../frontend/outer.ts";
import { type Closure, real } from "../frontend/values.ts";
import { Builder } from "../ir/builder.ts";
import { Cloner, type Substitution } from "../ir/cloner.ts";
import type { ArrayRef, Body, KernelIR, MathFunction, RealType, Statement, StatementOf } from "../ir/types.ts";
import { rewrite, sizeOf, walk } from "../ir/walk.ts";
import { LIMITS } from "../limits.ts";
import { LIBRARY } from "../math/library.ts";
import { Captures } from "../outer/capture.ts";
import { usesOf } from "../outer/uses.ts";
import { generalBox } from "../ranges/box.ts";
import { decide } from "../ranges/decisions.ts";
import { narrow } from "../ranges/narrow.ts";
import { raiseCountedLoops } from "./counted-loops.ts";
import { shareUnits } from "./resource-sharing.ts";
import { simplify, simplifyCopies } from "./simplify.ts";

type Call = StatementOf<"math">;

/** Whether the target has an instruction for a function. */
type Keep = (fn: MathFunction, type: RealType) => boolean;

/** No routine is this long, so a kernel with few calls is within the limit before any is compiled. */
export const MAX_ROUTINE_STATEMENTS = 500;

/** Past this, runs of calls share one copy of each routine. */
const MAX_INLINED_STATEMENTS = 10_000;

const routines = new Map<string, KernelIR>();

/** A library function as a kernel that takes its arguments as scalars, and contributes its result. */
function routineFor({ fn, args: { length: arity }, results }: Call): KernelIR {
  const type = results[0].type as RealType;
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
  const raised = raiseCountedLoops(wide.ir, false);
  const ir = simplify(narrow({ ...wide, ir: raised }, decide(raised, generalBox(params, 1, 1), false)).ir);
  routines.set(name, ir);
  return ir;
}

function callsIn({ body }: KernelIR): Call[] {
  const calls: Call[] = [];
  walk(body, (statement) => statement.kind === "math" && calls.push(statement));
  return calls;
}

/** Throws a `Problem` at the call that passes the limit. It counts every call, so that all devices take the same kernels. */
export function checkExpandedSize(ir: KernelIR): void {
  const calls = callsIn(ir);
  if (calls.length * MAX_ROUTINE_STATEMENTS <= LIMITS.mathSize) return;
  let size = 0;
  for (const each of calls) {
    size += sizeOf(routineFor(each).body);
    if (size <= LIMITS.mathSize) continue;
    throw new Problem(
      `With its ${calls.length} calls of \`Math\` inlined, the kernel has more than the limit of ${LIMITS.mathSize} ` +
        "operations for them. Replace repeated calls with a loop, or split the kernel.",
      each.at,
    );
  }
}

/** Replaces `math` statements by the library's code. Each routine that has to be compiled first is a phase. */
export function* expandMathInPhases(kernel: KernelIR, keep?: Keep): Phases<KernelIR> {
  const expands = (statement: Statement): statement is Call =>
    statement.kind === "math" && !keep?.(statement.fn, statement.results[0].type as RealType);
  let size = 0;
  for (const each of callsIn(kernel).filter(expands)) {
    size += sizeOf(routineFor(each).body);
    yield;
  }
  if (size === 0) return kernel;
  const ir = size > MAX_INLINED_STATEMENTS ? shareUnits(kernel, expands) : kernel;
  const b = new Builder(ir.nextId);
  /** Tables go by their contents, so that functions and calls share them. */
  const arrays = new Map<string, ArrayRef>();

  function inline(math: Call): Body {
    const { args, results, at } = math;
    const returned = b.variable(results[0].type);
    const substitution: Substitution = {
      input: (input) => ("param" in input ? args[input.param] : undefined),
      renames: (variable) => variable !== returned,
      adapt: (statement) => {
        if (statement.kind === "contribute") return { ...statement, kind: "set", variable: returned, at };
        if (!("array" in statement)) return { ...statement, at };
        const { array } = statement;
        const key = array.space === "constant" ? `${array.element} ${array.data}` : `${returned.id} ${array.id}`;
        if (!arrays.has(key)) arrays.set(key, { ...array, id: b.id() });
        return { ...statement, array: arrays.get(key)!, at };
      },
    };
    return b.collect(() => {
      new Cloner(b, substitution).body(routineFor(math).body);
      b.emit({ kind: "get", variable: returned, args: [], results, at });
    });
  }

  const body = rewrite(ir.body, (statement) => (expands(statement) ? inline(statement) : [statement]));
  const expanded = simplifyCopies({ ...ir, body, nextId: b.nextId });
  yield;
  return expanded;
}

export function expandMath(ir: KernelIR, keep?: Keep): KernelIR {
  return atOnce(expandMathInPhases(ir, keep));
}
