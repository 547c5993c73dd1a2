/** Makes control flow as plain as it can be: no needless exits or blocks, and selects for the smallest branches. */

import { SCALAR } from "../costs.ts";
import { Builder } from "../ir/builder.ts";
import { OPERATORS } from "../ir/operators.ts";
import type { Body, KernelIR, Statement, Value, Variable } from "../ir/types.ts";
import { mapBodies, rewrite, walk } from "../ir/walk.ts";

/** How far a block's tail is pushed into the sides of its early exits, which adds a level of nesting each time. */
const MAX_ADDED_DEPTH = 8;

function endsInExit(body: Body, label: number): boolean {
  const last = body.at(-1);
  return last?.kind === "exit" && last.label === label;
}

/** `if (c) { …; exit } rest` becomes `if (c) { … } else { rest }`, where `body` runs to the end of the block. */
function withoutTailExits(body: Body, label: number, depth: number): Body {
  if (endsInExit(body, label)) return withoutTailExits(body.slice(0, -1), label, depth);
  const inner = (list: Body): Body => withoutTailExits(list, label, depth + 1);
  const at = body.findIndex((each) => each.kind === "if" && endsInExit(each.yes, label) !== endsInExit(each.no, label));
  const early = body[at];
  if (early?.kind === "if" && depth < MAX_ADDED_DEPTH) {
    const rest = body.slice(at + 1);
    const goesOn = endsInExit(early.yes, label) ? "no" : "yes";
    if (early[goesOn].length === 0) return [...body.slice(0, at), mapBodies({ ...early, [goesOn]: rest }, inner)];
  }
  const last = body.at(-1);
  return last?.kind === "if" ? [...body.slice(0, -1), mapBodies(last, inner)] : body;
}

export function removeBlocks(ir: KernelIR): KernelIR {
  const trimmed = rewrite(ir.body, (statement) => [
    statement.kind === "block"
      ? { ...statement, body: withoutTailExits(statement.body, statement.label, 0) }
      : statement,
  ]);
  const targets = new Set<number>();
  walk(trimmed, (statement) => {
    if (statement.kind === "exit") targets.add(statement.label);
  });
  const body = rewrite(trimmed, (each) => (each.kind === "block" && !targets.has(each.label) ? each.body : [each]));
  return { ...ir, body };
}

/** What a side sets, if it does nothing else but a little cheap arithmetic. */
function assignments(side: Body): Map<number, [Variable, Value]> | undefined {
  const computes = side.filter((statement) => statement.kind === "compute" && !OPERATORS[statement.op].slow);
  const sets = side.filter((statement) => statement.kind === "set");
  if (computes.length > SCALAR.maxSpeculated || computes.length + sets.length < side.length) return undefined;
  return new Map(sets.map(({ variable, args }) => [variable.id, [variable, args[0]]]));
}

/** If-conversion. */
export function convertIfs(ir: KernelIR): KernelIR {
  const builder = new Builder(ir.nextId);
  const convert = (statement: Statement): Body => {
    if (statement.kind !== "if") return [statement];
    const [yes, no] = [assignments(statement.yes), assignments(statement.no)];
    if (!yes || !no || yes.size !== no.size || [...yes.keys()].some((id) => !no.has(id))) return [statement];
    return builder.collect(() => {
      builder.at = statement.at;
      for (const each of [...statement.yes, ...statement.no]) if (each.kind === "compute") builder.emit(each);
      for (const [id, [variable, value]] of yes) {
        builder.set(variable, builder.select(statement.args[0], value, no.get(id)![1]));
      }
    });
  };
  const body = rewrite(ir.body, convert);
  return { ...ir, body, nextId: builder.nextId };
}
