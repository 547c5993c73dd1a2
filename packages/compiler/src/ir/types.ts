/**
 * The IR that backends get. It is plain data with machine semantics: JavaScript's number rules and all checks are
 * already spelt out in it. The interpreter defines it.
 */
import type { HalfType, Passes } from "@offload-ts/core/internal";
import type { Dim3, Param } from "@offload-ts/core/plugin";
import type { Schedule } from "../schedule/types.ts";

export type RealType = "f32" | "f64";

/**
 * Backends never see `b64`. In wide IR, where an `i64` is a whole number that may not pass 2^53, it is the signed integer of
 * 64 bits that wraps: the low bits of a BigInt.
 */
export type Type = "bool" | "i32" | "u32" | "i64" | "b64" | RealType;

/** Assigned once, and visible to the statements that follow it in its own list, nested ones included. */
export interface Temp {
  readonly kind: "temp";
  readonly id: number;
  readonly type: Type;
}

/** A `bool` is 0 or 1. A real may be NaN, infinite or -0, and an `f32` is already rounded. */
export interface Constant {
  readonly kind: "constant";
  readonly type: Type;
  readonly value: number;
}

export type Value = Temp | Constant;

/**
 * Carries a value out of a branch or around a loop; each work item has its own. It is visible everywhere, and is set
 * before every `get`. Temps, variables, arrays and labels all draw their ids from one counter.
 */
export interface Variable {
  readonly id: number;
  readonly type: Type;
}

/** `expandHalves` leaves no `f16` or `bf16`. Backends get `u64` as `i64`, which has the same bits. */
export type Element = "f32" | "f64" | "f16" | "bf16" | "i64" | "u64" | "i32" | "u32" | "i16" | "u16" | "i8" | "u8";

interface ArrayBase {
  readonly id: number;
  /** The user's name, for messages. It is never safe to print as code. */
  readonly name: string;
  readonly element: Element;
  /** A pass added it, and `name` says which of the runtime's arrays it is. */
  readonly implicit?: true;
}

/** A parameter. Arrays of different `group`s never overlap. */
export interface GlobalArray extends ArrayBase {
  readonly space: "global";
  readonly param: number;
  readonly group: number;
  /** Nothing writes to any array of its group. */
  readonly readOnly: boolean;
  /**
   * For the fields of one type in an array of structs: the first parameter that has just the same bytes.
   * @internal
   */
  readonly viewOf?: number;
  /** While threads run four items each, no two of them store into the same run of four elements. */
  readonly ownsRuns?: true;
}

/** One for each team, or for each work item. Its contents at the start are unspecified. */
export interface LocalArray extends ArrayBase {
  readonly space: "team" | "private";
  readonly length: number;
  /** It holds nothing from one use to the next, and each use ends in a barrier, so all such arrays can be one. */
  readonly transient?: true;
}

export interface ConstantArray extends ArrayBase {
  readonly space: "constant";
  readonly length: number;
  /** Its element is no half and no integer of 64 bits. */
  readonly data: readonly number[];
}

export type ArrayRef = GlobalArray | LocalArray | ConstantArray;

/**
 * Between an `f32` and the 16 bits of a half, as an `i32` from 0 to 65535. It rounds to nearest, and a NaN stays some NaN.
 * `expandHalves` spells out those that a target lacks.
 */
export type HalfConversion = "toF16" | "fromF16" | "toBF16" | "fromBF16";

/**
 * Operands and result have one type unless a note says otherwise. Integers wrap. Reals follow IEEE 754, round to
 * nearest and keep subnormals. No operator ever traps: where a result is unspecified, any value will do, so each may
 * be run for a work item that would not have reached it.
 */
