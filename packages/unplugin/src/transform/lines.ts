/** A text, indexed to go between offsets and lines. Lines and columns count from 0. */
export class Lines {
  readonly text: string;
  readonly #starts: readonly number[];

  constructor(text: string) {
    this.text = text;
    this.#starts = [0, ...Array.from(text.matchAll(/\r\n|[\n\r\u2028\u2029]/g), (end) => end.index + end[0].length)];
  }

  /** NaN past the last line. */
  offsetAt(line: number, column: number): number {
    return (this.#starts[line] ?? Number.NaN) + column;
  }

  lineAt(offset: number): number {
    let [line, after] = [0, this.#starts.length];
    while (after - line > 1) {
      const middle = (line + after) >> 1;
      if (this.#starts[middle]! <= offset) line = middle;
      else after = middle;
    }
    return line;
  }
}
