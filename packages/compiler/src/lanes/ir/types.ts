/**
 * The lane IR: what one CPU thread does for a launch. Its control flow is ordinary and scalar; work items sit side by
 * side in vectors, under masks. It has no work items, teams, barriers or reductions of its own.
 *
 * A device runs a launch like this.
 *
 * 1. `planLaunch` cuts the range into `chunks`, and gives the `slots`: the numbers that the body reads.
 * 2. Any number of threads each run `body` once, with the slots, the addresses of the global arrays, the addresses of
 *    the partials, and `scratchBytes` of memory of their own, aligned to 64 and with any contents.
 * 3. The body takes chunks with `claim` until it is refused one. The device hands out each chunk once, in any order.
 * 4. The launch is complete when every chunk is claimed and every body has returned, or after a fault, when every body
 *    has returned. Entry `chunk` of each list of partials then holds that chunk's result.
 */
import type { Launch } from "@offload-ts/core/plugin";
import { ELEMENTS, typeOfElement } from "../../ir/scalar-types.ts";
import type { AtomicOperator, Element, HalfConversion, Operator, Type } from "../../ir/types.ts";
import type { Formula } from "../formula.ts";
import type { Schedule } from "../schedule.ts";

/** What the passes need to know of a processor and its emitter. */
export interface Target {
  /** Those that the emitter takes as they are. */
  readonly halfConversions?: readonly HalfConversion[];
  /** The bytes in a vector register: 16, 32 or 64. */
  readonly vectorBytes: number;
  /** How many vector registers there are. It limits how many vectors are kept in flight. */
  readonly registers: number;
  /** The emitter takes lanes of 16 bits, and interleaved accesses to narrow elements whose fields do not fill a word. */
  readonly narrowLanes?: boolean;
  /** It has non-temporal stores. */
  readonly streams?: boolean;
  readonly prefetches?: boolean;
  /** An unmasked load may run a few elements past the end of its array. */
  readonly readsPastEnds?: boolean;
  /** Addresses have 64 bits, so the index of a contiguous access may be an `i64`, which saves extending it. */
  readonly wideIndices?: boolean;
  /** The emitter can stop every loop by its own means. */
  readonly needsNoPolls?: boolean;
  /** A just-in-time compiler follows, which leaves address modes and register pressure to the passes. */
  readonly jit?: boolean;
}

/**
 * `lanes` is 1 for a scalar. Otherwise it is `vectorBytes / 4` times 1, 2 or 4, whatever the type: the emitter spreads
 * a vector over as many registers as it needs. A vector of `bool` is a mask, held in any form that suits the target.
 */
interface Typed {
  readonly type: Type;
  readonly lanes: number;
  /** A `u32` vector may be narrowed: it then wraps at 16 bits, and may have twice the usual lanes. */
  readonly bits?: 16;
}

/** Assigned once, and visible to the statements that follow it in its own list, nested ones included. */
export interface LaneTemp extends Typed {
  readonly kind: "temp";
  readonly id: number;
}

/** The same number in every lane. */
export interface LaneConstant extends Typed {
  readonly kind: "constant";
  readonly value: number;
}

export type LaneValue = LaneTemp | LaneConstant;

/** Starts as zero. Temps, variables, arrays and labels draw their ids from one counter. */
export interface LaneVariable extends Typed {
  readonly id: number;
}

export type LaneElement = Element;

export function bytesOfElement(element: LaneElement): number {
  return ELEMENTS[element].bits / 8;
}

export type LaneArray = { readonly id: number; readonly element: LaneElement } & (
  | /** A parameter. Arrays of different groups never overlap. It is aligned only to its element. */
  { readonly space: "global"; readonly param: number; readonly group: number }
  /** Part of this thread's scratch memory, from a byte `offset` that is a multiple of 64. */
  | { readonly space: "scratch"; readonly offset: number; readonly length: number }
  | { readonly space: "constant"; readonly data: readonly number[] }
  /** One entry for each chunk; `list` is a position in the kernel's `partials`. */
  | { readonly space: "partials"; readonly list: number }
);

interface Shape<Kind, Args extends readonly LaneValue[], Results extends readonly LaneTemp[]> {
  readonly kind: Kind;
  readonly args: Args;
  readonly results: Results;
}

interface Labelled {
  readonly label: number;
  readonly body: LaneBody;
}

type None = readonly [];
type One = readonly [LaneTemp];
/** Absent when every lane is active. Scalar statements never have one. */
type Mask = readonly [] | readonly [mask: LaneValue];