export type Operator =
  | "add"
  | "sub"
  | "mul"
  | "neg"
  | "abs"
  /** Integers round toward zero; the result is unspecified for a divisor of 0, or where it does not fit. */
  | "div"
  /** Integers only, with the sign of the dividend; unspecified where `div` is. */
  | "rem"
  /** On reals, as `Math.min` and `Math.max`: NaN wins, and -0 is below 0. */
  | "min"
  | "max"
  /** On integers and `bool`. */
  | "and"
  | "or"
  | "xor"
  | "not"
  /** The count has the same type; the result is unspecified unless it is below the width. `shr` keeps a sign. */
  | "shl"
  | "shr"
  /** Leading zeros of 32 bits. */
  | "clz"
  /** The upper half of the product of two integers. Backends get it only for `u32`. */
  | "mulHigh"
  /** These give a `bool`, and take numbers. Only `ne` holds for NaN. */
  | "eq"
  | "ne"
  | "lt"
  | "le"
  /** A `bool`, then the value for true and the value for false. */
  | "select"
  /**
   * From one number type to the result's. Integers wrap or extend by their own sign; to a real rounds to nearest; a
   * real to an integer rounds toward zero, and is unspecified where that does not fit.
   */
  | "convert"
  /** JavaScript's ToInt32 of a real. Backends never see it: `narrow` spells it out once the real's type is chosen. */
  | "toInt32"
  /**
   * A real as an `f32`, rounded to odd: toward zero, with the last bit set if anything was lost. Rounding that to 16 bits is
   * the same as rounding only once. Backends never see it either.
   */
  | "toOddF32"
  | HalfConversion
  /** Between `f32` and `i32` or `u32`, or between `f64` and `i64`. */
  | "bitcast"
  | "sqrt"
  | "floor"
  | "ceil"
  | "trunc"
  /** Rounds to a whole number, ties to even. */
  | "nearest"
  /** Gives a number unchanged, but opaque: nothing may be fused, regrouped or folded across it. Backends get it for reals. */
  | "fence"
  /** `a * b + c`, rounded once or twice as suits the target. */
  | "mulAdd";

/** Real functions as `Math` has them; `fmod` is `%`. `expandMath` replaces them with other statements. */
export type MathFunction =
  | "sin"
  | "cos"
  | "tan"
  | "asin"
  | "acos"
  | "atan"
  | "atan2"
  | "sinh"
  | "cosh"
  | "tanh"
  | "asinh"
  | "acosh"
  | "atanh"
  | "exp"
  | "expm1"
  | "log"
  | "log1p"
  | "log2"
  | "log10"
  | "pow"
  | "cbrt"
  | "hypot"
  | "fmod";

/** What the launch tells a work item. The result is of any integer type that holds it, or of the scalar's own type. */
export type Input =
  /** By position in `params`. */
  | { readonly what: "scalar" | "length"; readonly param: number }
  /**
   * `index` is `i`, `j` or `k` of a loop kernel; `team` and `thread` are for team kernels. `extent` is the launch's
   * range: work items or teams. These are always `i32` or `u32`.
   */
  | { readonly what: "index" | "extent" | "team" | "thread"; readonly axis: 0 | 1 | 2 };

/**
 * They order no other access. Reals have no bitwise ones, and their `compareExchange` compares bits. Integers of 64 bits have no
 * `min` or `max`. On a narrow element they store as `store` does, and the expected value lies in its range, as does the
 * operand of an integer's `min` and `max`.
 */
export type AtomicOperator = "add" | "min" | "max" | "and" | "or" | "xor" | "exchange" | "compareExchange";

/** A place in the user's text: an entry of `sources`, and an offset into its text. */
export interface Position {
  readonly source: number;
  readonly offset: number;
}

export function positionKey(at: Position | undefined): string {
  return `${at?.source}:${at?.offset}`;
}

/** Every statement lists its operands in `args` and what it defines in `results`, so passes treat them alike. */
interface Shape<Kind, Args extends readonly Value[], Results extends readonly Temp[]> {
  readonly kind: Kind;
  readonly args: Args;
  readonly results: Results;
  readonly at?: Position | undefined;
}

interface Labelled {
  readonly label: number;
  readonly body: Body;
}

/** What the pass that made a loop tells later ones. No result depends on it. */
export interface LoopHints {
  readonly maxTrips?: number;
  /** Its body is several trips of the user's loop. */
  readonly unrolled?: true;
  /** It is to be unrolled completely. */
  readonly unroll?: true;
  /** Strip mining made it: the loops inside it go on from one of its trips to the next. */
  readonly strips?: true;
}

