import type { Family } from "./families.ts";
import { M0, NULL, type Operand, type UnknownInstruction } from "./instruction.ts";
import type { Encoding } from "./opcodes/table.ts";

/** The first three words of an instruction, which may have fewer. */
export type Words = readonly [number, number, number];

/** Bits `high` down to `low`, as the ISA documents write a field. */
export function bits(word: number, high: number, low = high): number {
  return (word << (31 - high)) >>> (31 - high + low);
}

export function signedBits(word: number, high: number): number {
  return (word << (31 - high)) >> (31 - high);
}

/** GFX11 swaps the numbers of `M0` and `NULL`. */
export function operand(family: Family, field: number): Operand {
  return family.generation >= 11 && (field === M0 || field === NULL) ? M0 + NULL - field : field;
}

export function unknown(name: string): UnknownInstruction {
  return { kind: "unknown", name, bytes: 4 };
}

export function unknownOpcode(encoding: Encoding, opcode: number): UnknownInstruction {
  return unknown(`the unassigned ${encoding.toUpperCase()} opcode ${opcode}`);
}
