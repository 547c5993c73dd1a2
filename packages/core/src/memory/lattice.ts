/** Where the elements of a shaped array lie in memory, and strided copies between them on the host. */
import type { DopeVector } from "../data/shaped.ts";
import type { ByteRange } from "../range-set.ts";
import type { HostBuffer } from "./host-buffer.ts";

/** All in bytes, but for the shape. No axis is empty. */
export interface Lattice {
  /** The start of the element whose subscripts are all 0. */
  readonly origin: number;
  /** Of one element. */
  readonly size: number;
  readonly shape: readonly number[];
  readonly stride: readonly number[];
}

export interface HostLattice extends Lattice {
  readonly owner: HostBuffer;
}

/** `start` is the first byte of the array that the dope vector describes. */
export function latticeOf({ shape, stride, offset }: DopeVector, start: number, size: number): Lattice {
  return { origin: start + offset * size, size, shape, stride: stride.map((step) => step * size) };
}

/** From its lowest byte to its highest. */
export function extentOf({ origin, size, shape, stride }: Lattice): ByteRange {
  const reaches = shape.map((extent, axis) => (extent - 1) * stride[axis]!);
  return {
    start: reaches.reduce((low, reach) => low + Math.min(reach, 0), origin),
    end: reaches.reduce((high, reach) => high + Math.max(reach, 0), origin + size),
  };
}

/** One loop of a strided copy. */
interface Loop {
  readonly trips: number;
  readonly toStep: number;
  readonly fromStep: number;
}

/** A strided copy as a nest of loops, the innermost first, around a copy of `bytes` neighbouring bytes. */
export interface Runs {
  readonly to: number;
  readonly from: number;
  readonly bytes: number;
  readonly loops: readonly Loop[];
  readonly count: number;
}

/** Loop interchange and coalescing: the destination is written in rising order, in runs as long as both sides allow. */
export function runsOf(target: Lattice, source: Lattice): Runs {
  let [to, from, bytes] = [target.origin, source.origin, target.size];
  const all = target.shape.flatMap((trips, axis): Loop[] => {
    const [toStep, fromStep] = [target.stride[axis]!, source.stride[axis]!];
    if (trips === 1 || toStep === 0) return [];
    if (toStep > 0) return [{ trips, toStep, fromStep }];
    to += (trips - 1) * toStep;
    from += (trips - 1) * fromStep;
    return [{ trips, toStep: -toStep, fromStep: -fromStep }];
  });
  const loops: Loop[] = [];
  for (const loop of all.sort((a, b) => a.toStep - b.toStep)) {
    const { trips, toStep, fromStep } = loop;
    if (loops.length === 0 && toStep === fromStep && toStep <= bytes) bytes += (trips - 1) * toStep;
    else loops.push(loop);
  }
  return { to, from, bytes, loops, count: loops.reduce((count, { trips }) => count * trips, 1) };
}

/** Where each trip of a nest starts, in the destination and in the source. */
export function* startsOf({ to, from, loops }: Pick<Runs, "to" | "from" | "loops">): Generator<[number, number]> {
  const outer = loops.at(-1);
  if (outer === undefined) return yield [to, from];
  const inner = loops.slice(0, -1);
  for (let trip = 0; trip < outer.trips; trip++) {
    yield* startsOf({ to: to + trip * outer.toStep, from: from + trip * outer.fromStep, loops: inner });
  }
}

/** From this many bytes, a run is worth a call to `set`. */
const LONG_RUN = 256;

const WORDS = [Uint32Array, Uint16Array, Uint8Array];

/** The two have one shape, and do not overlap. Bits are moved as integers, so that a NaN keeps its own. */
export function copyElements(target: HostLattice, source: HostLattice): void {
  const runs = runsOf(target, source);
  const { bytes, loops } = runs;
  const sizes = [runs.to, runs.from, bytes, ...loops.flatMap(({ toStep, fromStep }) => [toStep, fromStep])];
  const Words = WORDS.find(({ BYTES_PER_ELEMENT }) => sizes.every((size) => size % BYTES_PER_ELEMENT === 0))!;
  const unit = Words.BYTES_PER_ELEMENT;
  const wordsOf = (lattice: HostLattice) => {
    const { start, end } = extentOf(lattice);
    lattice.owner.checkAttached(end);
    const first = Math.ceil(start / unit);
    return [
      new Words(lattice.owner.buffer as ArrayBuffer, first * unit, Math.floor(end / unit) - first),
      first,
    ] as const;
  };
  const [[to, toFirst], [from, fromFirst]] = [wordsOf(target), wordsOf(source)];
  const [{ trips, toStep, fromStep } = { trips: 1, toStep: 0, fromStep: 0 }, ...outer] = loops;
  const [words, toWords, fromWords] = [bytes / unit, toStep / unit, fromStep / unit];
  for (const [toStart, fromStart] of startsOf({ ...runs, loops: outer })) {
    let [toAt, fromAt] = [toStart / unit - toFirst, fromStart / unit - fromFirst];
    for (let trip = 0; trip < trips; trip++, toAt += toWords, fromAt += fromWords) {
      if (bytes >= LONG_RUN) to.set(from.subarray(fromAt, fromAt + words), toAt);
      else for (let word = 0; word < words; word++) to[toAt + word] = from[fromAt + word]!;
    }
  }
}