/** A variable that a loop only combines with other values. */
export interface LoopReduction {
  readonly variable: Variable;
  readonly op: Exclude<Reduction["op"], "mul">;
  /** It is replaced where a strict comparison finds a better value, and these variables with it, as in an argmin. */
  readonly companions?: readonly Variable[];
  /** A sum of whole numbers that a check may watch. */
  readonly mayOverflow?: true;
}

/** How a loop's trips may, or must, be regrouped. */
export interface LoopMarks {
  /**
   * The trips are independent but for these, and may be shared among threads. With none, the loop is parallel.
   * @internal
   */
  readonly reductions?: readonly LoopReduction[];
  /** These `f32` sums must not add more than `block` trips one after another, which `blockSums` sees to. */
  readonly sums?: { readonly variables: readonly Variable[]; readonly block: number };
}

/** The threads among which an access is atomic. The `system` includes the host, and a store there is a release. */
export type Scope = "team" | "device" | "system";

/** Only the passes of `toMachine` give an access a scope or an offset. */
interface Access {
  readonly array: ArrayRef;
  readonly scope?: Scope | undefined;
  /** It is added to the index, which alone need not be in range. */
  readonly offset?: number;
  /**
   * In wide IR: the front end has already checked the index.
   * @internal
   */
  readonly inBounds?: true;
}

type None = readonly [];
type One = readonly [Temp];

