import type { EntryParam, ImageContents, Scalar } from "@offload-ts/backend-kit/gpu";
import type { Resources } from "./cubin.ts";

const STRINGS_AND_COMMENTS = /"[^"\n]*"|\/\/[^\n]*|\/\*[\s\S]*?(?:\*\/|$)/g;
const ENTRY = /\.entry\s+([\w$%]+)\s*(?:\(([^()]*)\))?/g;
/** A state space that follows a space starts a declaration; in an instruction it follows a letter. */
const VARIABLE = /(?<![\w.])\.(?:global|const)\s+(?:\.attribute\s*\([^()]*\)\s*|\.align\s+\d+\s+|\.\w+\s+)+([\w$%]+)/g;
const KINDS: Readonly<Record<string, Scalar["kind"]>> = { u: "integer", s: "integer", f: "real", b: "bits" };
const PARAM_LOAD = /\bld\.param[\w:]*(?:\.v(\d))?\.([usfb])(\d+)\s+([^;[]+),\s*\[\s*([\w$%]+)\s*(?:\+\s*(\w+)\s*)?\]/g;
/** An instruction's first operand, where that is a register. */
const DESTINATION = /\w\s+([\w$%]+)\s*,/g;
const ADDRESS = /\bcvta\.to\.global\.u64\s+[\w$%]+\s*,\s*([\w$%]+)|\[\s*([\w$%]+)/g;

/** Reads the declarations of PTX text. Whether it is valid is for the driver to say. */
export function readPtx(text: string): ImageContents {
  const code = text.replace(STRINGS_AND_COMMENTS, " ");
  const entries = new Map<string, EntryParam[]>();
  for (const piece of code.split(/(?=\.(?:entry|func)\s)/)) {
    for (const [, name, list = ""] of piece.matchAll(ENTRY)) entries.set(name!, readParams(list, readLoads(piece)));
  }
  const variables = [...code.replace(ENTRY, " ").matchAll(VARIABLE)].map(([, name]) => name!);
  return { entries, variables };
}

interface Load {
  readonly offset: number;
  readonly fields: readonly Scalar[];
  readonly isAddress: boolean;
}

/** By parameter. PTX declares a struct as bytes, and mostly a pointer as an integer: only their uses tell more. */
function readLoads(body: string): Map<string, Load[]> {
  const addresses = new Set([...body.matchAll(ADDRESS)].map(([, converted, direct]) => converted ?? direct));
  const definitions = new Map<string, number>();
  for (const [, register] of body.matchAll(DESTINATION)) {
    definitions.set(register!, (definitions.get(register!) ?? 0) + 1);
  }
  const loads = new Map<string, Load[]>();
  for (const [, lanes = 1, letter, bits, operand, param, offset = 0] of body.matchAll(PARAM_LOAD)) {
    const register = operand!.trim();
    if (!loads.has(param!)) loads.set(param!, []);
    loads.get(param!)!.push({
      offset: Number(offset),
      fields: Array(Number(lanes)).fill({ kind: KINDS[letter!], bytes: Number(bits) / 8 }),
      isAddress: bits === "64" && addresses.has(register) && definitions.get(register) === 1,
    });
  }
  return loads;
}

function readParams(list: string, loads: ReadonlyMap<string, readonly Load[]>): EntryParam[] {
  let end = 0;
  return list
    .split(",")
    .filter((declaration) => declaration.trim() !== "")
    .map((declaration) => {
      const [, letter = "b", bits = "64"] = /\.([usfb])(\d+)\b/.exec(declaration) ?? [];
      const [, name = "", count] = /([\w$%]+)\s*(?:\[\s*(\d+)\s*\]\s*)?$/.exec(declaration) ?? [];
      const elementBytes = Number(bits) / 8;
      const bytes = elementBytes * Number(count ?? 1);
      // After `.ptr`, an alignment is that of the memory pointed to.
      const alignment = Number(/\.align\s+(\d+)/.exec(declaration.split(".ptr")[0]!)?.[1] ?? elementBytes);
      const offset = Math.ceil(end / alignment) * alignment;
      end = offset + bytes;
      const own = [...new Map(loads.get(name)?.map((load) => [load.offset, load])).values()];
      const place = { offset, bytes };
      if (/\.(?:tex|surf|sampler)ref\b|\.ptr\s*\.(?:shared|local|const)\b/.test(declaration)) {
        return { ...place, kind: "handle" };
      }
      // A struct that only wraps a pointer is passed as that pointer is.
      if (bytes === 8 && (declaration.includes(".ptr") || own.some(({ isAddress }) => isAddress))) {
        return { ...place, kind: "pointer" };
      }
      if (count !== undefined) return { ...place, kind: "struct", fields: own.flatMap(({ fields }) => fields) };
      const loaded = letter === "b" && own[0]?.fields[0]?.kind === "real" ? "real" : KINDS[letter]!;
      return { ...place, kind: loaded === "integer" && bytes === 8 ? "word" : loaded };
    });
}

/** The team size that each entry allows, and the arrays that it declares. Registers are the driver's choice. */
export function readPtxResources(text: string): Map<string, Resources> {
  const pieces = text.replace(STRINGS_AND_COMMENTS, " ").split(/\.(?=(?:entry|func)\s)/);
  const resources = new Map<string, Resources>();
  for (const piece of pieces) {
    const name = /^entry\s+([\w$%]+)/.exec(piece)?.[1];
    if (name === undefined) continue;
    const threads = /\.(?:max|req)ntid\s+(\d+(?:\s*,\s*\d+)*)/.exec(piece)?.[1];
    resources.set(name, {
      maxThreads: threads?.split(",").reduce((product, extent) => product * Number(extent), 1),
      teamMemoryBytes: declaredBytes(piece, "shared"),
      privateBytes: declaredBytes(piece, "local"),
    });
  }
  return resources;
}

/** Undefined for none, since the entry may use what the module declares. */
function declaredBytes(code: string, space: string): number | undefined {
  const declaration = String.raw`(?<![\w.])\.${space}\s+(?:\.align\s+\d+\s+)?\.[usfb](\d+)\s+[\w$%]+\s*(?:\[(\d+)\]\s*)?;`;
  const sizes = [...code.matchAll(new RegExp(declaration, "g"))].map(
    ([, bits, count = 1]) => (Number(bits) / 8) * Number(count),
  );
  return sizes.length === 0 ? undefined : sizes.reduce((sum, bytes) => sum + bytes);
}
