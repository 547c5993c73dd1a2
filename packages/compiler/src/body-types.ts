/** The types that a kernel's body sees. */
import type { Params, StructArrayType, StructValue, TypedArrays } from "@offload-ts/core/internal";
import type { ElementType } from "@offload-ts/core/plugin";
import type { ArgOperator, LogicalOperator, ReduceOperator } from "./reductions.ts";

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
  shuffle(value: bigint, lane: number): bigint;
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

/** An associative function of numbers, booleans, or small objects and arrays of them. It is applied in the items' order. */
interface Monoid<Value> {
  /** Combining it with a value, on either side, gives that value. */
  readonly identity: Value;
  readonly combine: (earlier: Value, later: Value) => NoInfer<Value>;
}

type Reducer = ReduceOperator | ArgOperator | { readonly identity: unknown; readonly combine: unknown };

export type Reduce = Reducer | Readonly<Record<string, Reducer>>;

/** Gives each `combine` the type of its identity. */
export type Combining<Value, Values> =
  Monoid<Value> | { readonly [Key in keyof Values]: ReduceOperator | ArgOperator | Monoid<Values[Key]> };

type Widened<Value> = Value extends number
  ? number
  : Value extends boolean
    ? boolean
    : { -readonly [Key in keyof Value]: Widened<Value[Key]> };

/** An array literal that a body returns is not inferred as a tuple. */
type Loosened<Value> = Value extends readonly (infer Element)[]
  ? readonly Loosened<Element>[]
  : Value extends object
    ? { readonly [Key in keyof Value]: Loosened<Value[Key]> }
    : Value;

type Total<R, Logical, Arg> = R extends LogicalOperator
  ? Logical
  : R extends ArgOperator
    ? Arg
    : R extends string
      ? number
      : R extends { readonly identity: infer Value; readonly combine: (...args: never[]) => unknown }
        ? Widened<Value>
        : { -readonly [Key in keyof R]: Total<R[Key], Logical, Arg> };

/** What a launch resolves to. */
export type Reduced<R extends Reduce | undefined> = R extends undefined
  ? Nothing
  : Total<R, boolean, { value: number; index: number }>;

/** What the body returns. A bare `return` adds nothing to a reduction. */
export type Contribution<R extends Reduce | undefined> = R extends undefined
  ? unknown
  : Loosened<Total<R, boolean | number, number>> | Nothing;