export type Statement =
  | (Shape<"compute", readonly Value[], One> & { readonly op: Operator })
  | (Shape<"math", readonly Value[], One> & { readonly fn: MathFunction })
  | (Shape<"input", None, One> & { readonly input: Input })
  | (Shape<"get", None, One> & { readonly variable: Variable })
  | (Shape<"set", readonly [Value], None> & { readonly variable: Variable })
  /**
   * An index counts elements, has any integer type, and is in range. Integers under 32 bits are loaded as `i32` and
   * stored from the low bits of one; reals of 16 bits are loaded as `f32`, and rounded from one. Backends get one value for each access; a backend's own pass may join neighbours
   * into one access of 2 or more values, of at most 16 bytes and aligned to its size.
   */
  | (Shape<"load", readonly [index: Value], readonly Temp[]> & Access)
  | (Shape<"store", readonly [index: Value, ...values: Value[]], None> & Access)
  /**
   * On a global or team array. It gives the old value; `compareExchange` has a third operand, the expected value. A sum of
   * `i64` spans two elements of an implicit array.
   */
  | (Shape<"atomic", readonly [index: Value, value: Value, ...expected: Value[]], One> &
      Access & { readonly op: AtomicOperator })
  | (Shape<"if", readonly [condition: Value], None> & {
      readonly yes: Body;
      readonly no: Body;
      readonly unlikely?: true;
    })
  /** A `block` runs once. A `loop` starts again whenever it reaches its end. */
  | (Shape<"block", None, None> & Labelled)
  | (Shape<"loop", None, None> & Labelled)
  /**
   * A counted loop. Its one result is the induction variable, which only its body sees: it goes from `start` by `step`
   * while it is below `end`, or above it if the step is negative. All four have one integer type, in which no step wraps.
   * A step is a constant other than 0, or else positive. Variables carry values from one trip to the next.
   */
  | (Shape<"for", readonly [start: Value, end: Value, step: Value], One> & Labelled & LoopHints & LoopMarks)
  /** Leaves the enclosing block or loop of that label. It is the last statement of its list. */
  | (Shape<"exit", None, None> & { readonly label: number })
  /**
   * Fails the launch with a site and two `u32` words; any one of a launch's faults is reported. It is the last
   * statement of its list, and rare. The work item stops, and counts as having arrived at every later barrier; the
   * others may stop too, and must not be relied on to end by themselves if they wait for it.
   */
  | (Shape<"fault", readonly [low: Value, high: Value], None> & {
      readonly site: number;
      /** It is the user's own `throw`, so no later check of its work item may fail in its place. */
      readonly thrown?: true;
    })
  /** Only in wide IR: fails the launch unless an index is from 0 to a length less 1. `narrow` spells it out or drops it. */
  | (Shape<"bounds", readonly [index: Value, length: Value], None> & { readonly site: number })
  /** Prints a line: a site and at most {@link MAX_LOG_WORDS} `u32` words. */
  | (Shape<"log", readonly Value[], None> & { readonly site: number })
  /** Reached by all of a team or by none of it. It orders the team's accesses to team and global arrays. */
  | (Shape<"barrier", None, None> & { readonly teamArraysOnly?: true | undefined })
  /**
   * Reached by all of a team or by none of it, and orders no access. It gives the value of the thread whose number is
   * `source`, a `u32`. Threads are numbered with x the fastest, and the two lie in one subgroup: an aligned run of 32.
   * A GPU's passes reach as far as its `shuffleWidth`. They may give a `mask` instead, for a butterfly: the source is
   * then this thread's number xor the mask, and the result is unspecified if there is no such thread.
   */
  | (Shape<"shuffle", readonly [value: Value, ...source: Value[]], One> & { readonly mask?: number })
  /**
   * Reached as a `shuffle` is. It combines the values of a team or of a subgroup, in any fixed grouping, and gives each of
   * its threads the same total; or, if it `scans`, the total of those up to its own. `expandCollectives` replaces both.
   */
  | (Shape<"collective", readonly [Value], One> & {
      readonly op: Reduction["op"];
      readonly across: "team" | "subgroup";
      readonly scans?: true | undefined;
    })
  /**
   * What the work item's call of `Math.random` with that `u32` ordinal gives. Backends never see it: `expandRandom` spells
   * it out.
   */
  | Shape<"random", readonly [ordinal: Value], One>
  /**
   * Marks a field of a reduced record, as `frontend/combiners.ts` lays out. It gives some value in the range of its
   * operands, or for "item" the work item's number. Backends never see it: `combineInPasses` replaces it.
   */
  | (Shape<"field", readonly Value[], One> & {
      readonly role: "item" | "given" | "left" | "right" | "combined";
      readonly field: number;
      readonly ordered?: boolean;
      /** A work item may give no record. */
      readonly optional?: boolean;
    })
  /** Gives a value, of the reduction's type, to an entry of `reductions`. */
  | (Shape<"contribute", readonly [Value], None> & { readonly reduction: number })
  /** An all-reduce over the lanes that share a work item, all of which reach it. Only the lane passes make it. */
  | (Shape<"combine", readonly [Value], One> & { readonly op: Reduction["op"] })
  | MatrixStatement
  | MachineStatement;

/**
 * The primitives of matrix units, which only the schedule `fragments` makes. A matrix of 8 by 8 halves is a `u32` in each
 * thread of a subgroup: thread `4 * row + pair` has two neighbours of that row.
 */
type MatrixStatement =
  /** Starts to copy 16 aligned bytes from `array` into a team array, or to fill them with zeros and read nothing. */
  | (Shape<"copyAsync", readonly [from: Value, to: Value, reads: Value], None> & Access & { readonly to: LocalArray })
  /** Makes a group of the copies that this thread has started, and waits until at most so many groups are under way. */
  | (Shape<"awaitCopies", None, None> & { readonly pending: number })
  /** Loads four matrices from a team array. Thread `8 * matrix + row` gives the index of that row's 16 bytes. */
  | (Shape<"loadMatrices", readonly [index: Value], readonly Temp[]> & Access & { readonly transposed: boolean })
  /**
   * Takes the four matrices of a 16 by 16 factor, the two of the transpose of a 16 by 8 one, and four `f32` sums, to which
   * it adds the product in an order that is fixed for the device. The sums lie as two matrices of halves would.
   */
  | (Shape<"multiplyMatrices", readonly Value[], readonly Temp[]> & { readonly element: HalfType });

