/** The types that a kernel's body sees. */
import type { Params, TypedArrays } from "@offload-ts/core/internal";
import type { ElementType } from "@offload-ts/core/plugin";
import type { Reduce } from "./reductions.ts";

export type BodyArguments<P extends Params> = {
  readonly [Name in keyof P]: P[Name] extends `${infer Element extends ElementType}[]`
    ? TypedArrays[Element]
    : P[Name] extends "bool"
      ? boolean
      : number;
};

type Integers = Int32Array | Uint32Array;

/** Each gives the element's old value. */
interface Atomics {
  atomicAdd(array: Integers | Float32Array | Float64Array, index: number, value: number): number;
  atomicMin(array: Integers, index: number, value: number): number;
  atomicMax(array: Integers, index: number, value: number): number;
  atomicAnd(array: Integers, index: number, value: number): number;
  atomicOr(array: Integers, index: number, value: number): number;
  atomicXor(array: Integers, index: number, value: number): number;
  atomicExchange(array: Integers, index: number, value: number): number;
  atomicCompareExchange(array: Integers, index: number, expected: number, value: number): number;
}

/** A work item of a loop kernel. The indices are those of nested loops: the last one is the fastest. */
export interface LoopItem extends Atomics {
  readonly i: number;
  readonly j: number;
  readonly k: number;
}

interface Vector {
  readonly x: number;
  readonly y: number;
  readonly z: number;
}

/** A work item of a team kernel. */
export interface TeamItem extends Atomics {
  readonly team: Vector;
  readonly thread: Vector;
  readonly teams: Vector;
  readonly threads: Vector;
  /** An array of constant length that the team shares. Write to it before reading it. */
  shared<Element extends ElementType>(type: Element, length: number): TypedArrays[Element];
  /** Waits for the whole team, and makes its writes visible to all of it. */
  barrier(): void;
}

type Nothing = ReturnType<() => void>;

/** What a launch resolves to. */
export type Reduced<R extends Reduce | undefined> = R extends string
  ? number
  : R extends object
    ? { -readonly [Key in keyof R]: number }
    : Nothing;

/** What the body returns. A bare `return` adds nothing to a reduction. */
export type Contribution<R extends Reduce | undefined> = R extends undefined ? unknown : Reduced<R> | Nothing;
