/**
 * Cuts a transform into passes over memory, and each pass into steps. Both are Stockham's: with `before` the product of
 * the earlier radices, butterfly j takes the points `j + r * n / radix`, and with k as `j % before` gives the points
 * `(j - k) * radix + k + r * before`. The butterfly of a pass is a column, which a team transforms by steps whose
 * butterflies are in registers.
 */
import type { Manifest } from "@offload-ts/core";
import { MAX_RADIX, type Real } from "./complex.ts";

export interface Step {
  readonly radix: number;
  readonly before: number;
  /** In each column. */
  readonly butterflies: number;
  /** How many butterflies a thread takes. */
  readonly turns: number;
  /** Neighbouring threads have neighbouring columns, or else neighbouring butterflies of one column. */
  readonly byColumns: boolean;
  /** Point r of the team's butterfly w is left in team memory at `start + r * pitch + w`. */
  readonly start: number;
  readonly pitch: number;
}

export interface Pass {
  readonly real: Real;
  /** Of a row. */
  readonly length: number;
  readonly radix: number;
  readonly before: number;
  /** For each team. Where one pass is the whole transform, each is a row. */
  readonly columns: number;
  /** The teams that share a row, where there are several passes. */
  readonly blocks: number;
  /** A team's threads, along x and y. */
  readonly lanes: number;
  readonly groups: number;
  readonly steps: readonly Step[];
  /** The points that team memory holds. */
  readonly slots: number;
}

interface Traits {
  readonly lanes: number;
  readonly maxThreads: number;
  /** What a team takes of short rows, and of a longer one; and the most that it may. */
  readonly rowPoints: number;
  readonly columnPoints: number;
  readonly maxPoints: number;
  /** The shortest run of memory that a pass may read or write. */
  readonly minRunBytes: number;
  /** With two, no point need be kept across a barrier, where a CPU would store it. */
  readonly buffers: 1 | 2;
}

/** The GPU's were timed on an H200, and the CPU's on a Xeon with AVX-512. */
const TRAITS: Readonly<Record<Manifest["kind"], Traits>> = {
  gpu: {
    lanes: 32,
    maxThreads: 512,
    rowPoints: 2048,
    columnPoints: 2048,
    maxPoints: 8192,
    minRunBytes: 64,
    buffers: 1,
  },
  cpu: {
    lanes: 16,
    maxThreads: 1024,
    rowPoints: 1024,
    columnPoints: 16384,
    maxPoints: 16384,
    minRunBytes: 256,
    buffers: 2,
  },
};

const PRIMES = [13, 11, 7, 5, 3, 2];
/** Of a GPU's team memory. */
const BANKS = 32;
/** The team memory that is left to the runtime. */
const RESERVED_BYTES = 256;

/** Those that have a butterfly, the largest first. */
function smallPrimesOf(length: number): number[] {
  const prime = PRIMES.find((each) => length % each === 0);
  return prime === undefined ? [] : [prime, ...smallPrimesOf(length / prime)];
}

function productOf(factors: readonly number[]): number {
  return factors.reduce((product, factor) => product * factor, 1);
}

/** Whether a length, of 1 or more, has only prime factors that have a butterfly. */
export function isSmooth(length: number): boolean {
  return productOf(smallPrimesOf(length)) === length;
}

/** A smooth length as few factors of about one size, the largest first. */
function factorsOf(length: number, most: number): number[] {
  for (let count = 1; ; count++) {
    const factors = new Array<number>(count).fill(1);
    for (const prime of smallPrimesOf(length)) {
      factors[count - 1]! *= prime;
      factors.sort((one, other) => other - one);
    }
    if (factors[0]! <= most) return factors;
  }
}

function floorToPowerOfTwo(value: number): number {
  return 2 ** Math.floor(Math.log2(value));
}

/**
 * What a step's pitch should leave when divided by the banks, so that the next step's neighbouring threads read
 * different ones. Those take a run of one point of the butterflies, and then a run of the next point.
 */
function skewOf(step: Omit<Step, "start" | "pitch">, next: Omit<Step, "start" | "pitch">, columns: number): number {
  if (next.byColumns) return columns;
  if (step.before > 1) return step.before;
  return step.byColumns && next.butterflies > step.radix ? 1 : Math.max(1, Math.floor(BANKS / step.radix));
}

function planSteps(
  { length, radix, before, columns }: Pick<Pass, "length" | "radix" | "before" | "columns">,
  { lanes, maxThreads, buffers }: Traits,
): Pick<Pass, "groups" | "steps" | "slots"> {
  const radices = factorsOf(radix, MAX_RADIX);
  const fewest = (columns * radix) / radices[0]!;
  const groups = Math.ceil(fewest / Math.ceil(fewest / maxThreads) / lanes);
  // Neighbouring threads follow memory: the input's in the first step, and the output's after it.
  const shapes = radices.map((own, at) => ({
    radix: own,
    before: productOf(radices.slice(0, at)),
    butterflies: radix / own,
    turns: Math.ceil((columns * radix) / own / (groups * lanes)),
    byColumns: at === 0 ? radix < length : before > 1,
  }));
  const pitches = shapes.slice(0, -1).map((step, at) => {
    const skew = buffers === 1 ? skewOf(step, shapes[at + 1]!, columns) % BANKS : lanes;
    return Math.ceil((columns * step.butterflies) / BANKS) * BANKS + skew;
  });
  const size = Math.max(1, ...pitches.map((pitch, at) => pitch * radices[at]!));
  const steps = shapes.map((step, at) => ({ ...step, start: (at % buffers) * size, pitch: pitches[at] ?? 0 }));
  return { groups, steps, slots: size * Math.max(1, Math.min(buffers, pitches.length)) };
}

/** The passes for rows of a smooth length: as few as the device's team memory allows. */
export function planPasses(length: number, real: Real, { kind, limits }: Manifest): Pass[] {
  const { teamSize, threadsPerTeam, teamMemoryBytes } = limits;
  const lanes = Math.min(TRAITS[kind].lanes, floorToPowerOfTwo(Math.min(teamSize[0], threadsPerTeam)));
  const threads = Math.min(TRAITS[kind].maxThreads, threadsPerTeam, lanes * teamSize[1]);
  const traits = { ...TRAITS[kind], lanes, maxThreads: floorToPowerOfTwo(threads) };
  const pointBytes = real === "f32" ? 8 : 16;
  const room = (teamMemoryBytes - RESERVED_BYTES) / pointBytes / traits.buffers - MAX_RADIX * 2 * BANKS;
  // Where team memory is too small to use, each pass is a single step.
  const hasRoom = room >= MAX_RADIX ** 2;
  const maxPoints = Math.min(traits.maxPoints, traits.maxThreads * MAX_RADIX, hasRoom ? room : Infinity);
  const maxRadix = hasRoom ? Math.max(MAX_RADIX, maxPoints / (traits.minRunBytes / pointBytes)) : MAX_RADIX;
  const radices = hasRoom && length <= maxPoints ? [length] : factorsOf(length, maxRadix);

  return radices.map((radix, at) => {
    const [points, least] =
      radix === length ? [traits.rowPoints, 1] : [traits.columnPoints, traits.minRunBytes / pointBytes];
    const most = radix === length ? Infinity : length / radix;
    const columns = floorToPowerOfTwo(Math.min(Math.max(points / radix, least), maxPoints / radix, most));
    const shape = { length, radix, before: productOf(radices.slice(0, at)), columns };
    return { ...shape, real, lanes, blocks: Math.ceil(length / radix / columns), ...planSteps(shape, traits) };
  });
}
