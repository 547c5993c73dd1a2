import type { Position, Source } from "@offload-ts/compiler/ir";

/** Line information, which lets a checker name the user's line. */
export class Locations {
  readonly #lineStarts: readonly (readonly number[])[];

  constructor(sources: readonly Source[]) {
    this.#lineStarts = sources.map(({ text }) => [0, ...[...text.matchAll(/\n/g)].map(({ index }) => index + 1)]);
  }

  /** Both count from 1. */
  placeOf({ source, offset }: Position): { line: number; column: number } {
    const starts = this.#lineStarts[source]!;
    let [line, after] = [0, starts.length];
    while (after - line > 1) {
      const middle = (line + after) >> 1;
      if (starts[middle]! <= offset) line = middle;
      else after = middle;
    }
    return { line: line + 1, column: offset - starts[line]! + 1 };
  }
}
