/**
 * Unroll and jam: one body does the work of several neighbouring rows. What does not depend on the row is done once, so
 * a loop that all rows go round together loads what they share once, and keeps a result for each in registers.
 */
import { constant } from "../ir/fold.ts";
import type { Body, KernelIR, Statement, Temp, Value } from "../ir/types.ts";
import { bodiesOf, contains, mapArgs, mapBodies } from "../ir/walk.ts";
import { sizeOf } from "./cost.ts";

/** Rows take turns statement by statement, so they could not share a private array, or wait for one another. */
function hinders(statement: Statement): boolean {
  if (statement.kind === "atomic" || statement.kind === "log") return true;
  return "array" in statement && statement.array.space === "private";
}

/**
 * The work of `rows` values of an index, from the work item's own up. Undefined unless they can share a loop, or the
 * body `scatters`, when their elements may turn out to be neighbours; or if it would have more than `most` statements.
 */
export function jamRows(
  { body, nextId }: KernelIR,
  axis: number,
  rows: number,
  scatters: boolean,
  most: number,
): Body | undefined {
  if (!(scatters || contains(body, ({ kind }) => kind === "loop")) || contains(body, hinders)) return undefined;
  const jam = new Jam(body, axis, rows, nextId);
  const sharesALoop = contains(body, (statement) => statement.kind === "loop" && !jam.repeated.has(statement));
  const size = sizeOf(body) + (rows - 1) * jam.repeated.size;
  return (sharesALoop || scatters) && size <= most ? jam.list(body) : undefined;
}

class Jam {
  /** The statements that each row runs for itself. A construct is repeated whole, and no exit leaves it. */
  readonly repeated = new Set<Statement>();
  /** The temps, variables and labels of which each row has its own. */
  private readonly own = new Set<number>();
  private readonly axis: number;
  private readonly rows: readonly number[];
  /** Each row's ids lie this far above the last one's. */
  private readonly idsInRow: number;

  constructor(body: Body, axis: number, rows: number, nextId: number) {
    this.axis = axis;
    this.rows = Array.from({ length: rows }, (_, row) => row);
    this.idsInRow = nextId;
    for (let before = -1; before < this.repeated.size; ) {
      before = this.repeated.size;
      this.mark(body, false);
    }
  }

  private isRowIndex(statement: Statement): boolean {
    return statement.kind === "input" && statement.input.what === "index" && statement.input.axis === this.axis;
  }

  private mark(body: Body, inRepeated: boolean): void {
    for (const statement of body) {
      if (this.repeated.has(statement)) continue;
      const repeats = inRepeated || statement.kind === "contribute" || this.differs(statement);
      if (repeats) {
        this.repeated.add(statement);
        for (const { id } of statement.results) this.own.add(id);
        if (statement.kind === "set") this.own.add(statement.variable.id);
        if ("label" in statement) this.own.add(statement.label);
      }
      for (const inner of bodiesOf(statement)) this.mark(inner, repeats);
    }
  }

  private differs(statement: Statement): boolean {
    if (statement.args.some((arg: Value) => arg.kind === "temp" && this.own.has(arg.id))) return true;
    if ("variable" in statement) return this.own.has(statement.variable.id);
    return "label" in statement ? this.own.has(statement.label) : this.isRowIndex(statement);
  }

  list(body: Body): Body {
    return body.flatMap((statement) => {
      if (!this.repeated.has(statement)) return mapBodies(statement, (inner) => this.list(inner));
      // The first row's fault ends the launch.
      return statement.kind === "fault" ? statement : this.rows.flatMap((row) => this.copy(statement, row));
    });
  }

  private copy(original: Statement, row: number): Body {
    if (row === 0) return [original];
    const idOf = (id: number): number => (this.own.has(id) ? id + row * this.idsInRow : id);
    const renamed = <T extends { readonly id: number }>(named: T): T => ({ ...named, id: idOf(named.id) });
    const results = original.results.map((result: Temp) => renamed(result));
    if (this.isRowIndex(original)) {
      const index = results[0]!;
      const first = { ...index, id: index.id + this.rows.length * this.idsInRow };
      return [
        { ...original, results: [first] } as Statement,
        { kind: "compute", op: "add", args: [first, constant(index.type, row)], results: [index] },
      ];
    }
    const withArgs = mapArgs(original, (arg) => (arg.kind === "temp" ? renamed(arg) : arg));
    const copy = mapBodies(withArgs, (inner) => inner.flatMap((statement) => this.copy(statement, row)));
    const variable = "variable" in copy && { variable: renamed(copy.variable) };
    const label = "label" in copy && { label: idOf(copy.label) };
    return [{ ...copy, results, ...variable, ...label } as Statement];
  }
}
