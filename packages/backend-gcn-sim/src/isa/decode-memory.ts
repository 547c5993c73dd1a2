import type { Family } from "./families.ts";
import { AGPR, type Instruction, NULL, type Operand, VGPR } from "./instruction.ts";
import { bits, operand, signedBits, unknown, unknownOpcode, type Words } from "./words.ts";

/** In the field for a scalar address: there is none. */
const OFF = 0x7f;
const SEGMENTS = ["flat", "scratch", "global"] as const;

const PLAIN = {
  kind: "memory",
  bytes: 8,
  otherData: NULL,
  address: undefined,
  base: undefined,
  scalarOffset: undefined,
  returns: false,
  coherent: false,
} as const;

/** The first register of the file that an instruction's data lies in. */
function dataFile(family: Family, accumulate: number): Operand {
  return family.accumulators === "unified" && accumulate ? AGPR : VGPR;
}

/** SMEM. */
export function decodeScalarMemory(family: Family, [word, next]: Words): Instruction {
  const isGfx12 = family.generation === 12;
  const opcode = isGfx12 ? bits(word, 18, 13) : bits(word, 25, 18);
  const name = family.opcodes.smem[opcode];
  if (name === undefined) return unknownOpcode("smem", opcode);
  let offset = signedBits(next, isGfx12 ? 23 : 20);
  let scalarOffset = operand(family, bits(next, 31, 25));
  if (family.generation === 9) {
    // Without its immediate bit, the offset's field names a register.
    const immediate = bits(word, 17) === 1;
    if (bits(word, 14) === 0) scalarOffset = immediate ? NULL : bits(next, 6, 0);
    if (!immediate) offset = 0;
  }
  const target = operand(family, bits(word, 12, 6));
  return {
    ...PLAIN,
    name,
    space: "scalar",
    target,
    data: target,
    base: bits(word, 5, 0) * 2,
    scalarOffset: scalarOffset === NULL ? undefined : scalarOffset,
    offset,
    coherent: isGfx12 ? bits(word, 22, 21) > 0 : bits(word, family.generation === 11 ? 14 : 16) === 1,
  };
}

export function decodeDs(family: Family, [word, next]: Words): Instruction {
  const low = family.generation === 9 ? 17 : 18;
  const opcode = bits(word, low + 7, low);
  const name = family.opcodes.ds[opcode];
  if (name === undefined) return unknownOpcode("ds", opcode);
  if (bits(word, low - 1)) return unknown(`${name} on the global data share`);
  const file = dataFile(family, bits(word, 25));
  return {
    ...PLAIN,
    name,
    space: "ds",
    target: file + bits(next, 31, 24),
    data: file + bits(next, 15, 8),
    otherData: file + bits(next, 23, 16),
    address: VGPR + bits(next, 7, 0),
    offset: bits(word, 15, 0),
    returns: name.includes("_rtn_"),
  };
}

/** FLAT, GLOBAL and SCRATCH. */
export function decodeFlat(family: Family, [word, next]: Words): Instruction {
  const { generation, architectedScratch } = family;
  const space = SEGMENTS[generation === 11 ? bits(word, 17, 16) : bits(word, 15, 14)];
  if (space === undefined) return unknown("a flat instruction for an unassigned segment");
  const opcode = bits(word, 24, 18);
  const name = family.opcodes[space][opcode];
  if (name === undefined) return unknownOpcode(space, opcode);
  if (!architectedScratch && bits(word, 13)) return unknown(`${name} straight to team memory`);

  const field = operand(family, bits(next, 22, 16));
  const base = space === "flat" || field === OFF || (generation > 9 && field === NULL) ? undefined : field;
  let hasAddress = true;
  if (space === "scratch") {
    if (architectedScratch) hasAddress = (generation === 11 ? bits(next, 23) : bits(word, 13)) === 1;
    else hasAddress = field === (generation === 9 ? OFF : NULL);
  }
  const signBit = generation === 10 ? 11 : 12;
  const returns = bits(word, generation === 11 ? 14 : 16) === 1;
  const farBit = generation === 9 ? 25 : generation === 10 ? 12 : 13;
  const file = dataFile(family, bits(next, 23));
  return {
    ...PLAIN,
    name,
    space,
    target: file + bits(next, 31, 24),
    data: file + bits(next, 15, 8),
    address: hasAddress ? VGPR + bits(next, 7, 0) : undefined,
    base,
    offset: space === "flat" ? bits(word, signBit - 1, 0) : signedBits(word, signBit),
    returns,
    coherent: returns || bits(word, farBit) === 1,
  };
}

