/** What an optimising compiler would do, and an assembler such as ptxas does not. */
import { Affine } from "../analysis/affine.ts";
import { SCALAR } from "../costs.ts";
import { OPERATORS } from "../ir/operators.ts";
import { isInteger } from "../ir/scalar-types.ts";
import type { Statement, Value } from "../ir/types.ts";
import { definitionsIn, rewrite } from "../ir/walk.ts";
import { eliminateCommonForms } from "../passes/common-subexpressions.ts";
import { narrowQuotient, reciprocalQuotient } from "../passes/constant-division.ts";
import { KernelBuilder } from "./builder.ts";
import type { TeamIR } from "./target.ts";

/** Times the largest element, this still fits an instruction. */
const MAX_OFFSET = 2 ** 20;

/**
 * Addressing modes: moves the constant part of an index into the access, so that `x[i]` and `x[i + 32]` share one address.
 * An assembler cannot, since for all it knows the sum wraps; but an `i32` index in range is not negative, so taking a
 * small positive number from it cannot.
 */
export function foldOffsets(ir: TeamIR): TeamIR {
  const b = new KernelBuilder(ir);
  const affine = new Affine(ir);
  const body = rewrite(ir.body, (access) => {
    if (!("array" in access) || access.array.space === "team") return [access];
    const [index, ...values] = access.args;
    const { offset } = affine.of(index);
    if (index.kind === "constant" || index.type !== "i32" || offset <= 0 || offset > MAX_OFFSET) return [access];
    return b.collect(() => b.emit({ ...access, args: [b.op("sub", index, offset), ...values], offset } as Statement));
  });
  return b.nextId === ir.nextId ? ir : eliminateCommonForms(b.finish(body));
}

/** Strength reduction of divisions by constants. */
export function reduceDivisions(ir: TeamIR): TeamIR {
  const b = new KernelBuilder(ir);
  return b.expand("compute", ({ op, args: [dividend, divisor], results: [result] }) => {
    if ((op !== "div" && op !== "rem") || !isInteger(result.type)) return;
    if (divisor?.kind !== "constant" || Math.abs(divisor.value) < 2) return;
    const quotient =
      narrowQuotient<Value>(b, dividend!, divisor.value) ?? reciprocalQuotient(b, dividend!, divisor.value);
    b.define(result, op === "div" ? quotient : b.op("sub", dividend!, b.op("mul", quotient, divisor)));
  });
}

/** The label that a branch leaves for unless its condition holds, if it does nothing else. */
function exitOf(branch: Statement | undefined): number | undefined {
  return branch?.kind === "if" && branch.yes.length === 0 && branch.no[0]?.kind === "exit"
    ? branch.no[0].label
    : undefined;
}

/** Branch folding: a loop that starts with two tests, and little between them, makes both with one branch. */
export function foldExitTests(ir: TeamIR): TeamIR {
  const b = new KernelBuilder(ir);
  const isCheap = (each: Statement): boolean =>
    each.kind === "get" || (each.kind === "compute" && !OPERATORS[each.op].slow);
  return b.expand("loop", (loop) => {
    const { body } = loop;
    const [first = 0, second = 0] = body.flatMap((statement, at) => (isCheap(statement) ? [] : at));
    if (exitOf(body[first]) === undefined || exitOf(body[first]) !== exitOf(body[second])) return;
    const between = body.slice(first + 1, second);
    if (first >= second || between.filter(({ kind }) => kind === "compute").length > SCALAR.maxSpeculated) return;
    const folded = b.collect(() => {
      const both = b.op("and", body[first]!.args[0]!, body[second]!.args[0]!);
      b.emit({ ...body[second], args: [both] } as Statement);
    });
    b.emit({ ...loop, body: body.toSpliced(first, second + 1 - first, ...between, ...folded) });
  });
}

/** Turns `if (a < b) {} else exit` into `if (b <= a) exit`: ptxas unrolls no loop whose exit test is negated. */
export function invertExitTests(ir: TeamIR): TeamIR {
  const b = new KernelBuilder(ir);
  const definitions = definitionsIn(ir.body);
  return b.expand("if", (branch) => {
    const { args, yes, no } = branch;
    const test = args[0].kind === "temp" && no[0]?.kind === "exit" ? definitions.get(args[0].id) : undefined;
    if (test?.kind !== "compute" || (test.op !== "lt" && test.op !== "le") || !isInteger(test.args[0]!.type)) return;
    b.emit({ ...branch, args: [b.op(test.op === "lt" ? "le" : "lt", ...test.args.toReversed())], yes: no, no: yes });
  });
}
