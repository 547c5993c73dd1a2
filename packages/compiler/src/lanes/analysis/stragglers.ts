/** How much longer a loop runs because its lanes wait for the last of them. */
import { CPU } from "../../costs.ts";
import type { Body, Statement, Value } from "../../ir/types.ts";
import { contains, walk } from "../../ir/walk.ts";
import type { Analysis } from "./analysis.ts";

/** Whether lanes leave the loop on the outcome of `n % d === 0`, for a `d` that it steps. */
function seeksDivisor(loop: Body, analysis: Analysis): boolean {
  const [stepped, remainders, verdicts] = [new Set<number>(), new Set<number>(), new Set<number>()];
  const isIn = (ids: ReadonlySet<number>, value: Value): boolean => value.kind === "temp" && ids.has(value.id);
  const follow = (statement: Statement): void => {
    const [a, b] = statement.args as [Value, Value];
    const { id } = statement.kind === "set" ? statement.variable : (statement.results[0] ?? {});
    if (id === undefined) return;
    stepped.add(id);
    if (statement.kind === "get" && verdicts.has(statement.variable.id)) verdicts.add(id);
    if (statement.args.some((arg) => arg.type === "bool" && isIn(verdicts, arg))) verdicts.add(id);
    if (statement.kind !== "compute") return;
    const { op } = statement;
    if (op === "rem" ? isIn(stepped, b) && analysis.isUniform(b) : op === "convert" && isIn(remainders, a))
      remainders.add(id);
    if ((op === "eq" || op === "ne") && statement.args.some((arg) => isIn(remainders, arg))) verdicts.add(id);
  };
  // A flag that one trip sets is read by the next.
  for (let trip = 0; trip < 2; trip++) walk(loop, follow);
  const leavesAtOnce = (side: Body): boolean => side.some((each) => analysis.partialExits.has(each));
  return loop.some(
    (each) => each.kind === "if" && isIn(verdicts, each.args[0]) && (leavesAtOnce(each.yes) || leavesAtOnce(each.no)),
  );
}

/** The trips that a step makes, over those of its average lane. */
export function waitingIn(loop: Statement & { body: Body; label: number }, analysis: Analysis, lanes: number): number {
  if (!analysis.isUneven(loop)) return 1;
  const divides = contains(loop.body, (each) => each.kind === "compute" && each.op === "rem");
  // Most numbers have a small divisor, so one lane soon goes on alone.
  if (divides && seeksDivisor(loop.body, analysis)) return lanes;
  return analysis.partialLabels.has(loop.label) ? CPU.loops.divergence : 1;
}
