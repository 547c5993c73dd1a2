import type { Body, Input, Statement, Value, Variable } from "../ir/types.ts";
import { bodiesOf } from "../ir/walk.ts";

/** What may differ between work items that run a kernel in step. */
export interface Divergence {
  /** Whether items that are active together may hold different values. */
  varies(value: Value | Variable): boolean;
  /** Whether items may leave this block or loop at different times. */
  splits(label: number): boolean;
  /** Whether only some of the items may be active at this statement. Items that have faulted do not count. */
  partial(statement: Statement): boolean;
}

/** First and last position, counting statements in the order of the text. */
interface Interval {
  first: number;
  last: number;
}

/** An `if`, block or loop that the walk is inside. */
interface Region {
  readonly statement: Statement;
  /** Some items are waiting at its end, or at its other side. */
  split: boolean;
}

function within(inner: Interval | undefined, outer: Interval): boolean {
  return inner === undefined || (inner.first >= outer.first && inner.last <= outer.last);
}

/** Tells whether items that wait outside a construct can ever see what is set inside it. */
function variableScopes(body: Body): (variable: Variable, construct: Statement) => boolean {
  const extents = new Map<Statement, Interval>();
  const gets = new Map<number, Interval>();
  const sets = new Map<number, Interval>();
  /** The variables that a loop's own list sets just before it, so that each run of it starts afresh. */
  const started = new Map<Statement, Set<number>>();
  let position = 0;

  function scan(list: Body): void {
    let fresh = new Set<number>();
    for (const statement of list) {
      const first = position++;
      if (statement.kind === "get" || statement.kind === "set") {
        const uses = statement.kind === "get" ? gets : sets;
        uses.set(statement.variable.id, { first: uses.get(statement.variable.id)?.first ?? first, last: first });
        if (statement.kind === "set") fresh.add(statement.variable.id);
      } else if (statement.kind === "loop") {
        started.set(statement, fresh);
        fresh = new Set();
      }
      const inner = bodiesOf(statement);
      inner.forEach(scan);
      if (inner.length > 0) extents.set(statement, { first, last: position - 1 });
    }
  }

  scan(body);
  return ({ id }, construct) => {
    const extent = extents.get(construct)!;
    return within(gets.get(id), extent) && (within(sets.get(id), extent) || started.get(construct)?.has(id) === true);
  };
}

/** `seed` says which inputs differ between the items: `thread` within a team, say, or one axis of `index`. */
export function divergence(ir: { readonly body: Body }, seed: (input: Input) => boolean): Divergence {
  /** Temps, variables and labels. */
  const varying = new Set<number>();
  const partial = new Set<Statement>();
  const isLocal = variableScopes(ir.body);
  const regions: Region[] = [];
  const varies = (value: Value | Variable): boolean => "id" in value && varying.has(value.id);

  function resultsVary(statement: Statement): boolean {
    if (statement.kind === "input") return seed(statement.input);
    if (statement.kind === "get") return varies(statement.variable);
    if (statement.kind === "load" && statement.array.space === "private") return true;
    return statement.kind === "atomic" || statement.args.some(varies);
  }

  function leave(label: number): void {
    const at = regions.findLastIndex(({ statement }) => "body" in statement && statement.label === label);
    if (!regions.slice(at + 1).some((region) => region.split)) return;
    regions[at]!.split = true;
    varying.add(label);
  }

  function visit(body: Body): void {
    for (const statement of body) {
      if (regions.some((region) => region.split)) partial.add(statement);
      if (resultsVary(statement)) for (const result of statement.results) varying.add(result.id);
      if (statement.kind === "set") {
        const hidden = regions.every((region) => !region.split || isLocal(statement.variable, region.statement));
        if (!hidden || varies(statement.args[0])) varying.add(statement.variable.id);
      } else if (statement.kind === "exit") {
        leave(statement.label);
      } else if (statement.kind === "if" || "body" in statement) {
        // A block splits only from its first uneven exit on; in a loop that exit may be an earlier round's.
        const split =
          statement.kind === "if"
            ? varies(statement.args[0])
            : statement.kind === "loop" && varying.has(statement.label);
        regions.push({ statement, split });
        bodiesOf(statement).forEach(visit);
        regions.pop();
      }
    }
  }

  for (let known = -1; known !== varying.size; ) {
    known = varying.size;
    visit(ir.body);
  }
  return { varies, splits: (label) => varying.has(label), partial: (statement) => partial.has(statement) };
}
