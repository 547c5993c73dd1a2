/** Traversals of nested statements, for the kernel IR and the lane IR alike. */
import type { Temp, Type, Value } from "./types.ts";

export interface Typed {
  readonly type: Type;
  readonly lanes?: number;
  readonly bits?: number;
}

export interface Node<S> {
  readonly kind: string;
  readonly args: readonly (Value & Typed)[];
  readonly results: readonly (Temp & Typed)[];
  readonly variable?: { readonly id: number };
  readonly array?: { readonly id: number };
  readonly label?: number;
  readonly yes?: readonly S[];
  readonly no?: readonly S[];
  readonly body?: readonly S[];
}

const NO_BODIES: readonly never[] = [];

/** The statement lists directly inside a statement. */
export function bodiesOf<S extends Node<S>>(statement: S): readonly (readonly S[])[] {
  if (statement.kind === "if") return [statement.yes!, statement.no!];
  return statement.body ? [statement.body] : NO_BODIES;
}

/** Visits every statement in the order of the text, each before those inside it. */
export function walk<S extends Node<S>>(body: readonly S[], visit: (statement: S) => void): void {
  // Every pass is made of these walks, and runs before the engine has optimised it, when iterators are slow.
  for (let at = 0; at < body.length; at++) {
    const statement = body[at]!;
    visit(statement);
    const { kind } = statement;
    if (kind === "if") {
      walk(statement.yes!, visit);
      walk(statement.no!, visit);
    } else if (kind === "block" || kind === "loop" || kind === "for") {
      walk(statement.body!, visit);
    }
  }
}

/** The statement with each of its lists replaced. */
export function mapBodies<S extends Node<S>>(statement: S, change: (body: readonly S[]) => readonly S[]): S {
  if (statement.kind === "if") return { ...statement, yes: change(statement.yes!), no: change(statement.no!) };
  return statement.body ? { ...statement, body: change(statement.body) } : statement;
}

/** Replaces each statement, at any depth, by a list. `change` sees a statement after those inside it. */
export function rewrite<S extends Node<S>>(body: readonly S[], change: (statement: S) => readonly S[]): readonly S[] {
  return body.flatMap((statement) => change(mapBodies(statement, (inner) => rewrite(inner, change))));
}

/** By id, the statement that defines each temp, in the order of the text. */
export function definitionsIn<S extends Node<S>>(body: readonly S[]): Map<number, S> {
  const definitions = new Map<number, S>();
  walk(body, (statement) => {
    for (const { id } of statement.results) definitions.set(id, statement);
  });
  return definitions;
}
