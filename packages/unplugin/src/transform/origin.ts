/** Where a definition stands in the user's own file, for messages. */
import { readFileSync } from "node:fs";
import { fileURLToPath, pathToFileURL } from "node:url";
import { decodedMappings, TraceMap } from "@jridgewell/trace-mapping";
import { type Module, SOURCE_MAP_COMMENT } from "../analysis/module.ts";
import type { Definition } from "../analysis/syntax.ts";
import { lineStarts, type Text, withoutRedundant } from "./text.ts";

/** Of the line before a definition starts. A minified file is all one line. */
const MAX_LEAD = 80;

/** As the compiler's `Origin`. */
export interface Origin {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  readonly lead: string;
  readonly text?: string;
  readonly offsets?: readonly number[];
}

/** The source map that compiled code names, if it can be read. */
export function inputMapOf(file: string, code: string): TraceMap | undefined {
  const link = SOURCE_MAP_COMMENT.exec(code)?.[1];
  if (link === undefined) return undefined;
  try {
    const isInline = link.startsWith("data:");
    const url = isInline ? pathToFileURL(file) : new URL(link, pathToFileURL(file));
    const json = isInline ? Buffer.from(link.slice(link.indexOf(",") + 1), "base64") : readFileSync(url);
    return new TraceMap(json.toString(), url.href);
  } catch {
    // Packages often name a map that they do not ship.
    return undefined;
  }
}

function originAt(file: string, whole: string, start: number, own: string, { text, offsets }: Text): Origin {
  const lines = whole.slice(0, start).split(/\r\n?|\n/);
  const lead = lines.at(-1)!;
  const place = { file, line: lines.length, column: lead.length, lead: lead.length > MAX_LEAD ? "" : lead };
  return own === text ? place : { ...place, text: own, offsets };
}

function sourceIn(map: TraceMap, index: number): { file: string; whole: string } | undefined {
  try {
    const file = fileURLToPath(map.resolvedSources[index]!);
    return { file, whole: map.sourcesContent?.[index] ?? readFileSync(file, "utf8") };
  } catch {
    return undefined;
  }
}

export class Origins {
  readonly #module: Module;
  readonly #onDisk: string;
  readonly #map: TraceMap | undefined;

  constructor(module: Module, onDisk: string) {
    [this.#module, this.#onDisk] = [module, onDisk];
    this.#map = inputMapOf(module.file, module.text);
  }

  /** Undefined if an earlier transform has changed the definition, and left no map. */
  of(definition: Definition, text: Text): Origin | undefined {
    const mapped = this.#map && this.#throughMap(this.#map, definition, text);
    if (mapped) return mapped;
    const [module, whole] = [this.#module, this.#onDisk];
    const own = module.text.slice(...definition.range);
    const start = whole === module.text ? definition.range[0] : whole.indexOf(own);
    return start < 0 ? undefined : originAt(module.file, whole, start, own, text);
  }

  /** Compiled code has no types to remove, so its text differs from the definition only by a keyword in front. */
  #throughMap(map: TraceMap, { range: [start, end] }: Definition, { text }: Text): Origin | undefined {
    const starts = lineStarts(this.#module.text);
    const inside = decodedMappings(map).flatMap((segments, line) =>
      segments.flatMap(([column, source, sourceLine, sourceColumn]) => {
        const offset = starts[line]! + column;
        if (source === undefined || !(offset >= start && offset < end)) return [];
        return [{ at: offset + text.length - end, source, line: sourceLine!, column: sourceColumn! }];
      }),
    );
    const source = inside[0] && sourceIn(map, inside[0].source);
    if (!source) return undefined;
    const { file, whole } = source;
    const lines = lineStarts(whole);
    const pairs = inside
      .filter((each) => each.source === inside[0]!.source && each.line < lines.length)
      .map(({ at, line, column }): [number, number] => [at, lines[line]! + column]);
    if (pairs.length === 0) return undefined;
    const first = pairs.reduce((least, [, offset]) => Math.min(least, offset), whole.length);
    const last = pairs.reduce((most, [, offset]) => Math.max(most, offset), 0);
    const own = whole.slice(first, last) + /^.{0,100}/.exec(whole.slice(last))![0];
    const offsets = withoutRedundant(pairs.map(([at, offset]) => [at, offset - first]));
    return originAt(file, whole, first, own, { text, offsets });
  }
}
