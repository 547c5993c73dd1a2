/** Where a definition stands in the user's own file, for messages. */
import { readFileSync } from "node:fs";
import { fileURLToPath, pathToFileURL } from "node:url";
import { decodedMappings, TraceMap } from "@jridgewell/trace-mapping";
import { type Module, SOURCE_MAP_COMMENT } from "../analysis/module.ts";
import type { Definition } from "../analysis/syntax.ts";
import { Lines } from "./lines.ts";
import { type Text, withoutRedundant } from "./text.ts";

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

function originAt(file: string, whole: Lines, start: number, own: string, { text, offsets }: Text): Origin {
  const line = whole.lineAt(start);
  const column = start - whole.offsetAt(line, 0);
  const place = {
    file,
    line: line + 1,
    column,
    lead: column > MAX_LEAD ? "" : whole.text.slice(start - column, start),
  };
  return own === text ? place : { ...place, text: own, offsets };
}

interface MappedSource {
  readonly file: string;
  readonly whole: Lines;
}

function sourceIn(map: TraceMap, index: number): MappedSource | undefined {
  try {
    const file = fileURLToPath(map.resolvedSources[index]!);
    return { file, whole: new Lines(map.sourcesContent?.[index] ?? readFileSync(file, "utf8")) };
  } catch {
    return undefined;
  }
}

export class Origins {
  readonly #file: string;
  readonly #code: Lines;
  readonly #onDisk: Lines;
  readonly #map: TraceMap | undefined;
  readonly #sources = new Map<number, MappedSource | undefined>();

  constructor({ file, text }: Module, onDisk: string) {
    [this.#file, this.#code] = [file, new Lines(text)];
    this.#onDisk = onDisk === text ? this.#code : new Lines(onDisk);
    this.#map = inputMapOf(file, text);
  }

  /** Undefined if an earlier transform has changed the definition, and left no map. */
  of(definition: Definition, text: Text): Origin | undefined {
    const mapped = this.#map && this.#throughMap(this.#map, definition, text);
    if (mapped) return mapped;
    const own = this.#code.text.slice(...definition.range);
    const start = this.#onDisk === this.#code ? definition.range[0] : this.#onDisk.text.indexOf(own);
    return start < 0 ? undefined : originAt(this.#file, this.#onDisk, start, own, text);
  }

  /** Compiled code has no types to remove, so its text differs from the definition only by a keyword in front. */
  #throughMap(map: TraceMap, { range: [start, end] }: Definition, { text }: Text): Origin | undefined {
    const firstLine = this.#code.lineAt(start);
    const lines = decodedMappings(map).slice(firstLine, this.#code.lineAt(end) + 1);
    const inside = lines.flatMap((segments, line) =>
      segments.flatMap(([column, source, sourceLine, sourceColumn]) => {
        const offset = this.#code.offsetAt(firstLine + line, column);
        if (source === undefined || offset < start || offset >= end) return [];
        return [{ at: offset + text.length - end, source, line: sourceLine!, column: sourceColumn! }];
      }),
    );
    const index = inside[0]?.source;
    if (index === undefined) return undefined;
    if (!this.#sources.has(index)) this.#sources.set(index, sourceIn(map, index));
    const { file, whole } = this.#sources.get(index) ?? {};
    if (!file || !whole) return undefined;
    const pairs = inside
      .filter(({ source }) => source === index)
      .map(({ at, line, column }): [number, number] => [at, whole.offsetAt(line, column)])
      .filter(([, offset]) => offset <= whole.text.length);
    if (pairs.length === 0) return undefined;
    const first = pairs.reduce((least, [, offset]) => Math.min(least, offset), whole.text.length);
    const last = pairs.reduce((most, [, offset]) => Math.max(most, offset), 0);
    const own = whole.text.slice(first, last) + /^.*/.exec(whole.text.slice(last, last + MAX_LEAD))![0];
    const offsets = withoutRedundant(pairs.map(([at, offset]) => [at, offset - first]));
    return originAt(file, whole, first, own, { text, offsets });
  }
}
