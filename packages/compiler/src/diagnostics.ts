/** Messages that point into a user's function. */
import type { Position, Source } from "./ir/types.ts";

const FRAME_WIDTH = 100;

/** A place in the text that the user wrote, as far as that is known. */
export interface Place {
  /** From 1: in the file where the source has an origin, and in the function otherwise. */
  readonly line: number;
  readonly column: number;
  /** The line, split at the place. `rest` is cut short. */
  readonly lead: string;
  readonly rest: string;
  readonly previousLine: string | undefined;
}

export function placeIn({ text: compiled, origin }: Source, compiledOffset: number): Place {
  const { text = compiled, offsets = [], line: firstLine = 1, column: firstColumn = 0, lead = "" } = origin ?? {};
  let offset = compiledOffset;
  for (let at = 0; at < offsets.length && offsets[at]! <= compiledOffset; at += 2)
    offset = offsets[at + 1]! + compiledOffset - offsets[at]!;
  // A method's compiled text starts with a `function` that its own lacks.
  if (offsets.length > 0 && compiledOffset < offsets[0]!) offset = Math.min(offset, offsets[1]!);
  const lines = (lead + text.slice(0, offset)).split(/\r\n?|\n/);
  return {
    line: firstLine + lines.length - 1,
    column: lines.at(-1)!.length + 1 + (lines.length === 1 ? firstColumn - lead.length : 0),
    lead: lines.at(-1)!,
    rest: /^.*/.exec(text.slice(offset, offset + FRAME_WIDTH))![0],
    previousLine: lines.at(-2),
  };
}

/** The place as a sentence fragment, then the line with a caret under it and the line before. */
export function codeFrame(sources: readonly Source[], at: Position | undefined): string {
  const source = at && sources[at.source];
  if (!source) return "";
  const { line, column, lead, rest, previousLine } = placeIn(source, at.offset);
  // A minified function is one long line: show the part around the caret.
  const start = lead.length > FRAME_WIDTH * 0.8 ? lead.length - FRAME_WIDTH / 2 : 0;
  const row = (label: number | "", content: string): string =>
    `  ${String(label).padStart(String(line).length)} | ${content.slice(start, start + FRAME_WIDTH).replaceAll("\t", " ")}`;
  const where = source.origin ? `${source.origin.file}:${line}:${column}` : `${line}:${column} of its text`;
  return [
    `\n\n  in ${source.name}, at ${where}`,
    ...(previousLine !== undefined && start === 0 ? [row(line - 1, previousLine)] : []),
    row(line, lead + rest),
    row("", `${" ".repeat(lead.length)}^`),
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
