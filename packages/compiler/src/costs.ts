/**
 * Every constant by which the compiler guesses what is quicker. No result depends on them. Each was set by timing the
 * benchmark's kernels, and ordinary loops like them, with values on both sides of it: those of the GPU on an H100, as
 * PTX and as WGSL.
 */

/** For every target. */
export const SCALAR = {
  /** The most operators of a branch's side that run whether or not it is taken. */
  maxSpeculated: 6,
} as const;

export const GPU = {
  coarsening: {
    /** Work items for each thread. */
    maxItems: 4,
    /** A longer body has work enough for one thread, and its copies would cost registers and compile time. */
    maxStatements: 250,
    /** A remainder by less than this wraps too often for neighbours to be expected to agree on a test of it. */
    longPeriod: 1024,
  },
  unrolling: {
    /** A power of two. A trip of at most `smallTrip` operations gets twice as many copies. */
    factor: 4,
    smallTrip: 16,
    /** The most operations in all the copies of one loop, and in those of one kernel. */
    loopBudget: 320,
    kernelBudget: 1500,
  },
  /** For all of a team's private copies together: half of the least team memory that any GPU has. */
  maxPrivatisedElements: 2048,
  polling: {
    /** Fuel is counted in plain operations. These are for a full GPU, whose threads all compete for the same unit. */
    weight: { f64: 4, division: 8, access: 16, globalAtomic: 1024 },
    /** A loop that is known to burn no more than this counts as straight code. */
    shortLoop: 16384,
    /** Up to this weight, a trip feels the moves that strips add, so a loop of one or two strips gets a plain copy. */
    heavyTrip: 1024,
  },
} as const;
