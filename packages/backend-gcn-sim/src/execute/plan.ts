import type { Operand } from "../isa/instruction.ts";
import type { Operation, ValueType } from "../semantics/operation.ts";

/** Some bits of a register. */
export interface Part {
  readonly shift: number;
  readonly bits: number;
}

export const LOW_HALF: Part = { shift: 0, bits: 16 };
export const HIGH_HALF: Part = { shift: 16, bits: 16 };

export interface Input {
  readonly operand: Operand;
  readonly type: ValueType;
  readonly part?: Part | undefined;
  /** The part's sign is extended. */
  readonly signed?: boolean;
  readonly absolute?: boolean;
  readonly negate?: boolean;
  /** Of the 64-bit operand, it is the high word. */
  readonly upperWord?: boolean;
}

export interface Output {
  readonly operand: Operand;
  readonly type: ValueType;
  readonly part?: Part | undefined;
  /** What becomes of the bits outside the part. */
  readonly rest?: "zero" | "sign" | "keep";
  readonly clamp?: boolean;
  readonly scale?: number;
}

/** One operation with its operands: all that is left of an instruction once its encoding is forgotten. */
export interface Plan {
  readonly operation: Operation;
  /** It runs once, not for each active lane. */
  readonly scalar: boolean;
  readonly inputs: readonly Input[];
  readonly literal: number;
  readonly output: Output;
  /** Where the flag goes, or a result that is a bit. */
  readonly flags: Operand;
}
