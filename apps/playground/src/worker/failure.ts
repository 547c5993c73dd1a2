/** Finds the lines of the editor that an error is about. */
import type { Node } from "acorn";
import { full } from "acorn-walk";
import { OffloadError } from "offload-ts";
import type { Failure, Place } from "../messages.ts";
import { lineIn, type Sketch } from "./sketch.ts";

/** A line that a message quotes. `line` and `column` count within the text of one function. */
interface Quote extends Place {
  readonly text: string;
}

/** The compiler's code frame, whose last row before the caret is the line itself. */
const FRAME = /^ {2}in .*, at (?<line>\d+):(?<column>\d+) of its text\n(?:.*\n)? +\k<line> \| (?<text>.*)\n +\| /gm;
/** A thread in a simulator's finding. */
const WITNESS = /^ {2}thread .* at line (?<line>\d+) of .*\n {6}(?<text>.*)/gm;
/** The library says where a kernel was made, and here that is in the playground's own code. */
const OWN_PLACE = /(?<=^Kernel ".*") \(\S+:\d+\)/;

function quotesOf(pattern: RegExp, text: string): Quote[] {
  return [...text.matchAll(pattern)].map(({ groups }) => ({
    line: Number(groups!.line),
    column: groups!.column === undefined ? undefined : Number(groups!.column),
    text: groups!.text!.trim(),
  }));
}

function quotesIn(message: string): Quote[] {
  const witnesses = message
    .split("\n\n")
    .flatMap((finding) => quotesOf(WITNESS, finding).map((quote) => ({ ...quote, summary: finding.split("\n")[0] })));
  return [...quotesOf(FRAME, message), ...witnesses];
}

function functionsIn({ tree }: Sketch): Node[] {
  const functions: Node[] = [];
  full(tree, (node) => {
    if (node.type.includes("Function")) functions.push(node);
  });
  return functions;
}

/** Where functions that have the quoted text at the quoted line have it. */
function placesOf(quote: Quote, sketch: Sketch, source: string): Place[] {
  const codeLines = sketch.code.split("\n");
  const sourceLines = source.split("\n");
  return functionsIn(sketch).flatMap(({ start, end, loc }): Place[] => {
    const text = sketch.code.slice(start, end).split("\n")[quote.line - 1];
    if (!text?.replaceAll("\t", " ").includes(quote.text)) return [];
    const line = loc!.start.line + quote.line - 1;
    // Taking the types out of a line moves its columns.
    if (quote.column === undefined || codeLines[line - 1] !== sourceLines[line - 1])
      return [{ line, summary: quote.summary }];
    return [{ line, column: quote.column + (quote.line === 1 ? loc!.start.column : 0) }];
  });
}

/** `sketch` is undefined where the source could not be translated. */
export function failureOf(error: unknown, source: string, sketch: Sketch | undefined): Failure {
  if (!(error instanceof Error)) return { kind: "Error", message: String(error), places: [] };
  const { name, message, stack, loc } = error as Error & { loc?: { line: number } };
  if (sketch === undefined) {
    return { kind: name, message: message.replace(/ \(\d+:\d+\)$/, ""), places: loc ? [{ line: loc.line }] : [] };
  }
  const quoted = quotesIn(message).flatMap((quote) => placesOf(quote, sketch, source));
  const line = lineIn(stack);
  return {
    kind: error instanceof OffloadError ? error.code : name,
    message: message.replace(OWN_PLACE, ""),
    places: quoted.length > 0 || line === undefined ? quoted : [{ line }],
  };
}
