import type { Contents, EntryParam } from "@offload-ts/core/internal";
import { OffloadError } from "@offload-ts/core/plugin";
import type { EntrySummary } from "@offload-ts/core/tools";

const SECTION_TYPE = { symbols: 2, noBits: 8 } as const;
const SYMBOL_BYTES = 24;
const SYMBOL_TYPE = { object: 1, function: 2 } as const;
/** In a symbol's `st_other`. */
const IS_ENTRY = 0x10;
/** The records of a `.nv.info.<entry>` section: those of this format are followed by a payload. */
const FORMAT_WITH_PAYLOAD = 4;
const ATTRIBUTE = { param: 0x17, wideParam: 0x45, registers: 0x2f, stack: 0x12 } as const;
/** Among the packed bits of a parameter's record. */
const STATE_SPACE = 0xf00;

export type Resources = Omit<EntrySummary, "name" | "params">;

export interface Cubin extends Contents {
  readonly resources: ReadonlyMap<string, Resources>;
}

interface Section {
  readonly nameOffset: number;
  readonly type: number;
  readonly link: number;
  readonly bytes: number;
  readonly data: DataView;
}

/**
 * Reads the entries and variables of a cubin. The driver takes an image without its length, so this is also what
 * stops it from reading past the end of one that was cut short.
 */
export function readCubin(image: Uint8Array): Cubin {
  try {
    return readElf(image);
  } catch (cause) {
    throw new OffloadError("IMAGE", `The cubin of ${image.length} bytes is cut short or damaged. Build it again.`, {
      cause,
    });
  }
}

function readElf(image: Uint8Array): Cubin {
  const part = (offset: bigint | number, bytes: bigint | number): DataView => {
    if (Number(offset) + Number(bytes) > image.length) throw new RangeError("A part lies past the end of the file");
    return new DataView(image.buffer, image.byteOffset + Number(offset), Number(bytes));
  };
  const header = part(0, 64);
  part(header.getBigUint64(32, true), header.getUint16(54, true) * header.getUint16(56, true));
  const sections = Array.from({ length: header.getUint16(60, true) }, (_, position): Section => {
    const row = part(Number(header.getBigUint64(40, true)) + position * header.getUint16(58, true), 64);
    const type = row.getUint32(4, true);
    const data =
      type === SECTION_TYPE.noBits ? part(0, 0) : part(row.getBigUint64(24, true), row.getBigUint64(32, true));
    return {
      nameOffset: row.getUint32(0, true),
      type,
      link: row.getUint32(40, true),
      bytes: Number(row.getBigUint64(32, true)),
      data,
    };
  });
  const sectionNames = sections[header.getUint16(62, true)]!;
  const byName = new Map(sections.map((section) => [stringAt(sectionNames, section.nameOffset), section]));

  const symbols = sections.find(({ type }) => type === SECTION_TYPE.symbols)!;
  const entries = new Map<string, EntryParam[]>();
  const variables: string[] = [];
  const resources = new Map<string, Resources>();
  const figures = readFigures(byName.get(".nv.info")?.data ?? part(0, 0));
  for (let at = 0; at < symbols.data.byteLength; at += SYMBOL_BYTES) {
    const name = stringAt(sections[symbols.link]!, symbols.data.getUint32(at, true));
    const type = symbols.data.getUint8(at + 4) & 0xf;
    if (type === SYMBOL_TYPE.object && !name.startsWith(".")) variables.push(name);
    if (type === SYMBOL_TYPE.function && symbols.data.getUint8(at + 5) & IS_ENTRY) {
      entries.set(name, readParams(byName.get(`.nv.info.${name}`)!.data));
      resources.set(name, {
        teamMemoryBytes: byName.get(`.nv.shared.${name}`)?.bytes ?? 0,
        privateBytes: figures.get(`${ATTRIBUTE.stack} ${at / SYMBOL_BYTES}`),
        registers: figures.get(`${ATTRIBUTE.registers} ${at / SYMBOL_BYTES}`),
      });
    }
  }
  return { entries, variables, resources };
}

function stringAt({ data }: Section, offset: number): string {
  const rest = new Uint8Array(data.buffer, data.byteOffset, data.byteLength).subarray(offset);
  return new TextDecoder().decode(rest.slice(0, rest.indexOf(0)));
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
