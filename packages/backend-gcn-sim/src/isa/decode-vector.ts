import type { Family } from "./families.ts";
import {
  AGPR,
  type Dpp,
  type Instruction,
  LITERAL,
  NULL,
  type Operand,
  VCC,
  type VectorInstruction,
  VGPR,
} from "./instruction.ts";
import { bits, operand, unknown, unknownOpcode, type Words } from "./words.ts";

/** Values of the first source that say that another word follows. */
const DPP8 = 233;
const DPP8_FETCH_INACTIVE = 234;
const SDWA = 249;
const DPP16 = 250;

const SCALES = [1, 2, 4, 0.5];
const WRITES_SCALAR = /^v_(read(first)?lane|s)_/;
/** In the long form these have a second target in place of `abs` and `op_sel`. */
const WRITES_MASK = /_co_|^v_div_scale_|^v_mad_[iu]64_/;

const PLAIN = {
  kind: "vector",
  maskTarget: VCC,
  absolute: 0,
  negate: 0,
  selectHigh: 0,
  upperNegate: 0,
  upperSelectHigh: 0,
  clamp: false,
  scale: 1,
  sdwa: undefined,
  dpp: undefined,
} as const;

function hasDpp(family: Family, source: Operand): boolean {
  return source === DPP16 || (family.generation > 9 && (source === DPP8 || source === DPP8_FETCH_INACTIVE));
}

function withDpp(instruction: VectorInstruction, word: number): VectorInstruction {
  const [marker, ...others] = instruction.sources;
  const eightLanes = marker !== DPP16;
  const dpp: Dpp = {
    eightLanes,
    control: eightLanes ? bits(word, 31, 8) : bits(word, 16, 8),
    rowMask: eightLanes ? 15 : bits(word, 31, 28),
    bankMask: eightLanes ? 15 : bits(word, 27, 24),
    zeroFill: eightLanes || bits(word, 19) === 1,
    fetchInactive: eightLanes ? marker === DPP8_FETCH_INACTIVE : bits(word, 18) === 1,
  };
  const extended = { ...instruction, bytes: instruction.bytes + 4, sources: [VGPR + bits(word, 7, 0), ...others], dpp };
  if (eightLanes || instruction.form !== "short") return extended;
  return {
    ...extended,
    negate: bits(word, 20) | (bits(word, 22) << 1),
    absolute: bits(word, 21) | (bits(word, 23) << 1),
  };
}

function withSdwa(family: Family, instruction: VectorInstruction, word: number, compares: boolean): VectorInstruction {
  const source = (register: number, scalar: number): Operand => (scalar ? operand(family, register) : VGPR + register);
  const ofSources = (bit: number): number => bits(word, bit) | (bits(word, bit + 8) << 1);
  return {
    ...instruction,
    bytes: 8,
    maskTarget: compares && bits(word, 15) ? bits(word, 14, 8) : VCC,
    sources: [source(bits(word, 7, 0), bits(word, 23)), source(instruction.sources[1]! - VGPR, bits(word, 31)), VCC],
    negate: ofSources(20),
    absolute: ofSources(21),
    clamp: !compares && bits(word, 13) === 1,
    scale: compares ? 1 : SCALES[bits(word, 15, 14)]!,
    sdwa: {
      sourceParts: [bits(word, 18, 16), bits(word, 26, 24)],
      signExtend: ofSources(19),
      targetPart: compares ? 6 : bits(word, 10, 8),
      unused: compares ? 0 : bits(word, 12, 11),
    },
  };
}

/** The multiply-adds whose names end in "ak" and "mk" add a literal, or multiply by one. */
function shortSources(name: string, first: Operand, second: Operand): Operand[] {
  if (/(fma|mad)ak_/.test(name)) return [first, second, LITERAL, VCC];
  if (/(fma|mad)mk_/.test(name)) return [first, LITERAL, second, VCC];
  return [first, second, VCC];
}

/** Moves to and from the accumulation registers number them as vector registers. */
function withAccumulators(instruction: VectorInstruction): VectorInstruction {
  const move = /^v_accvgpr_(read|write|mov)_/.exec(instruction.name)?.[1];
  if (move === undefined) return instruction;
  const shift = AGPR - VGPR;
  return {
    ...instruction,
    ...PLAIN,
    form: "long",
    target: instruction.target + (move === "read" ? 0 : shift),
    sources: [instruction.sources[0]! + (move === "write" ? 0 : shift), VCC],
  };
}

/** VOP1, VOP2 and VOPC. */
export function decodeShort(family: Family, [word, next]: Words): Instruction {
  const major = bits(word, 30, 25);
  const encoding = major === 63 ? "vop1" : major === 62 ? "vopc" : "vop2";
  const opcode = { vop1: bits(word, 16, 9), vopc: bits(word, 24, 17), vop2: major }[encoding];
  const name = family.opcodes[encoding][opcode];
  if (name === undefined) return unknownOpcode(encoding, opcode);
  const first = operand(family, bits(word, 8, 0));
  const sources = shortSources(name, first, VGPR + bits(word, 16, 9));
  const register = bits(word, 24, 17);
  const target = WRITES_SCALAR.test(name) ? operand(family, register) : VGPR + register;
  const instruction: VectorInstruction = {
    ...PLAIN,
    name,
    form: "short",
    bytes: sources.includes(LITERAL) ? 8 : 4,
    target: encoding === "vopc" ? NULL : target,
    sources,
    literal: next,
  };
  if (first === SDWA && family.generation < 11) return withSdwa(family, instruction, next, encoding === "vopc");
  return hasDpp(family, first) ? withDpp(instruction, next) : withAccumulators(instruction);
}

