/** A decoded instruction, in a form that is the same for every family. */

/** A register or constant, numbered as in a 9-bit source field of GFX10. Below `VCC` are the scalar registers. */
export type Operand = number;

export const VCC = 106;
export const M0 = 124;
export const NULL = 125;
export const EXEC = 126;
/** From here to `LITERAL` are constants and read-only values. */
export const FIRST_CONSTANT = 128;
export const SCC = 253;
/** The instruction's `literal`. */
export const LITERAL = 255;
export const VGPR = 256;
/** The accumulation registers. */
export const AGPR = 512;

interface Base {
  /** As LLVM spells it for this family, with no suffix for the encoding. */
  readonly name: string;
  readonly bytes: number;
}

export interface ScalarInstruction extends Base {
  readonly kind: "scalar";
  readonly target: Operand;
  readonly sources: readonly Operand[];
  readonly literal: number;
  /** The 16 bits of a SOPK or SOPP instruction, with their sign extended. */
  readonly immediate: number;
}

/** Sub-dword addressing. A part is 0 to 3 for a byte, 4 or 5 for a half, or 6 for the whole. */
export interface Sdwa {
  readonly sourceParts: readonly [number, number];
  /** A bit for each source. */
  readonly signExtend: number;
  readonly targetPart: number;
  /** The rest of the target gets 0: zeros, 1: the sign above and zeros below, 2: its old bits. */
  readonly unused: number;
}

/** Data-parallel primitives: the first source comes from another lane. */
export interface Dpp {
  /** `control` is then eight 3-bit lane numbers. */
  readonly eightLanes: boolean;
  readonly control: number;
  readonly rowMask: number;
  readonly bankMask: number;
  /** A lane with no source reads 0, instead of being left out. */
  readonly zeroFill: boolean;
  readonly fetchInactive: boolean;
}

export interface VectorInstruction extends Base {
  readonly kind: "vector";
  readonly form: "short" | "long" | "packed";
  readonly target: Operand;
  /** Where a comparison or a carry goes, a bit for each lane. */
  readonly maskTarget: Operand;
  /** An instruction uses as many as it needs. The last is always `VCC`, for those that read it without naming it. */
  readonly sources: readonly Operand[];
  readonly literal: number;
  /** This and the next four have a bit for each source. Bit 3 of `selectHigh` is for the target. */
  readonly absolute: number;
  readonly negate: number;
  readonly selectHigh: number;
  /** For the upper result of a packed instruction. */
  readonly upperNegate: number;
  readonly upperSelectHigh: number;
  readonly clamp: boolean;
  /** The result is multiplied by 1, 2, 4 or 0.5. */
  readonly scale: number;
  readonly sdwa: Sdwa | undefined;
  readonly dpp: Dpp | undefined;
}

/** Two instructions that both read their sources before either writes. */
export interface DualInstruction extends Base {
  readonly kind: "dual";
  readonly halves: readonly [VectorInstruction, VectorInstruction];
}

export interface MemoryInstruction extends Base {
  readonly kind: "memory";
  readonly space: "scalar" | "ds" | "flat" | "global" | "scratch" | "buffer";
  readonly target: Operand;
  readonly data: Operand;
  /** The second value of a `ds` instruction. */
  readonly otherData: Operand;
  /** The vector part of the address. */
  readonly address: Operand | undefined;
  /** The scalar part of the address, or a buffer's descriptor. */
  readonly base: Operand | undefined;
  readonly scalarOffset: Operand | undefined;
  readonly offset: number;
  /** `glc` or `sc0`: an atomic returns the old value. */
  readonly returns: boolean;
  /** It goes past a cache, as atomic and volatile accesses do. */
  readonly coherent: boolean;
}

/** Nothing is known to follow it, so its size is nominal. `name` is a phrase for messages. */
export interface UnknownInstruction extends Base {
  readonly kind: "unknown";
}

export type Instruction =
  ScalarInstruction | VectorInstruction | DualInstruction | MemoryInstruction | UnknownInstruction;
