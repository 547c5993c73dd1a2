import type { Position, Source } from "@offload-ts/compiler/ir";

/** Line information, which lets a checker name the user's line. Sources go by number, never by their names. */
export class Locations {
  readonly #lineStarts: readonly (readonly number[])[];

  constructor(sources: readonly Source[]) {
    this.#lineStarts = sources.map(({ text }) => [0, ...[...text.matchAll(/\n/g)].map(({ index }) => index + 1)]);
  }

  files(): string[] {
    return this.#lineStarts.map((_, source) => `.file ${source + 1} "source${source}"`);
  }

  directive({ source, offset }: Position): string {
    const starts = this.#lineStarts[source]!;
    let [line, after] = [0, starts.length];
    while (after - line > 1) {
      const middle = (line + after) >> 1;
      if (starts[middle]! <= offset) line = middle;
      else after = middle;
    }
    return `  .loc ${source + 1} ${line + 1} ${offset - starts[line]! + 1}`;
  }
}
