import type { Image } from "./abi/image.ts";
import type { Access, FunctionKernel, Param } from "./abi/program.ts";
import type { Shaped } from "./data/shaped.ts";
import type { StructArrayType, StructType, StructValue } from "./data/struct.ts";
import type { DeviceStructArray, StructArray } from "./data/struct-array.ts";
import type { ArrayOf, ElementType } from "./elements.ts";

/** A parameter as a user declares it. */
export type ParamType =
  "f32" | "f64" | "i32" | "u32" | "i64" | "u64" | "bool" | `${ElementType}${Brackets}` | StructType | StructArrayType;

type Brackets = "[]" | "[][]" | "[][][]";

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
  /** All teams run at once, as `grid.sync()` needs; false by default. */
  readonly cooperative?: boolean | undefined;
}

/** For inference only: a parameter whose argument may be null. */
export interface Nullable<Type> {
  readonly orNull: Type;
}

type Argument<Type> = Type extends string
  ? Type extends `${infer Element extends ElementType}[]`
    ? ArrayOf<Element>
    : Type extends `${infer Element extends ElementType}[][]${string}`
      ? Shaped<ArrayOf<Element>>
      : Type extends "bool"
        ? boolean
        : Type extends "i64" | "u64"
          ? bigint | number
          : number
  : Type extends StructArrayType<infer Value>
    ? StructArray<Value> | DeviceStructArray<Value>
    : Type extends Nullable<infer Inner>
      ? Argument<Inner> | null
      : StructValue<Type>;

/** What a launch passes for these parameters. */
export type Arguments<P> = { readonly [Name in keyof P]: Argument<P[Name]> };

/** The images of one module. Kernels that share this object share the loaded module and its variables. */
export interface ImageSet {
  readonly images: readonly Image[];
}

export interface ImageKernel extends Pick<FunctionKernel, "declarations" | "bind"> {
  readonly kind: "images";
  /** The entry's symbol. */
  readonly name: string;
  readonly params: readonly Param[];
  readonly access: readonly Access[];
  readonly imageSet: ImageSet;
}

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
