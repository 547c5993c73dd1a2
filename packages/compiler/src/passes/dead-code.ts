import { EFFECTS } from "../ir/effects.ts";
import type { Body, Statement } from "../ir/types.ts";
import { bodiesOf, mapBodies } from "../ir/walk.ts";

/** Drops what no effect depends on. `keep` names further statements that must stay. */
export function removeDeadCode(body: Body, keep: (statement: Statement) => boolean = () => false): Body {
  /** The statements that give a temp, a variable or a private array its contents. */
  const sources = new Map<number, Statement[]>();
  const parents = new Map<Statement, Statement>();
  const pending: Statement[] = [];

  function provides(id: number, statement: Statement): void {
    const known = sources.get(id);
    if (known) known.push(statement);
    else sources.set(id, [statement]);
  }

  function scan(list: Body, parent: Statement | undefined): void {
    for (const statement of list) {
      if (parent) parents.set(statement, parent);
      for (const result of statement.results) provides(result.id, statement);
      if (statement.kind === "set") provides(statement.variable.id, statement);
      const isPrivateStore = statement.kind === "store" && statement.array.space === "private";
      if (isPrivateStore) provides(statement.array.id, statement);
      if (keep(statement) || !(isPrivateStore || EFFECTS[statement.kind].removable)) pending.push(statement);
      for (const inner of bodiesOf(statement)) scan(inner, statement);
    }
  }

  function need(id: number): void {
    for (const statement of sources.get(id) ?? []) pending.push(statement);
    sources.delete(id);
  }

  scan(body, undefined);
  const live = new Set<Statement>();
  for (let statement = pending.pop(); statement; statement = pending.pop()) {
    if (live.has(statement)) continue;
    live.add(statement);
    const parent = parents.get(statement);
    if (parent) pending.push(parent);
    for (const arg of statement.args) if (arg.kind === "temp") need(arg.id);
    if (statement.kind === "get") need(statement.variable.id);
    if (statement.kind === "load") need(statement.array.id);
  }

  const sweep = (list: Body): Body => list.filter((each) => live.has(each)).map((each) => mapBodies(each, sweep));
  return sweep(body);
}

/** For IR whose bounds checks are yet to be spelt out: an index outside its array is an error even if nothing uses it. */
export function removeDeadWideCode(body: Body, checked: boolean): Body {
  return removeDeadCode(body, (statement) => checked && "array" in statement);
}