function longSources(family: Family, word: number): Operand[] {
  return [...[0, 9, 18].map((low) => operand(family, bits(word, low + 8, low))), VCC];
}

/** A literal or a DPP word may follow a 64-bit encoding, each from some generation on. */
function withThirdWord(family: Family, instruction: VectorInstruction, word: number): Instruction {
  if (family.generation >= 11 && hasDpp(family, instruction.sources[0]!)) return withDpp(instruction, word);
  if (!instruction.sources.includes(LITERAL)) return instruction;
  if (family.generation === 9) return unknown(`${instruction.name} with a literal, which GFX9 does not allow`);
  return { ...instruction, bytes: 12, literal: word };
}

/** The fields of the modifiers hold a truth table, which becomes a fourth source. */
function withTruthTable(instruction: VectorInstruction, word: number, next: number): VectorInstruction {
  const literal = (bits(next, 28, 27) << 6) | (bits(word, 10, 8) << 3) | bits(next, 31, 29);
  const sources = [...instruction.sources.slice(0, 3), LITERAL, VCC];
  return { ...instruction, absolute: 0, negate: 0, scale: 1, sources, literal };
}

/** VOP3. */
export function decodeLong(family: Family, [word, next, third]: Words): Instruction {
  const { vop1, vop2, vop3, vopc } = family.opcodes;
  const opcode = bits(word, 25, 16);
  const name =
    vop3[opcode] ?? vopc[opcode] ?? vop2[opcode - 256] ?? vop1[opcode - (family.generation === 9 ? 320 : 384)];
  if (name === undefined) return unknownOpcode("vop3", opcode);
  const compares = opcode < 256;
  const writesMask = WRITES_MASK.test(name);
  const register = bits(word, 7, 0);
  const target = WRITES_SCALAR.test(name) ? operand(family, register) : VGPR + register;
  const instruction: VectorInstruction = {
    ...PLAIN,
    name,
    form: "long",
    bytes: 8,
    target: compares ? NULL : target,
    maskTarget: compares || writesMask ? operand(family, compares ? register : bits(word, 14, 8)) : NULL,
    sources: longSources(family, next),
    literal: 0,
    absolute: writesMask ? 0 : bits(word, 10, 8),
    negate: bits(next, 31, 29),
    selectHigh: writesMask ? 0 : bits(word, 14, 11),
    clamp: bits(word, 15) === 1,
    scale: SCALES[bits(next, 28, 27)]!,
  };
  return name.startsWith("v_bitop3_")
    ? withTruthTable(instruction, word, next)
    : withThirdWord(family, instruction, third);
}

/** VOP3P. */
export function decodePacked(family: Family, [word, next, third]: Words): Instruction {
  const opcode = bits(word, 22, 16);
  const name = family.opcodes.vop3p[opcode];
  if (name === undefined) return unknownOpcode("vop3p", opcode);
  const instruction: VectorInstruction = {
    ...PLAIN,
    name,
    form: "packed",
    bytes: 8,
    target: VGPR + bits(word, 7, 0),
    sources: longSources(family, next),
    literal: 0,
    negate: bits(next, 31, 29),
    selectHigh: bits(word, 13, 11),
    upperNegate: bits(word, 10, 8),
    upperSelectHigh: bits(next, 28, 27) | (bits(word, 14) << 2),
    clamp: bits(word, 15) === 1,
  };
  return withThirdWord(family, withAccumulators(instruction), third);
}

/** VOPD. */
export function decodeDual(family: Family, [word, next, literal]: Words): Instruction {
  function half(opcode: number, register: number, fields: number): VectorInstruction | undefined {
    const name = family.opcodes.vopd[opcode];
    if (name === undefined) return undefined;
    const sources = shortSources(name, operand(family, bits(fields, 8, 0)), VGPR + bits(fields, 16, 9));
    return { ...PLAIN, name, form: "short", bytes: 0, target: VGPR + register, sources, literal };
  }
  const x = half(bits(word, 25, 22), bits(next, 31, 24), word);
  // One target is even and the other odd, so the second's last bit is left out.
  const y = half(bits(word, 21, 17), (bits(next, 23, 17) << 1) | (bits(next, 24) ^ 1), next);
  if (x === undefined) return unknownOpcode("vopd", bits(word, 25, 22));
  if (y === undefined) return unknownOpcode("vopd", bits(word, 21, 17));
  const bytes = x.sources.includes(LITERAL) || y.sources.includes(LITERAL) ? 12 : 8;
  return { kind: "dual", name: `${x.name} :: ${y.name}`, bytes, halves: [x, y] };
}
