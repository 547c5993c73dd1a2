import type { EntrySummary } from "@offload-ts/backend-kit";
import type { EntryParam, ImageContents } from "@offload-ts/backend-kit/gpu";
import { OffloadError } from "@offload-ts/core/plugin";
import { type Elf, readElf, readSymbols, SECTION_TYPE, SYMBOL_TYPE, viewOf } from "@offload-ts/formats/elf";

/** In a symbol's `st_other`. */
const IS_ENTRY = 0x10;
/** The records of a `.nv.info.<entry>` section: those of this format are followed by a payload. */
const FORMAT_WITH_PAYLOAD = 4;
const ATTRIBUTE = { param: 0x17, wideParam: 0x45, registers: 0x2f, stack: 0x12 } as const;
/** Among the packed bits of a parameter's record. */
const STATE_SPACE = 0xf00;

export type Resources = Omit<EntrySummary, "name" | "params">;

export interface Cubin extends ImageContents {
  readonly resources: ReadonlyMap<string, Resources>;
}

/**
 * Reads the entries and variables of a cubin. The driver takes an image without its length, so this is also what
 * stops it from reading past the end of one that was cut short.
 */
export function readCubin(image: Uint8Array): Cubin {
  try {
    return contentsOf(readElf(image, (problem) => new RangeError(problem)));
  } catch (cause) {
    throw new OffloadError("IMAGE", `The cubin of ${image.length} bytes is cut short or damaged. Build it again.`, {
      cause,
    });
  }
}

function contentsOf(elf: Elf): Cubin {
  const sections = new Map(elf.sections.map((section) => [section.name, section]));
  const figures = readFigures(viewOf(sections.get(".nv.info")?.data ?? new Uint8Array(0)));
  const entries = new Map<string, EntryParam[]>();
  const variables: string[] = [];
  const resources = new Map<string, Resources>();
  const symbols = readSymbols(elf, SECTION_TYPE.SYMTAB);
  if (symbols.length === 0) throw elf.malformed("it has no symbols");
  for (const [index, { name, type, other }] of symbols.entries()) {
    if (type === SYMBOL_TYPE.OBJECT && !name.startsWith(".")) variables.push(name);
    if (type !== SYMBOL_TYPE.FUNC || !(other & IS_ENTRY)) continue;
    entries.set(name, readParams(viewOf(sections.get(`.nv.info.${name}`)!.data)));
    resources.set(name, {
      teamMemoryBytes: sections.get(`.nv.shared.${name}`)?.bytes ?? 0,
      privateBytes: figures.get(`${ATTRIBUTE.stack} ${index}`),
      registers: figures.get(`${ATTRIBUTE.registers} ${index}`),
    });
  }
  return { entries, variables, resources };
}

function* recordsOf(info: DataView): Generator<[attribute: number, payload: number]> {
  for (let at = 0; at < info.byteLength; ) {
    yield [info.getUint8(at + 1), at + 4];
    at += 4 + (info.getUint8(at) === FORMAT_WITH_PAYLOAD ? info.getUint16(at + 2, true) : 0);
  }
}

/** By attribute and the number of an entry's symbol. */
function readFigures(info: DataView): Map<string, number> {
  const figures = new Map<string, number>();
  for (const [attribute, payload] of recordsOf(info)) {
    if (attribute !== ATTRIBUTE.registers && attribute !== ATTRIBUTE.stack) continue;
    figures.set(`${attribute} ${info.getUint32(payload, true)}`, info.getUint32(payload + 4, true));
  }
  return figures;
}

function readParams(info: DataView): EntryParam[] {
  const params: EntryParam[] = [];
  for (const [attribute, payload] of recordsOf(info)) {
    if (attribute === ATTRIBUTE.param || attribute === ATTRIBUTE.wideParam) {
      const packed = info.getUint32(payload + 8, true);
      const bytes = attribute === ATTRIBUTE.param ? packed >>> 18 : packed & 0xffff;
      const offset = info.getUint16(payload + 6, true);
      // Only a parameter that PTX marks with `.ptr` has a state space, and only a struct is aligned below its size.
      const isPointer = attribute === ATTRIBUTE.param && (packed & STATE_SPACE) !== 0;
      const kind = isPointer ? "pointer" : offset % bytes !== 0 ? "struct" : "bits";
      params[info.getUint16(payload + 4, true)] = { offset, bytes, kind };
    }
  }
  return params;
}
