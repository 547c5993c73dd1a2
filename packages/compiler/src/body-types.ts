/** The types that a kernel's body sees. */
import type { Params, StructArrayType, StructValue, TypedArrays } from "@offload-ts/core/internal";
import type { ElementType } from "@offload-ts/core/plugin";
import type { LogicalOperator, Reduce, ReduceOperator } from "./reductions.ts";

/** An array as a body sees it. The elements of one of halves are reals. */
export type BodyArray<Element extends ElementType> = Element extends "f16" | "bf16"
  ? Float32Array
  : TypedArrays[Element];

type BodyArgument<Type> = Type extends string
  ? Type extends `${infer Element extends ElementType}[]`
    ? BodyArray<Element>
    : Type extends `${infer Row}[]`
      ? readonly BodyArgument<Row>[]
      : Type extends "bool"
        ? boolean
        : Type extends "i64" | "u64"
          ? bigint
          : number
  : Type extends StructArrayType<infer Value>
    ? Value[]
    : Readonly<StructValue<Type>>;

export type BodyArguments<P extends Params> = { readonly [Name in keyof P]: BodyArgument<P[Name]> };

type Integers = Int32Array | Uint32Array;
type Reals = Float32Array | Float64Array;
type BigIntegers = BigInt64Array | BigUint64Array;

/** It gives the element's old value. */
interface Atomic<Numbers> {
  <Struct, Field extends keyof Struct & string>(struct: Struct, field: Field, value: Struct[Field]): Struct[Field];
  (array: BigIntegers, index: number, value: bigint): bigint;
  (array: Numbers, index: number, value: number): number;
}

interface Atomics {
  readonly atomicAdd: Atomic<Integers | Reals>;
  readonly atomicMin: Atomic<Integers | Reals>;
  readonly atomicMax: Atomic<Integers | Reals>;
  readonly atomicExchange: Atomic<Integers | Reals>;
  readonly atomicAnd: Atomic<Integers>;
  readonly atomicOr: Atomic<Integers>;
  readonly atomicXor: Atomic<Integers>;
  atomicCompareExchange<Struct, Field extends keyof Struct & string>(
    struct: Struct,
    field: Field,
    expected: Struct[Field],
    value: Struct[Field],
  ): Struct[Field];
  atomicCompareExchange(array: BigIntegers, index: number, expected: bigint, value: bigint): bigint;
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

/** Combines a value from each thread. The whole team must reach it, as it must a barrier. */
interface Collective {
  (op: LogicalOperator, value: boolean | number): boolean;
  (op: Exclude<ReduceOperator, LogicalOperator>, value: number | boolean): number;
}

/** A run of neighbouring threads, with x the fastest. A team's last one may be short. The whole team must reach each call. */
interface Subgroup {
  /** The same on every device. */
  readonly size: 32;
  /** The thread's place in its subgroup. */
  readonly lane: number;
  readonly reduce: Collective;
  /** The value of another lane, modulo `size`; the thread's own if a short subgroup lacks that lane. */
  shuffle(value: number, lane: number): number;
  shuffle(value: boolean, lane: number): boolean;
  any(condition: boolean | number): boolean;
  all(condition: boolean | number): boolean;
}

/** A work item of a team kernel. */
export interface TeamItem extends Atomics {
  readonly team: Vector;
  readonly thread: Vector;
  readonly teams: Vector;
  readonly threads: Vector;
  /** An array of constant length that the team shares. Write to it before reading it. */
  shared<Element extends ElementType>(type: Element, length: number): BodyArray<Element>;
  /** Waits for the whole team, and makes its writes visible to all of it. */
  barrier(): void;
  /** Gives every thread the total of the team's values. */
  readonly teamReduce: Collective;
  /** Gives each thread the total of the values up to and including its own. */
  readonly teamScan: Collective;
  readonly subgroup: Subgroup;
}

type Nothing = ReturnType<() => void>;

type Total<Operator> = Operator extends LogicalOperator ? boolean : number;

/** What a launch resolves to. */
export type Reduced<R extends Reduce | undefined> = R extends string
  ? Total<R>
  : R extends object
    ? { -readonly [Key in keyof R]: Total<R[Key]> }
    : Nothing;

/** What the body returns. A bare `return` adds nothing to a reduction. */
export type Contribution<R extends Reduce | undefined> = R extends undefined ? unknown : Reduced<R> | Nothing;