/** The primitives of GPUs, in which the passes of `toMachine` spell out faults, polls and checkpoints. */
type MachineStatement =
  /** Ends the thread, which counts as having arrived at every later barrier and shuffle. It is last in its list. */
  | Shape<"halt", None, None>
  /** Counts the threads that have not halted: of the team, as a barrier, or of the subgroup if that is `among` wide. */
  | (Shape<"arrivals", None, One> & { readonly among: number })
  /** A load from a team array, between two barriers for team arrays. The index is the same in every thread. */
  | (Shape<"uniformLoad", readonly [index: Value], One> & Access)
  /** The low 32 bits of a time in nanoseconds. */
  | Shape<"clock", None, One>;

export type Body = readonly Statement[];

export type StatementOf<Kind extends Statement["kind"]> = Extract<Statement, { readonly kind: Kind }>;

export const MAX_LOG_WORDS = 32;

/**
 * Values may be combined in any grouping that is the same on every run. A real `add` must be about as accurate as
 * pairwise summation. `and`, `or` and `xor` are on `i32`; the others on `i64`, `f32` or `f64`.
 */
export interface Reduction {
  readonly op: "add" | "mul" | "min" | "max" | "and" | "or" | "xor";
  readonly type: "i32" | "i64" | "f32" | "f64";
  readonly identity: number;
}

export interface Source {
  /** Says whose text it is, for messages. It is never safe to print as code. */
  readonly name: string;
  readonly text: string;
  readonly origin?: Origin | undefined;
}

/** Where a function stands in the user's own file. */
export interface Origin {
  readonly file: string;
  /** From 1. */
  readonly line: number;
  /** From 0. */
  readonly column: number;
  /** What comes before it on that line, unless that is long. */
  readonly lead: string;
  /** The function as the user wrote it, where that is not the text that is compiled. */
  readonly text?: string;
  /** Pairs of an offset in the compiled text and one in `text`, wherever the distance between the two changes. */
  readonly offsets?: readonly number[];
}

/** Rows whose length is a multiple of this all start where a wide access can. */
export const PITCH_MULTIPLE = 4;

export interface KernelIR {
  /** For messages. It is never safe to print as code, and neither are the names of `params`. */
  readonly name: string;
  readonly params: readonly (Param & { readonly implicit?: true })[];
  /** The size of a team; undefined for a loop kernel. */
  readonly threads: Dim3 | undefined;
  /** The type of the kernel's fractions. An f32 kernel has f64 values too, where f32 would damage a whole number. */
  readonly real: RealType;
  /** If strict, each real operation rounds as it is written. If relaxed, f64 sums may be regrouped as f32 ones are. */
  readonly arithmetic?: "strict" | "relaxed" | undefined;
  /**
   * Only for a plugin that has `schedules`. Without one, a GPU gives each work item a thread.
   * @internal
   */
  readonly schedule?: Schedule | undefined;
  /**
   * For a CPU: its lanes take the trips of a work item's loops, or the columns of a panel of work items. With
   * "columns", many items go down their columns in step. With "longTrips", most rows are too short to fill the lanes, and
   * only the odd long one would gain. With "slices", threads share each item's trips too.
   * @internal
   */
  readonly traversal?: "trips" | "longTrips" | "slices" | "panels" | "columns" | undefined;
  /** In a loop kernel, axis `rank - 1` is the fastest, and the extents after it are 1. */
  readonly rank: 1 | 2 | 3;
  /** Every global array starts at a multiple of 16 bytes, if it lies in memory that the plugin allocated. */
  readonly aligned: boolean;
  /** The scalar parameters that are known to be multiples of {@link PITCH_MULTIPLE}. */
  readonly multiples?: readonly number[];
  /**
   * `params` has the seed of `Math.random`.
   * @internal
   */
  readonly seeded?: true;
  /**
   * It reduces a record, and `params` ends in those of its passes.
   * @internal
   */
  readonly passes?: Passes;
  /** The arrays that `body` touches. */
  readonly arrays: readonly ArrayRef[];
  readonly reductions: readonly Reduction[];
  readonly sources: readonly Source[];
  /** What one work item does. */
  readonly body: Body;
  /** Above every id in use. */
  readonly nextId: number;
}
