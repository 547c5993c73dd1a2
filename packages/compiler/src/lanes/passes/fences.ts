import type { KernelIR, Statement, StatementOf } from "../../ir/types.ts";
import { contains, rewrite } from "../../ir/walk.ts";
import { eliminateCommonSubexpressions } from "../../passes/common-subexpressions.ts";

function isFence(statement: Statement): statement is StatementOf<"compute"> {
  return statement.kind === "compute" && statement.op === "fence";
}

/** No compiler after this one contracts or regroups. */
export function removeFences(ir: KernelIR): KernelIR {
  if (!contains(ir.body, isFence)) return ir;
  const body = rewrite(ir.body, (each) => [isFence(each) ? { ...each, op: "convert" } : each]);
  return eliminateCommonSubexpressions({ ...ir, body });
}
