/**
 * Tail duplication. An update of a chosen array, as in `(odd ? a : b)[p] += 1`, loads in one branch and stores in a later
 * one on the same condition. Copying both into a single branch leaves an ordinary update on each side.
 */
import { Builder } from "../ir/builder.ts";
import { Cloner } from "../ir/cloner.ts";
import { isConvergent, writes } from "../ir/effects.ts";
import { FALSE, sameValue, TRUE } from "../ir/fold.ts";
import type { Body, KernelIR, Statement, StatementOf, Temp } from "../ir/types.ts";
import { contains, isLoop, mapBodies, walk } from "../ir/walk.ts";
import { eliminateCommonSubexpressions } from "./common-subexpressions.ts";
import { removeBlocks } from "./control-flow.ts";
import { removeDeadCode } from "./dead-code.ts";
import { disambiguateUpdates } from "./disambiguation.ts";

/** The most statements from the load's branch to the store's. */
const MAX_DISTANCE = 64;
/** Each round halves the arrays to choose from. */
const MAX_ROUNDS = 4;

function hasEffect(statement: Statement): boolean {
  return contains([statement], (each) => writes(each) || isConvergent(each) || isLoop(each) || each.kind === "exit");
}

function isChoice(statement: Statement): statement is StatementOf<"if"> {
  const loads = (arm: Body): boolean => contains(arm, ({ kind }) => kind === "load");
  return statement.kind === "if" && loads(statement.yes) && loads(statement.no) && !hasEffect(statement);
}

/** The originals stay for their other users. `copied` gets their loads, whose bounds the copies check. */
function duplicateTails(b: Builder, body: Body, copied: Set<Statement>): Body {
  const list = body.map((statement) => mapBodies(statement, (inner) => duplicateTails(b, inner, copied)));
  for (const [at, choice] of list.entries()) {
    if (!isChoice(choice)) continue;
    const [condition] = choice.args;
    const end = at + list.slice(at, at + MAX_DISTANCE).findIndex(hasEffect);
    const storesByChoice = (each: Statement): boolean =>
      each.kind === "if" && sameValue(each.args[0], condition) && contains([each], writes);
    const [tail, own] = [list.slice(at, Math.max(at, end + 1)), new Set<number>()];
    if (tail.at(-1)?.kind !== "if" || !contains(tail, storesByChoice) || contains(tail, isConvergent)) continue;
    // Only variables that the branches set lie wholly within the copies.
    if (tail.some(({ kind }) => kind === "set")) continue;
    walk(tail.slice(0, -1), (each) => each.kind === "set" && own.add(each.variable.id));
    walk([choice], (each) => copied.add(each));
    const side = (outcome: typeof TRUE) => () =>
      new Cloner(b, { renames: ({ id }) => own.has(id) }).bind(condition as Temp, outcome).body(tail);
    list[end] = b.collect(() => b.if(condition, side(TRUE), side(FALSE)))[0]!;
  }
  return list;
}

/** Brings wide IR to the form in which updates are recognised. */
export function exposeUpdates(given: KernelIR): KernelIR {
  let ir = removeBlocks(given);
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const [b, copied] = [new Builder(ir.nextId), new Set<Statement>()];
    const body = duplicateTails(b, ir.body, copied);
    if (copied.size === 0) break;
    const live = removeDeadCode(body, (statement) => "array" in statement && !copied.has(statement));
    ir = eliminateCommonSubexpressions({ ...ir, body: live, nextId: b.nextId });
  }
  return disambiguateUpdates(ir);
}
