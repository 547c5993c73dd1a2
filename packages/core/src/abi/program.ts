import type { FieldTypes } from "../data/struct-layout.ts";
import type { ElementType } from "../elements.ts";
import type { ErrorCode, OffloadError } from "../errors.ts";
import type { Image } from "./image.ts";

export type Dim3 = readonly [number, number, number];

export type ScalarType = "f32" | "f64" | "i32" | "u32" | "bool" | "i64" | "u64";

export type NarrowType = "i8" | "u8" | "i16" | "u16" | "f16" | "bf16";

/**
 * Only a kernel that was compiled elsewhere has `structBytes`, the size of a struct. An array of them is an array of
 * `u8`. One that is passed by value is a `u64` whose bigint has that many bytes, little-endian, and whose
 * `fields` are its numbers at any depth. Only such a kernel has a `narrow` scalar, too: an `i32` of which the entry takes the low 8 or 16 bits.
 */
export type Param =
  | {
      readonly name: string;
      readonly array: false;
      readonly type: ScalarType;
      readonly structBytes?: number;
      readonly fields?: readonly { readonly type: ElementType; readonly offset: number }[];
      readonly narrow?: NarrowType;
    }
  | { readonly name: string; readonly array: true; readonly type: ElementType; readonly structBytes?: number };

/** A parameter as a user declares it, with the flat ones that it stands for. */
export type Declaration = { readonly name: string } & (
  | { readonly kind: "scalar"; readonly type: ScalarType; readonly narrow?: NarrowType }
  | { readonly kind: "array"; readonly type: ElementType }
  /** The window of its data, the length of each axis, the stride of each, and its offset in the window. */
  | { readonly kind: "shaped"; readonly type: ElementType; readonly rank: number }
  /** A scalar for each leaf. */
  | { readonly kind: "struct"; readonly fields: FieldTypes }
  /** All of its memory as an array of each of its layout's `types`, and then its length. */
  | { readonly kind: "structs"; readonly fields: FieldTypes }
);

/** One that is `outer` carries an outer value that has changed, and is not the program's to give. */
export type BoundParam = Param & { readonly outer?: true };

/** What a kernel does with an array. A written array goes in as well as out, since it may be written in part. */
export type Access = "none" | "read" | "readwrite";

/** The most work items along one axis of a loop kernel, and in one launch of any compiled kernel. */
export const MAX_EXTENT = 2 ** 32 - 1;
export const MAX_WORK_ITEMS = 2 ** 36;

/** What is known of one launch before it runs. Lists have one entry for each parameter. */
export interface LaunchFacts {
  /** How many dimensions the launch gave. */
  readonly rank: 1 | 2 | 3;
  /** The extents of `i`, `j` and `k`, or the teams along x, y and z. Missing dimensions are 1. */
  readonly range: Dim3;
  /** A scalar's value (0 or 1 for a boolean; a BigInt is rounded), or an array's length. */
  readonly values: readonly number[];
  /**
   * For each array, the lowest parameter whose bytes overlap its own, directly or through other arrays; its own
   * position otherwise. Undefined when no two arrays overlap.
   */
  readonly aliases: readonly number[] | undefined;
  /** With `aliases`: by how many bytes each array starts after the first of those that it overlaps. */
  readonly starts?: readonly number[] | undefined;
  /** Every array starts at a multiple of 16 bytes on the device. */
  readonly aligned: boolean;
}

/** The partial results of one reduction, in an order that is the same on every run. */
export type Partials = Float32Array | Float64Array | Int32Array | BigInt64Array;

/** A program that reduces a record is a team kernel, which core launches once or twice with more parameters. */
export interface Passes {
  readonly threads: Dim3;
  /** The 32-bit words of a record. */
  readonly words: number;
  /** Records must be combined in the order of their work items. */
  readonly ordered: boolean;
  /** The reductions of the IR that the last pass gives the record to. The others are the first pass's. */
  readonly reductions: readonly number[];
}

/** A kernel specialised for a family of launches. One object serves the whole family, so it is a cache key. */
export interface Program {
  /** Opaque to core. Backends read it as a `KernelIR` of `@offload-ts/compiler/ir`. */
  readonly ir: unknown;
  /** A program from a bundle has these in place of `ir`. Core loads the one that fits, and does not call `compile`. */
  readonly images?: readonly Image[];
  /** One for each parameter; "none" for scalars. */
  readonly access: readonly Access[];
  readonly usesF64: boolean;
  /** The bytes of the kernel's `shared` arrays. */
  readonly teamMemoryBytes: number;
  /** It calls `Math.random`, so its entry has two more parameters than its kernel: the `u32` words of the seed. */
  readonly seeded?: boolean | undefined;
  /**
   * Core sees to these: each is an ordinary launch to a plugin.
   * @internal
   */
  readonly passes?: Passes | undefined;
  /** False when no check and no `throw` is left in it. */
  readonly canFault: boolean;
  /** The error for a fault that the device reported. */
  explainFault(site: number, low: number, high: number, facts: LaunchFacts): OffloadError;
  /** The line for a `console.log` that the device reported. */
  formatLog(site: number, words: ArrayLike<number>): string;
  /**
   * The method of `console` that prints that line, unless it is `log`.
   * @internal
   */
  levelOf?(site: number): "warn" | "error" | undefined;
  /**
   * Folds partial results, one list for each reduction of the IR, into what the launch resolves to; no lists at all
   * give the identity. Throws `OVERFLOW`. Undefined for a kernel that does not reduce.
   */
  readonly finish: ((partials: readonly Partials[]) => unknown) | undefined;
  /** True where `finish` might throw. The device cannot see that, so core holds later work back until it knows. */
  readonly finishCanThrow?: boolean;
  /**
   * What `finish` does, where a device can do the same.
   * @internal
   */
  readonly folds?: readonly Fold[] | undefined;
}

