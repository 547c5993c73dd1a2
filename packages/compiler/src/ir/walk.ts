import { terminates } from "./effects.ts";
import * as tree from "./tree.ts";
import type { ArrayRef, Body, KernelIR, Statement, StatementOf, Temp, Value } from "./types.ts";

export const bodiesOf = tree.bodiesOf<Statement>;
export const walk = tree.walk<Statement>;
export const mapBodies = tree.mapBodies<Statement>;
export const rewrite = tree.rewrite<Statement>;
export const definitionsIn = tree.definitionsIn<Statement>;

/** As `walk`, with the number of loops around each statement. */
export function walkInLoops(body: Body, visit: (statement: Statement, depth: number) => void, depth = 0): void {
  for (const statement of body) {
    visit(statement, depth);
    for (const inner of bodiesOf(statement)) walkInLoops(inner, visit, depth + Number(isLoop(statement)));
  }
}

/** The statement with each of its operands replaced. */
export function mapArgs(statement: Statement, change: (value: Value) => Value): Statement {
  const args = statement.args.map(change);
  return args.every((arg, at) => arg === statement.args[at]) ? statement : ({ ...statement, args } as Statement);
}

/** Whether the list ends in a statement that plainly leaves it. */
export function leaves(body: Body): boolean {
  const last = body.at(-1);
  if (last?.kind === "if") return leaves(last.yes) && leaves(last.no);
  return last !== undefined && terminates(last);
}

export function contains(body: Body, test: (statement: Statement) => boolean): boolean {
  return body.some((statement) => test(statement) || bodiesOf(statement).some((inner) => contains(inner, test)));
}

export function isLoop(statement: Statement): statement is StatementOf<"loop" | "for"> {
  return statement.kind === "loop" || statement.kind === "for";
}

/** A branch that does nothing but fail the launch. */
export function isCheck(statement: Statement): boolean {
  return statement.kind === "if" && statement.no.length === 0 && statement.yes.at(-1)?.kind === "fault";
}

export function isThrow(statement: Statement): boolean {
  return statement.kind === "fault" && statement.thrown === true;
}

export function exitsTo(body: Body, label: number): boolean {
  return contains(body, (statement) => statement.kind === "exit" && statement.label === label);
}

/** The exits of a list that leave it. */
export function escapesFrom(body: Body): Set<Statement> {
  const [labels, exits] = [new Set<number>(), new Set<Statement>()];
  walk(body, (statement) => {
    if ("body" in statement) labels.add(statement.label);
    else if (statement.kind === "exit" && !labels.has(statement.label)) exits.add(statement);
  });
  return exits;
}

/** The number of statements, at any depth. */
export function sizeOf(body: Body): number {
  let size = 0;
  walk(body, () => size++);
  return size;
}

/** The ids of the temps that are read. */
export function usedTemps(body: Body): Set<number> {
  const used = new Set<number>();
  walk(body, ({ args }) => {
    for (const arg of args) if (arg.kind === "temp") used.add(arg.id);
  });
  return used;
}

/** The temps that a list takes from outside itself. */
export function freeTemps(body: Body): Temp[] {
  const [own, free] = [definitionsIn(body), new Map<number, Temp>()];
  walk(body, ({ args }) => {
    for (const arg of args) if (arg.kind === "temp" && !own.has(arg.id)) free.set(arg.id, arg);
  });
  return [...free.values()];
}

/** The arrays that the statements touch, in the order of their ids. */
export function arraysIn(body: Body): ArrayRef[] {
  const arrays = new Map<number, ArrayRef>();
  walk(body, (statement) => {
    if ("array" in statement) arrays.set(statement.array.id, statement.array);
  });
  return [...arrays.values()].sort((a, b) => a.id - b.id);
}

/** Equal for arrays that may overlap. */
export function memoryOf(array: ArrayRef): string {
  return array.space === "global" ? `group ${array.group}` : `array ${array.id}`;
}

export function mayOverlap(a: ArrayRef, b: ArrayRef): boolean {
  return memoryOf(a) === memoryOf(b);
}

/** Whether the kernel needs a device with f64 of its own. The doubles of an f32 kernel are few, and can be emulated. */
export function usesF64({ body, real }: KernelIR): boolean {
  return contains(
    body,
    ({ kind, args, results }) =>
      (real === "f64" || kind === "atomic") && [...args, ...results].some(({ type }) => type === "f64"),
  );
}
