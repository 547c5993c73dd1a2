/** Messages that point into a user's function. */
import type { Position, Source } from "./ir/types.ts";

const FRAME_WIDTH = 100;

/** The place as a sentence fragment, then the line with a caret under it and the line before. */
export function codeFrame(sources: readonly Source[], at: Position | undefined): string {
  const source = at && sources[at.source];
  if (!source) return "";
  const before = source.text.slice(0, at.offset).split(/\r\n?|\n/);
  const [line, column] = [before.length, before.at(-1)!.length];
  const text = before.at(-1)! + /^.*/.exec(source.text.slice(at.offset, at.offset + FRAME_WIDTH))![0];
  // A minified function is one long line: show the part around the caret.
  const start = Math.max(0, column - FRAME_WIDTH / 2 - (column > FRAME_WIDTH * 0.8 ? 0 : FRAME_WIDTH));
  const row = (label: number | "", content: string): string =>
    `  ${String(label).padStart(String(line).length)} | ${content.slice(start, start + FRAME_WIDTH).replaceAll("\t", " ")}`;
  return [
    `\n\n  in ${source.name}, at ${line}:${column + 1} of its text`,
    ...(line > 1 && start === 0 ? [row(line - 1, before.at(-2)!)] : []),
    row(line, text),
    row("", `${" ".repeat(column)}^`),
  ].join("\n");
}

/** A kernel is outside the language. The driver of the front end turns this into a `COMPILE` error. */
export class Problem extends Error {
  readonly at: Position | undefined;
  /** A limit was passed, so reading on could take too long. */
  readonly fatal: boolean;

  constructor(message: string, at: Position | undefined, fatal = false) {
    super(message);
    this.at = at;
    this.fatal = fatal;
  }
}
