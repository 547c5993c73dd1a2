import type { Family } from "./families.ts";
import { type Instruction, LITERAL, NULL, type Operand } from "./instruction.ts";
import type { Encoding } from "./opcodes/table.ts";
import { bits, operand, signedBits, unknownOpcode, type Words } from "./words.ts";

/** These two multiply-adds add a literal, or multiply by one. */
function withLiteral(name: string, sources: Operand[]): Operand[] {
  if (name === "s_fmaak_f32") return [...sources, LITERAL];
  return name === "s_fmamk_f32" ? sources.toSpliced(1, 0, LITERAL) : sources;
}

/** SOP1, SOP2, SOPC, SOPK and SOPP. */
export function decodeScalar(family: Family, [word, next]: Words): Instruction {
  const target = operand(family, bits(word, 22, 16));
  const first = operand(family, bits(word, 7, 0));
  const second = operand(family, bits(word, 15, 8));
  const immediate = signedBits(word, 15);

  function make(encoding: Encoding, opcode: number, target: Operand, named: Operand[]): Instruction {
    const name = family.opcodes[encoding][opcode];
    if (name === undefined) return unknownOpcode(encoding, opcode);
    const sources = withLiteral(name, named);
    const bytes = sources.includes(LITERAL) ? 8 : 4;
    const instruction = { kind: "scalar", name, bytes, target, sources, literal: next, immediate } as const;
    if (encoding !== "sopk") return instruction;
    if (name === "s_setreg_imm32_b32") return { ...instruction, bytes: 8, sources: [LITERAL] };
    // The others have their immediate for a literal, after the register if they read it.
    const literal = name.endsWith("_u32") ? immediate & 0xffff : immediate;
    return { ...instruction, literal, sources: name.includes("movk") ? [LITERAL] : [target, LITERAL] };
  }

  switch (bits(word, 29, 23)) {
    case 0b1111101:
      return make("sop1", bits(word, 15, 8), target, [first]);
    case 0b1111110:
      return make("sopc", bits(word, 22, 16), NULL, [first, second]);
    case 0b1111111:
      return make("sopp", bits(word, 22, 16), NULL, []);
    default:
      if (bits(word, 29, 28) === 0b11) return make("sopk", bits(word, 27, 23), target, []);
      return make("sop2", bits(word, 29, 23), target, [first, second]);
  }
}
