import { isPure } from "../ir/effects.ts";
import type { Body, Statement, Value } from "../ir/types.ts";
import { definitionsIn } from "../ir/walk.ts";

/** A backward slice that needs no memory and no variable, so it can be run again for any work item and trip. */
export interface Slice {
  /** Each comes after those that it uses. Induction variables are left free. */
  readonly statements: Body;
  /** The axes of the range that it depends on. */
  readonly axes: ReadonlySet<number>;
}

const MAX_STATEMENTS = 64;

/** Gives the slice of some values, if they have one. */
export function slicer(body: Body): (values: readonly Value[]) => Slice | undefined {
  const definitions = definitionsIn(body);
  return (values) => {
    const [statements, axes] = [new Set<Statement>(), new Set<number>()];
    let steps = 0;
    const add = (value: Value): boolean => {
      const definition = value.kind === "temp" ? definitions.get(value.id) : undefined;
      if (!definition || definition.kind === "for" || statements.has(definition)) return true;
      if (!isPure(definition) || ++steps > MAX_STATEMENTS || !definition.args.every(add)) return false;
      if (definition.kind === "input" && definition.input.what === "index") axes.add(definition.input.axis);
      statements.add(definition);
      return true;
    };
    return values.every(add) ? { statements: [...statements], axes } : undefined;
  };
}
