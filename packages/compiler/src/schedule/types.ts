/** How a loop kernel's nest is mapped to threads or lanes. It is plain data: it can be printed, cached, and forced in a test. */
export type Schedule = Spread | Blocks | Fragments | Lanes;

export type Axis = 0 | 1 | 2;

/** Several threads share each work item, and the trips of its outermost loops. It decides how real sums are grouped. */
export interface Spread {
  readonly kind: "spread";
  /** For each item: a power of two. */
  readonly threads: number;
  /** Neighbouring threads have neighbouring trips, which suits a row; or neighbouring items, which suits a column. */
  readonly along: "trips" | "items";
  /** How many trips in a row a thread takes: 1, or 4 for wide accesses. */
  readonly run: number;
}

/** Each thread has a block of work items in registers, and each team a tile of such blocks. It changes no result. */
export interface Blocks {
  readonly kind: "blocks";
  /** The tile's two axes. Neighbouring threads lie along the first, and the lists that follow are in this order. */
  readonly axes: readonly [Axis, Axis];
  /** Powers of two. */
  readonly threads: readonly [number, number];
  readonly items: readonly [number, number];
  /** The extent is a multiple of 4. */
  readonly aligned: readonly [boolean, boolean];
  /** The most trips whose operands are staged in team memory at a time: a power of two, or 0 to stage none. */
  readonly depth: number;
}

/** Powers of two, but for the stages. The lists are in the order of the schedule's axes. */
export interface FragmentShape {
  readonly subgroups: readonly [number, number];
  /** For each subgroup: 16 or more. */
  readonly items: readonly [number, number];
  /** The trips in a stage, 32 or 64, and the stages in team memory. */
  readonly depth: number;
  readonly stages: number;
}

/** Matrix units sum the products of halves for a tile of work items. That decides how the sums round; its shape does not. */
export interface Fragments {
  readonly kind: "fragments";
  /** The tile's columns, and its rows. */
  readonly axes: readonly [Axis, Axis];
  readonly shape: FragmentShape;
  /** What is a multiple of 8, and so lets operands be copied 16 bytes at a time: scalar parameters, extents and trips. */
  readonly multiples: readonly number[];
  readonly hasWholeSides: readonly [boolean, boolean];
  readonly hasWholeTrips: boolean;
  /** The sums are added in blocks. */
  readonly isLong: boolean;
  /** For a GPU with no matrix units. */
  readonly otherwise: Blocks;
}

/** For a CPU: what the tuner asks of the vectoriser, in place of its own cost model. It changes no work item's result. */
export interface Lanes {
  readonly kind: "lanes";
  /** How many rows are unrolled and jammed. */
  readonly jam?: number;
  /** How many vectors are in flight. */
  readonly interleave?: number;
  /** How many trips' operands are packed at a time. */
  readonly depth?: number;
}
