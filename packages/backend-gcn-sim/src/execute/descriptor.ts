import type { Family } from "../isa/families.ts";
import { bits } from "../isa/words.ts";
import { DX10_CLAMP, HALF_OVERFLOW_SATURATES, IEEE } from "./mode.ts";

export const DESCRIPTOR_BYTES = 64;

/** What a kernel may ask to find in its first scalar registers, in their order, with the registers that each takes. */
const USER_REGISTERS = [
  ["scratchDescriptor", 4],
  ["packet", 2],
  ["queue", 2],
  ["arguments", 2],
  ["dispatchId", 2],
  ["flatScratch", 2],
  ["privateBytes", 1],
] as const;

export type UserValue = (typeof USER_REGISTERS)[number][0];

/** The 64 bytes that tell the packet processor how to start a kernel. */
export interface Descriptor {
  readonly teamBytes: number;
  readonly privateBytes: number;
  readonly argumentBytes: number;
  /** From the descriptor to the first instruction. */
  readonly entryDistance: number;
  readonly width: 32 | 64;
  readonly registers: number;
  readonly accumulators: number;
  readonly mode: number;
  readonly userValues: readonly UserValue[];
  /** Words of the arguments that follow those values in registers. */
  readonly preloadStart: number;
  readonly preloadWords: number;
  /** Where the values that differ between wavefronts start. */
  readonly userRegisters: number;
  /** The axes whose team numbers come first among those. */
  readonly teamAxes: readonly number[];
  readonly wantsTeamInfo: boolean;
  readonly usesPrivateMemory: boolean;
  readonly usesDynamicStack: boolean;
  /** How many axes of the thread's number it gets. */
  readonly threadAxes: number;
}

/** A string says what is wrong with it. */
export function readDescriptor(family: Family, view: DataView, offset: number): Descriptor | string {
  const word = (at: number): number => view.getUint32(offset + at, true);
  const [resources, setup, properties] = [word(48), word(52), word(56)];
  const wanted = USER_REGISTERS.filter((_, index) => bits(properties, index));
  const preloadWords = bits(properties, 22, 16);
  const userRegisters = bits(setup, 5, 1);
  const width = bits(properties, 10) ? 32 : 64;
  if (width === 32 && family.generation === 9) return "it asks for wavefronts of 32, which GFX9 does not have";
  if (wanted.reduce((sum, [, count]) => sum + count, preloadWords) > userRegisters) {
    return `it asks for more values than its ${userRegisters} user registers hold`;
  }
  const userValues = wanted.map(([name]) => name);
  if (family.architectedScratch && (userValues.includes("scratchDescriptor") || userValues.includes("flatScratch"))) {
    return "it asks for the address of private memory, which this processor sets up by itself";
  }
  const isUnified = family.accumulators === "unified";
  const granule = isUnified || width === 32 ? 8 : 4;
  const allocated = (bits(resources, 5, 0) + 1) * granule;
  // In a unified file, the accumulation registers are the later part of the allocation.
  const registers = Math.min(allocated, isUnified ? (bits(word(44), 5, 0) + 1) * 4 : 256);
  return {
    teamBytes: word(0),
    privateBytes: word(4),
    argumentBytes: word(8),
    entryDistance: Number(view.getBigInt64(offset + 16, true)),
    width,
    registers,
    accumulators: { none: 0, separate: registers, unified: Math.min(allocated - registers, 256) }[family.accumulators],
    mode:
      bits(resources, 19, 12) |
      // GFX12 has no bits for these two, and acts as if they were set.
      (family.generation === 12
        ? DX10_CLAMP | IEEE
        : (bits(resources, 21) * DX10_CLAMP) | (bits(resources, 23) * IEEE)) |
      (bits(resources, 26) * HALF_OVERFLOW_SATURATES),
    userValues,
    preloadStart: bits(properties, 31, 23),
    preloadWords,
    userRegisters,
    teamAxes: [0, 1, 2].filter((axis) => bits(setup, 7 + axis)),
    wantsTeamInfo: bits(setup, 10) === 1,
    usesPrivateMemory: bits(setup, 0) === 1,
    usesDynamicStack: bits(properties, 11) === 1,
    threadAxes: Math.min(bits(setup, 12, 11) + 1, 3),
  };
}
