/**
 * Every constant by which the compiler guesses what is quicker. No result depends on them, but for the grouping of a
 * reduction. The GPU's were set by timing the benchmark's kernels, and ordinary loops like them, with values on both
 * sides of each, on an H100 or an H200, as PTX and as WGSL. The CPU's are estimates, unless a note says what was timed.
 */

/** For every target. */
export const SCALAR = {
  /** The most operators of a branch's side that run whether or not it is taken. */
  maxSpeculated: 6,
  /** The most statements of a loop that is compiled once more, for the short rows that need no blocks in their sums. */
  maxVersioned: 150,
} as const;

/** A limit on statements bounds the time to compile, unless its note gives another reason. */
export const CPU = {
  /** Reciprocal throughputs, on a recent processor. */
  cycles: {
    scalarOp: 0.35,
    scalarAccess: 0.5,
    /** For 32 bits. This and the next are latencies, which are seldom hidden. */
    scalarDivision: 6,
    scalarContribution: 3,
    /** A scalar branch's share of being mispredicted. */
    branch: 2,
    /** These two are for each register. Scalar reals take the same units, and cost as much. */
    vectorOp: 0.6,
    vectorAccess: 1,
    /** These are for each lane. A divider takes doubles no faster in a wide vector. */
    dividedLane: 2,
    gather: 1.6,
    gatheredField: 0.2,
    laneByLane: 1.5,
    atomic: 2,
  },
  /** What some operations come to, in plain operators. */
  operators: {
    /** A real division, or a square root. */
    slow: 10,
    shiftDivision: 3,
    /** The conversions around a division of 32-bit integers as doubles, and of 64-bit ones. */
    division: 3,
    wideDivision: 12,
    /** One on 64 bits that the instruction set lacks. */
    emulated: 6,
    /** The test of a guessed stride. */
    strideTest: 4,
  },
  loops: {
    guessedTrips: 32,
    /** The trips of a divergent loop over those of its average lane, if they are spread about evenly. */
    divergence: 1.4,
  },
  /** How deep an index, a bound or a condition is followed. */
  searchDepth: 6,
  /** Statements recomputed after a barrier. An index then stays known to be linear, which a stored one is not. */
  maxRematerialised: 24,
  vectorising: {
    /** Vectors may cost this much more, since scalar code is often held up by latency, which the costs leave out. */
    bias: 1.25,
    maxStatements: 5000,
    /** A launch with short rows gets a flattened kernel if it fills this many vectors. */
    minFlatSteps: 4,
  },
  interleaving: {
    /** In all the vectors' copies of a body. */
    maxStatements: 800,
    /** The registers that each vector needs, besides those that are live through a loop. */
    temporaries: 2,
    /** A step with this many uniform loads is better wide. */
    uniformLoads: 8,
    /** How many streams through memory a processor's prefetcher follows. */
    maxStreams: 8,
  },
  /** Rows are jammed if that leaves at most `maxShare` of the cost. */
  jamming: { rows: 4, maxShare: 0.7, maxStatements: 300 },
  /** Where the lanes share a work item's trips. But for the last, these decide how its real sums are grouped. */
  sharing: {
    /** The lanes are two vectors, and at least this many. */
    minLanes: 16,
    /** For rows of one length, and for the mean of rows of their own lengths. */
    minTrips: 32,
    minUnevenTrips: 8,
    /** This many work items leave most lanes empty. */
    fewItems: 4,
    /** Of the kernel as it is written. */
    maxStatements: 1000,
    maxJammedStatements: 500,
  },
  /**
   * Where threads share a few long work items. Each loop has `count` slices, of a multiple of `unit` trips: both are powers of
   * two. All these decide how real sums are grouped.
   */
  slices: { maxItems: 16, minTrips: 2 ** 20, count: 64, unit: 64 },
  panels: {
    /** With fewer columns, most lanes are empty, and the trips are a better use of them where that is possible. */
    minColumns: 8,
    /** Fewer rows do not pay for packing, and are only jammed. */
    minRows: 16,
    /** The trips in a stage, if each takes the rows' own operand from another cache line. Later rows then find it there. */
    stridedDepth: 128,
    /** Cheaper work items wait for their stores, so their panels are this short, and lie side by side in a chunk. */
    minTallCycles: 8,
    shortRows: 18,
    /** A panel's packing is paid for by its rows; but there should be this many panels, for many threads. */
    rowsToPay: 48,
    maxRows: 512,
    wanted: 64,
    /** The most rows of a register block, the registers for its temporaries, and the statements in all its rows. */
    maxJam: 6,
    spareRegisters: 2,
    maxStatements: 1200,
  },
  /** Timed on a column sum of 4096 by 4096: stages of 8 to 32 trips did alike, and panels gained up to a page's width. */
  interchange: {
    depth: 16,
    maxColumns: 2048,
    /** With less than any of these, the rows are short runs anyway, or stay in the second cache. */
    minColumns: 256,
    minTrips: 32,
    minElements: 2 ** 19,
    /** Rows that lie closer than this many elements are as good as one run. */
    minPitch: 256,
    /** For a kernel with reductions, whose chunks may not depend on the device's own threads. */
    assumedThreads: 16,
  },
  /** A stage's buffers take a part of the second cache. */
  packing: { maxBytes: 256 * 1024, maxDepth: 1024, maxOperands: 16, maxLoops: 2 },
  unrolling: {
    /** For complete unrolling: the most trips, and the most statements from one loop and from all of a kernel's. */
    maxTrips: 32,
    loopBudget: 400,
    kernelBudget: 1600,
    /** What a `math` statement will become. */
    mathStatements: 50,
    /** The statements of a trip that is unrolled to group its accesses. */
    maxGroupedTrip: 120,
    /** A longer body hides the wait for an accumulated element without rotating among copies of it. */
    maxRotatedBody: 40,
  },
  /** A loop over all lanes is unrolled if a trip defines few values, and so costs less than the loop around it. */
  scalarising: { maxValues: 12, unroll: 8 },
  splitting: {
    /** A remainder by less than this would wrap in too many steps. */
    minPeriod: 256,
    /** A longer body gets only the masked step. */
    maxStatements: 1500,
  },
  predication: {
    /** Divergent code of fewer cycles runs even for no lane, which is quicker than testing. */
    worthSkipping: 10,
    /** The statements of a branch's side, or of a loop, that is emitted in two versions. */
    maxVersioned: 100,
  },
  adaptive: {
    /** Trips from one sample to the next: the fewest that take `sampleCycles`. Primes keep no time with a loop. */
    periods: [61, 127, 251, 509],
    sampleCycles: 1200,
    /** As for vectorising, and larger, since these loops' branches are hard to predict. */
    bias: 2,
    /**
     * Scalars run this many times as long as the debt before vectors are tried again. Trial division lost about 11% to plain
     * scalars at 32, and about 4% at 64.
     */
    patience: 64,
    /** The most cycles that good steps can save up against bad ones. */
    maxCredit: 2 ** 20,
    /** A constant bound above this is only a safety net, and says nothing of the usual trips. */
    maxShortTrips: 512,
    /** A bound from the launch is likely to be near the usual trips, so only a trip that hides the counting is sampled. */
    minTripCycles: 16,
    maxStatements: 400,
  },
  /** Statements run between two polls. A strip takes milliseconds even if every access misses the caches. */
  polling: {
    perItem: 20_000,
    perStrip: 2 ** 19,
    /** An inner loop of no more trips counts as straight code, even where the emitter stops loops by its own means. */
    briefTrips: 32,
    /** A longer one that runs no more statements is not stopped either. In WebAssembly, short sparse rows gained a tenth. */
    briefStatements: 2 ** 17,
  },
  chunks: {
    /** Enough for many threads to share uneven work. Rounding can make up to four times as many. */
    wanted: 1024,
    /** Less work than this is not worth claiming. */
    minCycles: 8000,
    /** A launch must have this many of the widest steps before its chunks grow to hold one. */
    minWideSteps: 16,
    /** Jammed rows whose items cost this much go in tall, narrow tiles, so that what they share stays in the cache. */
    minTallCycles: 8,
  },
  prefetching: {
    /** For rows of about a cache line, these two took a quarter off a sparse product that did not fit the caches. */
    bytesAhead: [512, 576],
    /** For a loop that stores a row after others have read it. Half of this did as well. */
    nextRowBytes: 4096,
  },
  streaming: {
    /** An output this large would push everything else out of the caches, and most of itself. */
    minBytes: 32 * 2 ** 20,
    /** Aligning leaves a few masked steps at the ends of each row, so rows must be long. */
    minColumns: 512,
    minAlignedSteps: 32,
  },
  c: {
    /** Scratch arrays go on the stack up to this total: there the compiler can keep their elements in registers. */
    stackBytes: 32 * 1024,
  },
  wasm: {
    /** Of x86's 16 vector registers, those that loaded values may wait in. */
    maxWaitingRegisters: 10,
    /**
     * Each loop has code to save and restore its live values, which would grow with the square of a kernel. Past
     * `maxLive`, all but `leftLive` move to the frame; they would not have had registers anyway.
     */
    maxLive: 96,
    leftLive: 32,
    /** An engine builds a vector constant in several steps, so this many are built once, on entry. */
    maxHoistedConstants: 128,
    /** The fuel for an atomic or a line of the log, where an instruction takes 1. */
    slowFuel: 20,
  },
} as const;

