import type { Contents, EntryParam } from "@offload-ts/core/internal";
import type { Resources } from "./cubin.ts";

const STRINGS_AND_COMMENTS = /"[^"\n]*"|\/\/[^\n]*|\/\*[\s\S]*?(?:\*\/|$)/g;
const ENTRY = /\.entry\s+([\w$%]+)\s*(?:\(([^()]*)\))?/g;
/** A state space that follows a space starts a declaration; in an instruction it follows a letter. */
const VARIABLE = /(?<![\w.])\.(?:global|const)\s+(?:\.attribute\s*\([^()]*\)\s*|\.align\s+\d+\s+|\.\w+\s+)+([\w$%]+)/g;
const KINDS: Readonly<Record<string, EntryParam["kind"]>> = { u: "integer", s: "integer", f: "real", b: "bits" };

/** Reads the declarations of PTX text. Whether it is valid is for the driver to say. */
export function readPtx(text: string): Contents {
  const code = text.replace(STRINGS_AND_COMMENTS, " ");
  const entries = new Map([...code.matchAll(ENTRY)].map(([, name, list]) => [name!, readParams(list ?? "")]));
  const variables = [...code.replace(ENTRY, " ").matchAll(VARIABLE)].map(([, name]) => name!);
  return { entries, variables };
}

function readParams(list: string): EntryParam[] {
  let end = 0;
  return list
    .split(",")
    .filter((declaration) => declaration.trim() !== "")
    .map((declaration) => {
      const [, letter = "b", bits = "64"] = /\.([usfb])(\d+)\b/.exec(declaration) ?? [];
      const elementBytes = Number(bits) / 8;
      const bytes = elementBytes * Number(/\[\s*(\d+)\s*\]/.exec(declaration)?.[1] ?? 1);
      // After `.ptr`, an alignment is that of the memory pointed to.
      const alignment = Number(/\.align\s+(\d+)/.exec(declaration.split(".ptr")[0]!)?.[1] ?? elementBytes);
      const offset = Math.ceil(end / alignment) * alignment;
      end = offset + bytes;
      return { offset, bytes, kind: KINDS[letter]! };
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
