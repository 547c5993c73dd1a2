import { GFX90A, GFX906, GFX908, GFX942, GFX950 } from "./opcodes/gfx9.ts";
import { GFX1030 } from "./opcodes/gfx10.ts";
import { GFX1100, GFX1151 } from "./opcodes/gfx11.ts";
import { GFX1201 } from "./opcodes/gfx12.ts";
import { type OpcodeLists, type OpcodeTable, opcodeTable } from "./opcodes/table.ts";

interface Traits {
  /** Decides where the fields of an instruction lie. */
  readonly generation: 9 | 10 | 11 | 12;
  /** Its accumulation registers are a file of their own, or part of the vector file, which memory instructions can name. */
  readonly accumulators: "none" | "separate" | "unified";
  readonly teamMemoryBytes: number;
  /** All three work-item ids arrive in the first vector register. */
  readonly packedIds: boolean;
  /** The hardware points a wavefront at its private memory, where otherwise the kernel's first instructions do. */
  readonly architectedScratch: boolean;
  /** Atomics that PCIe lacks still work in the host's memory, among the GPU's own threads. */
  readonly remoteAtomics: boolean;
  /** The features that its target IDs may name. */
  readonly features: readonly ("sramecc" | "xnack")[];
}

/** Processors that run the same machine code. */
export interface Family extends Traits {
  readonly opcodes: OpcodeTable;
}

function family(traits: Traits, ...layers: OpcodeLists[]): Family {
  let opcodes: OpcodeTable | undefined;
  return {
    ...traits,
    get opcodes() {
      opcodes ??= opcodeTable(layers);
      return opcodes;
    },
  };
}

const plain = {
  accumulators: "none",
  teamMemoryBytes: 64 * 1024,
  packedIds: false,
  architectedScratch: false,
  remoteAtomics: false,
  features: [],
} as const;
const vega: Traits = { ...plain, generation: 9, features: ["sramecc", "xnack"] };
const cdna2: Traits = { ...vega, accumulators: "unified", packedIds: true };
const cdna3: Traits = { ...cdna2, architectedScratch: true, remoteAtomics: true };
const gfx11: Traits = { ...plain, generation: 11, packedIds: true, architectedScratch: true };
const rdna2 = family({ ...plain, generation: 10 }, GFX1030);
const rdna3 = family(gfx11, GFX1100);
const rdna35 = family(gfx11, GFX1100, GFX1151);
const rdna4 = family({ ...gfx11, generation: 12, remoteAtomics: true }, GFX1100, GFX1151, GFX1201);

export const FAMILIES = {
  gfx906: family(vega, GFX906),
  gfx908: family({ ...vega, accumulators: "separate" }, GFX906, GFX908),
  gfx90a: family(cdna2, GFX906, GFX90A),
  gfx942: family(cdna3, GFX906, GFX90A, GFX942),
  gfx950: family({ ...cdna3, teamMemoryBytes: 160 * 1024 }, GFX906, GFX90A, GFX942, GFX950),
  gfx1030: rdna2,
  gfx1031: rdna2,
  gfx1032: rdna2,
  gfx1033: rdna2,
  gfx1034: rdna2,
  gfx1035: rdna2,
  gfx1036: rdna2,
  gfx1100: rdna3,
  gfx1101: rdna3,
  gfx1102: rdna3,
  gfx1103: rdna3,
  gfx1150: rdna35,
  gfx1151: rdna35,
  gfx1152: rdna35,
  gfx1153: rdna35,
  gfx1200: rdna4,
  gfx1201: rdna4,
} as const;

export type Processor = keyof typeof FAMILIES;