/** MUBUF. */
export function decodeBuffer(family: Family, [word, next]: Words): Instruction {
  const newest = family.generation === 11;
  const opcode = bits(word, family.generation === 9 ? 24 : 25, 18);
  const name = family.opcodes.mubuf[opcode];
  if (name === undefined) return unknownOpcode("mubuf", opcode);
  if (newest ? bits(next, 23) : bits(word, 13)) return unknown(`${name} with an index`);
  if (!newest && bits(word, 16)) return unknown(`${name} straight to team memory`);
  if (newest ? bits(next, 21) : family.accumulators !== "unified" && bits(next, 23)) return unknown(`${name} with tfe`);
  const data = dataFile(family, bits(next, 23)) + bits(next, 15, 8);
  const returns = bits(word, 14) === 1;
  return {
    ...PLAIN,
    name,
    space: "buffer",
    target: data,
    data,
    address: (newest ? bits(next, 22) : bits(word, 12)) ? VGPR + bits(next, 7, 0) : undefined,
    base: bits(next, 20, 16) * 4,
    scalarOffset: operand(family, bits(next, 31, 24)),
    offset: bits(word, 11, 0),
    returns,
    coherent: returns,
  };
}

/** GFX12 gives an access a scope, and a temporal hint whose low bit, in an atomic, asks for the old value. */
function cachePolicy(name: string, word: number): { returns: boolean; coherent: boolean } {
  const returns = name.includes("_atomic_") && bits(word, 20) === 1;
  return { returns, coherent: returns || bits(word, 19, 18) > 0 };
}

/** VFLAT, VGLOBAL and VSCRATCH, the three-word encodings of GFX12. */
export function decodeLongFlat(family: Family, [word, next, third]: Words): Instruction {
  const space = SEGMENTS[bits(word, 25, 24)];
  if (space === undefined) return unknown("a flat instruction for an unassigned segment");
  const opcode = bits(word, 21, 14);
  const name = family.opcodes[space][opcode];
  if (name === undefined) return unknownOpcode(space, opcode);
  const field = operand(family, bits(word, 6, 0));
  return {
    ...PLAIN,
    ...cachePolicy(name, next),
    name,
    bytes: 12,
    space,
    target: VGPR + bits(next, 7, 0),
    data: VGPR + bits(next, 30, 23),
    address: space !== "scratch" || bits(next, 17) ? VGPR + bits(third, 7, 0) : undefined,
    base: space === "flat" || field === NULL ? undefined : field,
    offset: third >> 8,
  };
}

/** VBUFFER, of GFX12. */
export function decodeLongBuffer(family: Family, [word, next, third]: Words): Instruction {
  const opcode = bits(word, 21, 14);
  const name = family.opcodes.mubuf[opcode];
  if (name === undefined) return unknownOpcode("mubuf", opcode);
  if (bits(next, 31)) return unknown(`${name} with an index`);
  if (bits(word, 22)) return unknown(`${name} with tfe`);
  const data = VGPR + bits(next, 7, 0);
  return {
    ...PLAIN,
    ...cachePolicy(name, next),
    name,
    bytes: 12,
    space: "buffer",
    target: data,
    data,
    address: bits(next, 30) ? VGPR + bits(third, 7, 0) : undefined,
    base: bits(next, 15, 9),
    scalarOffset: operand(family, bits(word, 6, 0)),
    offset: third >> 8,
  };
}