export const GPU = {
  spread: {
    /** The threads that fill a large GPU. */
    fullDevice: 2 ** 17,
    /** Threads for each row, and the trips from which that many pay. */
    rows: [
      { threads: 8, minTrips: 12 },
      { threads: 32, minTrips: 160 },
      { threads: 64, minTrips: 1024 },
      { threads: 256, minTrips: 2560 },
    ],
    /** Those keep the rows in flight within the first cache. A row that is read once may be this many times as long. */
    singlePass: 3,
    /** Threads for each column. With fewer items than `minItems`, neighbouring items no longer fill a line of the cache. */
    columns: { threads: [16, 64], minItems: 64 },
    /** A thread that is added only to fill the device has at least this many trips. */
    minTripsEach: 8,
    /** A longer body is not copied for each trip of a run. */
    maxUnrolledStatements: 600,
  },
  blocks: {
    /** Fewer items, or a shorter side, fill too few tiles. */
    minItems: 2 ** 14,
    minSide: 16,
    /** A longer body is not copied for a block. */
    maxStatements: 300,
    /** In all the items' copies, with `Math` expanded. Past it, a thread gets fewer items. */
    maxCopiedStatements: 10_000,
    maxUnstagedItems: 16,
    maxCarriedWords: 64,
    multiprocessors: 132,
    /** Each with its time for one item's trip, against the first's. */
    shapes: [
      { threads: [16, 16], items: [8, 8], depth: 16, slowness: 1 },
      { threads: [32, 8], items: [4, 8], depth: 16, slowness: 1.15 },
      { threads: [16, 16], items: [4, 8], depth: 16, slowness: 1.15 },
      { threads: [16, 16], items: [4, 4], depth: 16, slowness: 1.5 },
      { threads: [8, 8], items: [4, 4], depth: 16, slowness: 2.5 },
    ],
    transposing: { threads: [32, 8], items: [2, 8], depth: 1 },
  },
  fragments: {
    /** Fewer trips are mostly padding. */
    minTrips: 32,
    /** Matrix units add 16 trips at a time, and truncate. This many make a block, as in any other sum. */
    block: 4096,
    /** As for blocks. The last fits the least team memory. */
    shapes: [
      { subgroups: [4, 2], items: [64, 64], depth: 64, stages: 3, slowness: 1 },
      { subgroups: [2, 2], items: [64, 64], depth: 64, stages: 3, slowness: 1.03 },
      { subgroups: [4, 2], items: [32, 64], depth: 32, stages: 4, slowness: 1.2 },
      { subgroups: [2, 2], items: [32, 32], depth: 32, stages: 4, slowness: 1.6 },
    ],
    /** For a thread that also holds totals, or operands on their way. */
    maxCrowdedSums: 64,
    crowdedDepth: 32,
  },
  /** The most operations in the unrolled trips of one stage. */
  staging: { maxOperations: 2400 },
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
    /** Several trips' copies of more operations than this, or of slow ones, hide their own loads, and are not copied again. */
    longRun: 56,
    /** The most operations in all the copies of one loop, and in those of one kernel. */
    loopBudget: 320,
    kernelBudget: 1500,
  },
  /** For an outer loop: the most trips that are jammed, and the most statements in the copies of all of a kernel's. */
  jamming: { factor: 16, budget: 320 },
  /** Each lane of a subgroup gets a replica of a private copy of reals, where that many fit. */
  maxReplicas: 32,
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

/** What the tuner tries. The variations for GPUs each won at some size on an H200. */
export const TUNING = {
  /** In trips of all work items. A smaller launch is not even timed. */
  minWork: 2 ** 20,
  /** The least that a work item with a loop is taken to make. */
  assumedTrips: 16,
  /** A longer body takes too long to compile several times. */
  maxStatements: 300,
  /** How many of the cost model's next best shapes are tried. */
  runnersUp: 2,
  staged: [{ depth: 8 }, { threads: [16, 8], items: [8, 8], depth: 8 }],
  transposing: [{ items: [1, 4] }, { depth: 0 }],
  jammed: [{ jam: 8 }, { jam: 2 }, { jam: 1 }],
  interleaved: [{ interleave: 4 }, { interleave: 2 }, { interleave: 1 }],
  columns: [{ depth: 8 }, { depth: 32 }],
  trips: [{ jam: 4 }, { jam: 2 }, { jam: 1 }],
  panels: [
    { depth: 256 },
    { depth: 1024 },
    { jam: 4, interleave: 4 },
    { jam: 8, interleave: 2 },
    { jam: 4, interleave: 2 },
  ],
} as const;
