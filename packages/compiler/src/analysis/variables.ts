import type { Body, Variable } from "../ir/types.ts";
import { walk } from "../ir/walk.ts";

/** How often a variable is read and set. */
export type Mentions = (variable: Variable) => { get: number; set: number };

export function countMentions(body: Body): Mentions {
  const counts = new Map<number, ReturnType<Mentions>>();
  const of: Mentions = ({ id }) => counts.get(id) ?? counts.set(id, { get: 0, set: 0 }).get(id)!;
  walk(body, (statement) => "variable" in statement && of(statement.variable)[statement.kind]++);
  return of;
}

/** Tells the variables that no code but this part of a kernel mentions. */
export function localTo(part: Body, inKernel: Mentions): (variable: Variable) => boolean {
  const inPart = countMentions(part);
  return (each) => inPart(each).get === inKernel(each).get && inPart(each).set === inKernel(each).set;
}

/** The variables that the statements set. */
export function variablesSetIn(body: Body): Map<number, Variable> {
  const variables = new Map<number, Variable>();
  walk(body, (statement) => statement.kind === "set" && variables.set(statement.variable.id, statement.variable));
  return variables;
}
