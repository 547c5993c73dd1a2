import { EFFECTS } from "../ir/effects.ts";
import { bodiesOf, mapBodies, type Node } from "../ir/tree.ts";
import type { Body, Statement } from "../ir/types.ts";

/** Mark and sweep, on either IR: keeps the roots, what they depend on, and what encloses any of these. */
export function keepNeeded<S extends Node<S>>(body: readonly S[], isRoot: (statement: S) => boolean): readonly S[] {
  /** The statements that give a temp, a variable or an array its contents. */
  const sources = new Map<number, S[]>();
  const parents = new Map<S, S>();
  const pending: S[] = [];

  function provides(id: number, statement: S): void {
    const known = sources.get(id);
    if (known) known.push(statement);
    else sources.set(id, [statement]);
  }

  function scan(list: readonly S[], parent: S | undefined): void {
    for (const statement of list) {
      if (parent) parents.set(statement, parent);
      for (const result of statement.results) provides(result.id, statement);
      if (isRoot(statement)) pending.push(statement);
      else if (statement.kind === "set") provides(statement.variable!.id, statement);
      else if (statement.kind === "store") provides(statement.array!.id, statement);
      for (const inner of bodiesOf(statement)) scan(inner, statement);
    }
  }

  function need(id: number): void {
    for (const statement of sources.get(id) ?? []) pending.push(statement);
    sources.delete(id);
  }

  scan(body, undefined);
  const live = new Set<S>();
  for (let statement = pending.pop(); statement; statement = pending.pop()) {
    if (live.has(statement)) continue;
    live.add(statement);
    const parent = parents.get(statement);
    if (parent) pending.push(parent);
    for (const arg of statement.args) if (arg.kind === "temp") need(arg.id);
    if (statement.kind === "get") need(statement.variable!.id);
    if (statement.array && statement.results.length > 0) need(statement.array.id);
  }

  const sweep = (list: readonly S[]): readonly S[] =>
    list.filter((each) => live.has(each)).map((each) => mapBodies(each, sweep));
  return sweep(body);
}

/** Drops what no effect depends on. `keep` names further statements that must stay. */
export function removeDeadCode(body: Body, keep: (statement: Statement) => boolean = () => false): Body {
  const isPrivateStore = (each: Statement): boolean => each.kind === "store" && each.array.space === "private";
  return keepNeeded(body, (each) => keep(each) || !(isPrivateStore(each) || EFFECTS[each.kind].removable));
}

/** For IR whose bounds checks are yet to be spelt out: an index outside its array is an error even if nothing uses it. */
export function removeDeadWideCode(body: Body, checked: boolean): Body {
  return removeDeadCode(body, (statement) => checked && "array" in statement && !statement.inBounds);
}
