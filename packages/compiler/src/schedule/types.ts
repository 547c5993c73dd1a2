/** How a loop kernel's nest is mapped to threads or lanes. It is plain data: it can be printed, cached, and forced in a test. */
export type Schedule = Spread | Blocks | Lanes;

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