/** For instruction selection. The first two are hints, which an emitter may ignore; only a `jit` gets the others. */
export interface AccessMode {
  /** The indices of a scatter are this far apart. */
  readonly stride?: number;
  /** An unmasked, contiguous store, most likely aligned, that should go around the caches. */
  readonly streams?: true;
  /** Elements to add to a scalar index. The access has no mask. */
  readonly displacement?: number;
  /** The load reads one element, into every lane. */
  readonly broadcasts?: true;
}

export const MAX_FIELDS = 4;
/** The fields of a record that is gathered or scattered. */
export const GATHERED_FIELDS = 4;

export type LaneStatement =
  /**
   * As in the kernel IR, lane by lane, and never trapping. Operands have the result's lanes, but the count of a shift
   * may be a scalar. Integer `div` and `rem` are always scalar.
   */
  | (Shape<"compute", readonly LaneValue[], One> & { readonly op: Operator })
  /** Copies a scalar, which may be a `bool`, to every lane. A narrowed vector may repeat several in turn. */
  | Shape<"splat", readonly [LaneValue, ...LaneValue[]], One>
  /** The `i32` vector 0, 1, 2 and so on. */
  | Shape<"iota", None, One>
  /** Whether any lane of a mask is set. */
  | Shape<"any", readonly [mask: LaneValue], One>
  /** A mask as an `i64`, whose lowest bit is lane 0. */
  | Shape<"bitmask", readonly [mask: LaneValue], One>
  /** Of an `i64` other than 0, as an `i32`. */
  | Shape<"trailingZeros", readonly [LaneValue], One>
  /** Lane 0 of a vector of numbers. */
  | Shape<"first", readonly [LaneValue], One>
  /** A butterfly exchange in a vector of numbers: lane `n` gets lane `n ^ mask`. With all bits, that reverses it. */
  | (Shape<"shuffle", readonly [LaneValue], One> & { readonly mask: number })
  /** An entry of the plan's `slots`, as a scalar `f64`. */
  | (Shape<"slot", None, One> & { readonly slot: number })
  | (Shape<"get", None, One> & { readonly variable: LaneVariable })
  | (Shape<"set", readonly [LaneValue], None> & { readonly variable: LaneVariable })
  /**
   * The operands tell the three kinds of access apart.
   *
   * - A scalar value: one element. The index is a scalar of any integer type.
   * - A vector value and a scalar index: contiguous. Lane `n` is element `index + n`. The index is an `i32`, and is
   *   negative only where the first lanes are inactive.
   * - A vector value and a vector index, of `i32`: a gather or a scatter. Of lanes that collide, any one wins.
   *
   * Active lanes are in range. Inactive lanes may be anywhere, load any value, and must neither trap nor write; a mask
   * may be empty. Elements under 32 bits are loaded as `i32` and stored from the low bits of one.
   */
  | (Shape<"load", readonly [index: LaneValue, ...Mask], One> & { readonly array: LaneArray } & AccessMode)
  | (Shape<"store", readonly [index: LaneValue, value: LaneValue, ...Mask], None> & {
      readonly array: LaneArray;
    } & AccessMode)
  /**
   * An interleaved access: every lane moves a record of neighbouring elements, with one vector for each field.
   *
   * - A scalar index: the records follow one another from there, and have from 2 to {@link MAX_FIELDS} fields. Unless
   *   the target has `narrowLanes`, a record of elements under 32 bits fills exactly 32. Narrowed fields are two `u8`.
   * - A vector index, of `i32`: where each record starts. It has {@link GATHERED_FIELDS} fields, not of 16 bits.
   */
  | (Shape<"loadInterleaved", readonly [index: LaneValue], readonly LaneTemp[]> & { readonly array: LaneArray })
  | (Shape<"storeInterleaved", readonly [index: LaneValue, ...fields: LaneValue[]], None> & {
      readonly array: LaneArray;
    })
  /** A hint that an element will soon be read. Its scalar `i64` index may be anywhere. */
  | (Shape<"prefetch", readonly [index: LaneValue], None> & { readonly array: LaneArray })
  /** Scalar, on a global array; otherwise as in the kernel IR. */
  | (Shape<"atomic", readonly [index: LaneValue, value: LaneValue, ...expected: LaneValue[]], One> & {
      readonly op: AtomicOperator;
      readonly array: LaneArray;
    })
  /** The condition is a scalar. `rare` says that `yes` seldom runs. */
  | (Shape<"if", readonly [condition: LaneValue], None> & {
      readonly yes: LaneBody;
      readonly no: LaneBody;
      readonly rare: boolean;
    })
  /** A `block` runs once. A `loop` starts again whenever it reaches its end; with `maxTrips`, it need never be stopped. */
  | (Shape<"block", None, None> & Labelled)
  | (Shape<"loop", None, None> & Labelled & { readonly maxTrips?: number | undefined })
  /** Leaves the enclosing block or loop of that label. It is the last statement of its list. */
  | (Shape<"exit", None, None> & { readonly label: number })
  /** The `i32` number of a chunk that no thread has had, or -1 when this thread should take no more. */
  | Shape<"claim", None, One>
  /** Returns from the body if the launch has been stopped, by a fault or by the device. It is in hot loops. */
  | Shape<"poll", None, None>
  /**
   * Scalar. Records the fault if it is the launch's first, stops the launch, and returns from the body. It is the last
   * statement of its list.
   */
  | (Shape<"fault", readonly [low: LaneValue, high: LaneValue], None> & { readonly site: number })
  /** Scalar `u32` words, as in the kernel IR. */
  | (Shape<"log", readonly LaneValue[], None> & { readonly site: number });

