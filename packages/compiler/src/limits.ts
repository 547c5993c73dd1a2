/** What one kernel may hold. Each is far above real kernels, and is there so that a runaway one is refused quickly. */
export const LIMITS = {
  /** Characters in one function. */
  sourceLength: 1_000_000,
  /** Statements and expressions, with every call inlined. */
  size: 200_000,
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
  /** Times that the compiler reads a kernel again to learn what its loops carry. */
  readings: 100,
} as const;

/** Whole numbers are exact up to here. */
export const MAX_WHOLE = 2 ** 53;
