import type { NumberType } from "@offload-ts/core/internal";
import type { RealType } from "../harness/ulps.ts";
import type { Choices } from "./choices.ts";
import type { Tree, ValueKind } from "./tree.ts";

/** A variable, or a field of an object or tuple. */
export interface Variable {
  readonly name: string;
  readonly kind: ValueKind;
  readonly bits: number;
  readonly mutable: boolean;
}

export interface ArrayName {
  readonly name: string;
  readonly kind: "whole" | "real";
  /** Of its elements. */
  readonly bits: number;
  /** Its length is at least this. */
  readonly length: number;
  /** An input has an element for each work item and 8 more. A table is only read. */
  readonly role: "input" | "table" | "private";
  /** An array literal keeps what is stored in it as it is. */
  readonly isLiteral?: boolean;
}

/** An array in which each work item owns four elements, and touches no others. */
export interface Output {
  readonly name: string;
  readonly type: NumberType;
  /** The index of the element that `$0`, from 0 to 3, chooses. */
  readonly slot: string;
}

export interface Focus {
  readonly output: Output;
  readonly which: number;
}

/** An array that all work items change by one commutative operation, and none reads. */
export interface Accumulator {
  readonly name: string;
  readonly type: Exclude<NumberType, "u8c">;
  readonly operation: "atomicAdd" | "atomicMin" | "atomicMax" | "atomicAnd" | "atomicOr" | "atomicXor";
}

/** Its parameters are a whole number `w`, a real `r` if the program has reals, and a `list` of whole numbers. */
export interface Callable {
  readonly name: string;
  readonly returns: "whole" | "real" | "quotient" | "object";
}

/** What all parts of one program share. */
export interface Plan {
  readonly choices: Choices;
  /** Undefined for a program of whole numbers alone. */
  readonly real: RealType | undefined;
  /** The mistake that the program may make. */
  readonly hazard: "bounds" | "overflow" | "throw" | undefined;
  /** Whether it calls the `Math` functions that expand to long routines. */
  readonly usesLibrary: boolean;
  /** Whether it has array methods, classes, recursion and bit casts. */
  readonly usesMethods: boolean;
  /** Whether it mixes quotients, powers and infinities with its whole numbers. */
  readonly usesDoubles: boolean;
  /** Whether it often works near 2^31, 2^32 and 2^53. */
  readonly wide: boolean;
  /** A short body over a large grid, whose indices and branches mostly follow the work item's position. */
  readonly regular: boolean;
  /** Above this, a whole number is narrowed before it can grow further. */
  readonly mostBits: number;
  /** Whether work items update shared elements with no atomic, which only a checked kernel may do. */
  hasUpdates: boolean;
  statementsLeft: number;
  names: number;
}

export interface Scope {
  readonly plan: Plan;
  readonly variables: Variable[];
  readonly arrays: ArrayName[];
  readonly functions: Callable[];
  /** Variables that hold `{ a, b: [_, _] }` of whole numbers, or nothing. */
  readonly records: string[];
  /** Both are empty outside the kernel's body. Inside it, `id` numbers the work items. */
  readonly outputs: readonly Output[];
  readonly accumulators: readonly Accumulator[];
  /** Indices that a guard or a loop's bounds keep in range, as the compiler should be able to prove. */
  readonly indices: readonly { readonly array: string; readonly index: string }[];
  /** One of the work item's own elements, to which the statements of a loop keep returning. */
  readonly focus: Focus | undefined;
  /** The `break` and `continue` statements that may stand here. */
  readonly jumps: readonly string[];
  /** Undefined where a barrier is still to come. */
  readonly leave: ((scope: Scope) => Tree) | undefined;
  readonly depth: number;
}

export function nested(scope: Scope, changes: Partial<Scope> = {}): Scope {
  const { variables, arrays, functions, records, depth } = scope;
  return {
    ...scope,
    variables: [...variables],
    arrays: [...arrays],
    functions: [...functions],
    records: [...records],
    depth: depth + 1,
    ...changes,
  };
}

/** Whether the work item's position is in scope, and should be used often. */
export function onGrid({ plan, outputs }: Scope): boolean {
  return plan.regular && outputs.length > 0;
}

export function freshName({ plan }: Scope, stem: string): string {
  return `${stem}${++plan.names}`;
}

export function bitsOf(type: NumberType): number {
  return Number.parseInt(type.slice(1), 10);
}

export function isRealType(type: NumberType): type is RealType {
  return type === "f32" || type === "f64";
}

export const INTEGER_TYPES: readonly NumberType[] = ["i32", "u32", "i16", "u16", "i8", "u8", "u8c"];
