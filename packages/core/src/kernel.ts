import type { FunctionKernel } from "./abi/program.ts";
import type { ElementType, TypedArrays } from "./elements.ts";
import type { ImageKernel } from "./images/kernel-from-images.ts";
import type { DeviceArray } from "./memory/device-array.ts";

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

/** The launch of a kernel that was compiled elsewhere, which does not know its own team size. */
export interface ImageRange extends TeamRange {
  readonly threads: Extents;
  /** Dynamic team memory; 0 by default. */
  readonly sharedBytes?: number | undefined;
}

type Argument<Type> = Type extends `${infer Element extends ElementType}[]`
  ? TypedArrays[Element] | DeviceArray<Element>
  : Type extends "bool"
    ? boolean
    : Type extends "i64" | "u64"
      ? bigint | number
      : number;

/** What a launch passes for these parameters. */
export type Arguments<P> = { readonly [Name in keyof P]: Argument<P[Name]> };

/** The key under which a kernel holds its definition. */
export const DEFINITION: unique symbol = Symbol.for("offload-ts.kernel");

declare const TYPES: unique symbol;

/** Something that a device can run: its parameters, the range that a launch gives, and what the launch resolves to. */
export interface AnyKernel<P = unknown, Range = unknown, Result = unknown> {
  readonly name: string;
  readonly [DEFINITION]: FunctionKernel | ImageKernel;
  /** For inference only: no kernel has this property. */
  readonly [TYPES]?: { params: P; range: Range; result: Result };
}

/** A kernel that was written as a function. */
export interface Kernel<P = Params, Range = LoopRange | TeamRange, Result = unknown>
  extends AnyKernel<P, Range, Result> {
  readonly [DEFINITION]: FunctionKernel;
}
