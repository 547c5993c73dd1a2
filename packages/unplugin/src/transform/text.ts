/** A definition's text as JavaScript, with the way back from a place in it to the user's own text. */
import { decodedMappings, type SourceMapInput, TraceMap } from "@jridgewell/trace-mapping";
import { transformSync } from "oxc-transform";
import type { Module } from "../analysis/module.ts";
import type { Definition } from "../analysis/syntax.ts";
import { Lines } from "./lines.ts";
import type { Listing } from "./listing.ts";

export interface Text {
  readonly text: string;
  /** Pairs of an offset in `text` and one in the definition, wherever the distance between the two changes. */
  readonly offsets: readonly number[];
}

/** The definition is transformed alone, as the value of a variable. */
const HEAD = "_ = ";

export function isMethod({ parent }: Definition): boolean {
  return parent.type === "Property" && parent.method;
}

/** `Text.offsets`, from a pair for each token. */
export function withoutRedundant(pairs: readonly (readonly [number, number])[]): number[] {
  const distanceAt = (at: number): number => (at < 0 ? 0 : pairs[at]![1] - pairs[at]![0]);
  return pairs.filter((_, at) => distanceAt(at) !== distanceAt(at - 1)).flat();
}

/** Undefined if its types cannot be removed from it alone. */
export function textOf(module: Module, definition: Definition, renames: Listing["renames"]): Text | undefined {
  const [start, end] = definition.range;
  let own = module.text.slice(start, end);
  for (const [{ range }, name] of renames)
    own = own.slice(0, range[0] - start) + name.padEnd(range[1] - range[0]) + own.slice(range[1] - start);
  const keyword = isMethod(definition) ? "function " : "";
  if (module.language === "jsx") return { text: keyword + own, offsets: keyword ? [keyword.length, 0] : [] };

  const input = HEAD + keyword + own.replace(/^abstract(?=\s+class\b)/, " ".repeat("abstract".length));
  const { code, map } = transformSync("kernel.ts", input, { lang: module.language, sourcemap: true });
  if (!code.startsWith(HEAD) || !map) return undefined;
  const [inputLines, outputLines] = [new Lines(input), new Lines(code)];
  const pairs = decodedMappings(new TraceMap(map as SourceMapInput)).flatMap((segments, line) =>
    segments.map(([column, , inputLine, inputColumn]): [number, number] => [
      outputLines.offsetAt(line, column) - HEAD.length,
      inputLines.offsetAt(inputLine!, inputColumn!) - HEAD.length - keyword.length,
    ]),
  );
  const offsets = withoutRedundant(pairs.filter(([compiled, original]) => compiled >= 0 && original >= 0));
  return { text: code.slice(HEAD.length).replace(/;\s*$/, ""), offsets };
}
