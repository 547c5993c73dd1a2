/** What one kernel may hold. Each is far above real kernels, and is there so that a runaway one is refused quickly. */
export const LIMITS = {
  /** Characters in one function. */
  sourceLength: 1_000_000,
  /** Statements and expressions, with every call inlined. */
  size: 200_000,
  /** IR statements that the calls of `Math` become. */
  mathSize: 200_000,
  /** Branches, loops and calls inside one another. */
  nesting: 128,
  /** Expressions and statements inside one another, through calls too. */
  syntaxDepth: 600,
  /** Bytes of typed arrays in one work item. */
  privateBytes: 16_384,
  /** Elements of a plain array that is made in a kernel, or indexed at run time, unless all are constant numbers. */
  tupleLength: 256,
  /** Elements of one array in `uses`. */
  tableLength: 65_536,
  /** Outer numbers and tables that become arguments because they change. Any more are compiled in. */
  outerArguments: 256,
  /** Numbers and booleans in the identities of `reduce`, and objects inside one another there. */
  recordFields: 32,
  recordDepth: 4,
  /** Times that the compiler reads a kernel again to learn what its loops carry. */
  readings: 100,
} as const;

/** Whole numbers are exact up to here. */
export const MAX_WHOLE = 2 ** 53;

/** An f32 holds every whole number up to here. */
export const MAX_F32_WHOLE = 2 ** 24;

/** Whether rounding to f32 would change what a constant means: it would become 0, ±1, an infinity or a subnormal. */
export function needsF64(value: number): boolean {
  const [size, rounded] = [Math.abs(value), Math.fround(Math.abs(value))];
  return rounded !== size && (rounded < 2 ** -126 || rounded === 1 || rounded === Number.POSITIVE_INFINITY);
}