export type LaneBody = readonly LaneStatement[];

export type LaneStatementOf<Kind extends LaneStatement["kind"]> = Extract<LaneStatement, { readonly kind: Kind }>;

/** What a kernel is built for, besides its IR. `layoutOf` chooses one for each launch; most only ever get "rows". */
export type Layout =
  /** Lanes lie along the fastest axis. */
  | "rows"
  /** The fastest axis is too short to fill a vector, so lanes run on into the next rows. */
  | "flat"
  /** One work item at a time. */
  | "scalar";

export interface LaneKernel {
  /** For messages. It is never safe to print as code. */
  readonly name: string;
  readonly body: LaneBody;
  readonly arrays: readonly LaneArray[];
  readonly variables: readonly LaneVariable[];
  /** Above every id in use. */
  readonly nextId: number;
  readonly scratchBytes: number;
  /** The type of each list of partials: one list for each reduction of the IR, though not always of its type. */
  readonly partials: readonly ("i32" | "i64" | "f32" | "f64")[];
  /** Whether the body has a `log`. */
  readonly logs: boolean;
  /** The choices that were made. Asking for them again gives the same code. */
  readonly schedule: Schedule;
  readonly geometry: Geometry;
}

/** What launching a kernel needs of it. */
export type LaneFacts = Pick<LaneKernel, "scratchBytes" | "partials" | "logs" | "geometry">;

export function withoutCode({ scratchBytes, partials, logs, geometry }: LaneKernel): LaneFacts {
  return { scratchBytes, partials, logs, geometry };
}

/** What `planLaunch` needs to cut a range into chunks. Bundles store it. */
export interface Geometry {
  readonly layout: Layout;
  /** The launch's axes, slowest first. */
  readonly axes: readonly (0 | 1 | 2)[];
  /** The work items in the widest step, and in the narrowest; both are 1 for a team kernel. */
  readonly wide: number;
  readonly narrow: number;
  /** How many rows a step does at once, where there are that many. */
  readonly rowsAtOnce: number;
  /** A step goes down many rows, so chunks are tall. */
  readonly inPanels?: boolean;
  /** A chunk's work items go down their columns together, so chunks are as wide as the threads allow. */
  readonly isInterchanged?: boolean;
  /**
   * A chunk is a slice of one work item, and the device runs the launch `count` times, each with the partials that the last
   * left. The last `ownLists` of those serve only that.
   */
  readonly phases?: { readonly count: number; readonly ownLists: number } | undefined;
  /** Neighbouring rows touch neighbouring elements, as in a transposition. */
  readonly runsDown?: boolean;
  /** Roughly the processor cycles for one work item or team, with a guess for each loop of unknown length. */
  readonly cost: Formula;
  /** No loop's length is unknown, so `cost` can be trusted. */
  readonly bounded: boolean;
  /** The output that steps are aligned to. */
  readonly streamed?: { readonly param: number; readonly elementBytes: number } | undefined;
}

/** What planning needs of a launch. */
export interface Sizes {
  readonly range: Launch["range"];
  readonly args: readonly (number | bigint | { readonly length: number })[];
  readonly phase?: number;
}

/** For a kernel with reductions it never depends on the threads, so they come out the same on every run. */
export interface Plan {
  /** From 1 to {@link MAX_CHUNKS}. Neighbouring chunks touch neighbouring memory. */
  readonly chunks: number;
  /** To be stored as `f64`. One kernel always has the same number of them. */
  readonly slots: readonly number[];
  /** Roughly the processor cycles for the whole launch on one thread; `Infinity` when that is not known. */
  readonly cycles: number;
}

export const MAX_CHUNKS = 4096;

export function typeOfLaneElement(element: LaneElement): Type {
  return typeOfElement(element);
}
