import { isConvergent, type Source, type Statement } from "@offload-ts/compiler/ir";

/** Line information, which lets a checker name the user's line. */
export class Locations {
  readonly #lineStarts: readonly (readonly number[])[];

  constructor(sources: readonly Source[]) {
    this.#lineStarts = sources.map(({ text }) => [0, ...[...text.matchAll(/\n/g)].map(({ index }) => index + 1)]);
  }

  /** For an access, or a statement at which threads meet. Lines and columns count from 1. */
  of(statement: Statement): { source: number; line: number; column: number } | undefined {
    if (!statement.at || !("array" in statement || isConvergent(statement))) return undefined;
    const { source, offset } = statement.at;
    const starts = this.#lineStarts[source]!;
    let [line, after] = [0, starts.length];
    while (after - line > 1) {
      const middle = (line + after) >> 1;
      if (starts[middle]! <= offset) line = middle;
      else after = middle;
    }
    return { source, line: line + 1, column: offset - starts[line]! + 1 };
  }
}