/** One number of a launch's result that is the fold of one list of partial results. */
export interface Fold {
  /** The keys that lead to it. */
  readonly path: readonly string[];
  readonly reduction: number;
  readonly op: Output["op"];
  /** The last of a program's passes gives it, where the first gives all others. */
  readonly ofRecord: boolean;
}

export type WordType = "bool" | "i32" | "u32" | "i64" | "u64" | "f32" | "f64";

/** Text, a value that is read from the words that the device reports, or the length of an array parameter. */
export type SitePart = string | { readonly value: WordType } | { readonly lengthOf: number };

/** A check, a `throw` or a `console.log`. */
export interface Site {
  /** Undefined for a log line. */
  readonly code?: ErrorCode | undefined;
  readonly parts: readonly SitePart[];
  /** The method of `console` that prints a log line, unless it is `log`. */
  readonly level?: "warn" | "error" | undefined;
  /** The lines of source that end a fault's message. */
  readonly place: string;
}

/** One number that a launch resolves to. */
export interface Output {
  /** Its key in a record. */
  readonly name?: string | undefined;
  /** Its place in a result that is an object or an array. */
  readonly path?: readonly (string | number)[] | undefined;
  /** Its value for an empty launch, if that is not the operator's identity. It is text, since JSON lacks the infinities. */
  readonly empty?: string | undefined;
  readonly op: "add" | "mul" | "min" | "max" | "and" | "or" | "xor";
  readonly type: "i32" | "i64" | "f32" | "f64";
  /** The result is whether the total is other than 0. */
  readonly boolean?: boolean | undefined;
  /** A whole sum that could wrap 64 bits is kept as two, of the high and of the low bits. */
  readonly split?: boolean | undefined;
  /** The result might pass 2^53. */
  readonly canOverflow?: boolean | undefined;
}

/** All of a program but its code, as plain data. */
export interface ProgramDescription
  extends Pick<Program, "access" | "usesF64" | "teamMemoryBytes" | "seeded" | "canFault"> {
  readonly sites: readonly Site[];
  readonly outputs: readonly Output[];
  readonly passes?: Passes | undefined;
}

/** The launches that one variant is right for. */
export interface LaunchFamily {
  /** How many axes a loop kernel's body reads, and so the fewest that a launch may give. */
  readonly axes?: number | undefined;
  /** Pairs of array parameters that no launch may overlap. */
  readonly disjoint?: readonly (readonly [number, number])[] | undefined;
  /** The largest size of an integer scalar, if there is a limit. */
  readonly scalar?: number | undefined;
  /** The largest extents, and the longest array. */
  readonly range: Dim3;
  readonly length: number;
  /** No two arguments overlap. */
  readonly distinct: boolean;
  /** As in {@link LaunchFacts}. */
  readonly aligned: boolean;
  readonly equalities?: readonly Equality[] | undefined;
}

/** A scalar parameter is known to have a value, or that of another one. */
export type Equality = { readonly param: number } & ({ readonly value: number } | { readonly sameAs: number });

/** A kernel that is specialised ahead of time. */
export interface Variant {
  readonly launches: LaunchFamily;
  readonly description: ProgramDescription;
  readonly ir: unknown;
}

/** The kernel for one launch, with the outer values of its call, while another thread compiles it. */
export interface DeferredKernel {
  /** Resolves once `bind` is quick. Undefined if it must be called at once. */
  readonly ready: Promise<void> | undefined;
  /** Does in the calling thread whatever is left to do. `outer` has the values of the kernel's last parameters. */
  bind(): { readonly kernel: object; readonly outer: readonly unknown[] };
}

/** What the compiler gives core for a kernel that was written as a function. */
export interface FunctionKernel {
  readonly kind: "function";
  readonly name: string;
  readonly params: readonly Param[];
  /** What `params` stand for, if some of that is shaped or a struct. */
  readonly declarations?: readonly Declaration[] | undefined;
  /** The size of a team; undefined for a loop kernel. */
  readonly threads: Dim3 | undefined;
  /** Its launches have a result. Only the kernel that the program holds needs to say so. */
  readonly reduces?: boolean;
  /**
   * Called at each launch, before the arguments are read. With `declarations`, or once an outer value has changed, it
   * gives the kernel and the arguments to launch in place of these.
   */
  bind?(args: unknown): { readonly kernel: object; readonly args: unknown } | undefined;
  /** Quick when it has seen such a launch. Throws `COMPILE`, on every call, for a body outside the language. */
  specialise(facts: LaunchFacts): Program;
  /** Whether a launch that succeeds stores every element of this array, and loads none. No two arrays overlap. */
  overwrites?(param: number, facts: LaunchFacts): boolean;
  /** Throws `RACE` if the launch's own values prove one. Both of these follow `specialise`. */
  checkRaces?(facts: LaunchFacts): void;
  /** The most that any launch does with each parameter; undefined for a body outside the language. */
  access?(): readonly Access[] | undefined;
  /** For a kernel that can be compiled off the event loop. */
  readonly background?:
    | {
        /** As `specialise`, but it never compiles. */
        lookUp(facts: LaunchFacts): Program | undefined;
        /** Called within a launch's call. Undefined if `specialise` would be quick. */
        defer(facts: LaunchFacts, signal: AbortSignal): DeferredKernel | undefined;
      }
    | undefined;
  /** Variants that together cover every launch, the quickest first. A kernel from a bundle has none to give. */
  variants?(): readonly Variant[];
}
