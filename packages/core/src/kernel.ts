import type { FunctionKernel } from "./abi/program.ts";
import type { ElementType } from "./elements.ts";

/** A parameter as a user declares it. */
export type ParamType = "f32" | "f64" | "i32" | "u32" | "bool" | `${ElementType}[]`;

export type Params = Readonly<Record<string, ParamType>>;

export type Extents = readonly [number] | readonly [number, number] | readonly [number, number, number];

/** Nested loops: the last index is the fastest. */
export type LoopRange = number | Extents;

/** As in CUDA: x is the fastest. */
export interface TeamRange {
  readonly teams: Extents;
}

/** The key under which a kernel holds its definition. */
export const DEFINITION: unique symbol = Symbol.for("offload-ts.kernel");

declare const TYPES: unique symbol;

/** Something that a device can run: its parameters, the range that a launch gives, and what the launch resolves to. */
export interface Kernel<P = Params, Range = LoopRange | TeamRange, Result = unknown> {
  readonly name: string;
  readonly [DEFINITION]: FunctionKernel;
  /** For inference only: no kernel has this property. */
  readonly [TYPES]?: { params: P; range: Range; result: Result };
}
