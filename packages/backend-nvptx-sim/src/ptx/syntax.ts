/** A parsed PTX module, with every name resolved. */
import type { Dim3 } from "@offload-ts/core/plugin";
import type { Type } from "./types.ts";

/** Text that the simulator cannot run. */
export class PtxError extends Error {
  constructor(line: number, problem: string) {
    super(`line ${line}: ${problem}`);
  }
}

/** What may well be valid PTX, but is beyond the simulator. It stops only the entries that reach it. */
export class Unsupported extends PtxError {}

export interface Register {
  readonly kind: "register";
  /** Counts within its function. */
  readonly id: number;
  readonly name: string;
  readonly type: Type;
}

export type Space = "global" | "const" | "shared" | "local" | "param";

/** A value of `bytes` bytes in a variable's initialiser. */
export interface Initial {
  readonly offset: number;
  readonly bytes: number;
  /** Added to the symbol's address, if there is one. */
  readonly value: bigint;
  readonly symbol?: Variable | PtxFunction;
  /** How far the sum is shifted right: a packed structure holds an address byte by byte. */
  readonly shift?: bigint;
}

export interface Variable {
  readonly kind: "variable";
  readonly name: string;
  readonly line: number;
  readonly space: Space;
  readonly elementBytes: number;
  readonly align: number;
  readonly external: boolean;
  /** The team memory that the driver sets aside for cooperative groups, and zeroes. */
  readonly isReserved?: boolean;
  /** 0 for an array of open length. */
  bytes: number;
  initials: readonly Initial[];
  /** Where a local variable or a parameter is. */
  place?:
    | { readonly in: "frame" | "kernel"; readonly offset: number }
    /** In the caller's frame. Results come first in the count. */
    | { readonly in: "caller"; readonly position: number };
}

export interface Label {
  readonly kind: "label";
  readonly name: string;
  readonly line: number;
  /** What it stands before; undefined until it is defined. */
  meaning?:
    | { readonly of: "code"; readonly index: number }
    | { readonly of: "branches"; readonly targets: readonly Label[] }
    | { readonly of: "callees" };
  /** The label of an outer scope that a forward reference turned out to mean. */
  outer?: Label;
}

export type Operand =
  | Register
  | Variable
  | Label
  | PtxFunction
  | { readonly kind: "not"; readonly register: Register }
  | { readonly kind: "integer"; readonly value: bigint }
  | { readonly kind: "real"; readonly bits: bigint; readonly width: 32 | 64 }
  | { readonly kind: "special"; readonly name: string }
  | { readonly kind: "sink" }
  /** Bytes or halves for a video instruction, as in `a.b0`. */
  | { readonly kind: "selection"; readonly register: Register; readonly selector: string }
  /** `[base + offset]`; and `base + offset` or `base[index]`. */
  | {
      readonly kind: "address" | "offset";
      readonly base: Register | Variable | undefined;
      readonly offset: bigint;
      readonly index?: Register | undefined;
    }
  /** `{a, b}`, `(a, b)`, `a|b` and `[texture, a, b]`. */
  | { readonly kind: "vector" | "list" | "both" | "coordinates"; readonly items: readonly Operand[] };

/** From `.loc`. */
export interface Location {
  readonly file: number;
  readonly line: number;
  readonly inlinedAt: Location | undefined;
}

export interface Instruction {
  readonly opcode: string;
  readonly modifiers: readonly string[];
  readonly operands: readonly Operand[];
  readonly guard: Operand | undefined;
  readonly line: number;
  readonly location: Location | undefined;
}

export interface Body {
  readonly instructions: readonly Instruction[];
  readonly registers: readonly Register[];
  /** For its local variables and the arguments of its calls. */
  readonly frameBytes: number;
}

export interface PtxFunction {
  readonly kind: "function";
  /** Counts within the module. */
  readonly id: number;
  readonly name: string;
  readonly line: number;
  readonly isKernel: boolean;
  results: readonly (Variable | Register)[];
  params: readonly (Variable | Register)[];
  body?: Body;
  maxThreads?: Dim3;
  requiredThreads?: Dim3;
  /** For a directive of its own. */
  unsupported?: Unsupported;
}

export interface PtxModule {
  /** 87 for `.version 8.7`. */
  readonly version: number;
  readonly versionLine: number;
  /** "sm_90a". */
  readonly target: string;
  readonly targetLine: number;
  /** 90 for that. */
  readonly capability: number;
  /** Those of functions too, but for the local ones. */
  readonly variables: readonly Variable[];
  readonly functions: readonly PtxFunction[];
  readonly files: ReadonlyMap<number, string>;
}

export function bytesOf(param: Variable | Register): number {
  return param.kind === "variable" ? param.bytes : Math.ceil(param.type.bits / 8);
}

export function alignUp(offset: number, align: number): number {
  return Math.ceil(offset / align) * align;
}
