import {
  decodeBuffer,
  decodeDs,
  decodeFlat,
  decodeLongBuffer,
  decodeLongFlat,
  decodeScalarMemory,
} from "./decode-memory.ts";
import { decodeScalar } from "./decode-scalar.ts";
import { decodeDual, decodeLong, decodePacked, decodeShort } from "./decode-vector.ts";
import type { Family } from "./families.ts";
import type { Instruction } from "./instruction.ts";
import { unknown, type Words } from "./words.ts";

type Decoder = (family: Family, words: Words) => Instruction;

/** The leading bits of each encoding. The first that matches counts. */
type Encodings = readonly (readonly [prefix: string, decoder: Decoder])[];

const refused =
  (what: string): Decoder =>
  () =>
    unknown(what);
const interpolation = refused("an interpolation instruction (graphics)");
const image = refused("an image instruction");
const exportation = refused("exp (graphics)");

const COMMON: Encodings = [
  ["0", decodeShort],
  ["10", decodeScalar],
  ["110110", decodeDs],
];

const BEFORE_GFX12: Encodings = [
  ["110111", decodeFlat],
  ["111000", decodeBuffer],
  ["111010", refused("a tbuffer instruction (graphics)")],
  ["111100", image],
];

const RDNA: Encodings = [
  ...COMMON,
  ["11001100", decodePacked],
  ["110101", decodeLong],
  ["111101", decodeScalarMemory],
  ["111110", exportation],
];

const ENCODINGS: Record<Family["generation"], Encodings> = {
  9: [
    ...COMMON,
    ...BEFORE_GFX12,
    ["110000", decodeScalarMemory],
    ["110001", exportation],
    ["110100111", decodePacked],
    ["110100", decodeLong],
    ["110101", interpolation],
  ],
  10: [...RDNA, ...BEFORE_GFX12, ["110010", interpolation]],
  11: [...RDNA, ...BEFORE_GFX12, ["110010", decodeDual], ["110011", interpolation]],
  12: [
    ...RDNA,
    ["110001", decodeLongBuffer],
    ["110010", decodeDual],
    ["110011", interpolation],
    ["110100", image],
    ["111001", image],
    ["111011", decodeLongFlat],
  ],
};

/** Decodes the instruction at `offset`. Words past the end of `code` read as zeros. */
export function decode(family: Family, code: DataView, offset: number): Instruction {
  const word = (at: number): number => (at + 4 <= code.byteLength ? code.getInt32(at, true) : 0);
  const words: Words = [word(offset), word(offset + 4), word(offset + 8)];
  const first = words[0] >>> 0;
  const leading = first.toString(2).padStart(32, "0");
  const encoding = ENCODINGS[family.generation].find(([prefix]) => leading.startsWith(prefix));
  return encoding?.[1](family, words) ?? unknown(`the word 0x${first.toString(16)}, which is in no encoding`);
}
