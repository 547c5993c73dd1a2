/** Benchmarks whose kernel is the textbook loop. Its body is JavaScript, so it is also its own reference, in f64. */
import { type Kernel, kernel } from "offload-ts";
import { type Args, type Benchmark, type Check, type NumberArray, POISON, type Size } from "./benchmark.ts";

type Item = { i: number; j: number; k: number };
type Range = [number] | [number, number] | [number, number, number];

export interface PlainLoop<A extends Args> extends Pick<Benchmark<A>, "name" | "twin" | "params" | "boundBy"> {
  /** The one array that it writes. Work items write all of it, each its own elements, and never the poison's value. */
  readonly output: keyof A & string;
  readonly body: (args: A, item: Item) => void;
  /** Random data. */
  data(size: Size, odd: boolean): A;
  range(args: A): Range;
  flops(args: A): number;
  /** How far an element of the output may be from its expected value. By default it must be exact. */
  tolerance?(args: A, element: { index: number; expected: number }): number;
  /** For work items so unlike each other that a sample could miss the hard ones. */
  readonly checkEveryItem?: boolean;
}

const SAMPLES = 2048;
const SEED = 0x2545f491;

/** For an f32 sum of that many terms of up to 1 in size and of either sign, in any order. One term is far larger. */
export function sumTolerance(terms: number): number {
  return 1e-6 * terms;
}

export function plainLoop<A extends Args>(loop: PlainLoop<A>): Benchmark<A> {
  const { name, twin, params, boundBy, output, body } = loop;
  return {
    name,
    ...(twin !== undefined && { twin }),
    params,
    kernel: kernel(params as never, body as never, { name }) as Kernel,
    outputs: [output],
    boundBy,
    problem(size, odd) {
      const args = loop.data(size, odd);
      const bytes = Object.values(args).reduce<number>((sum, arg) => sum + ((arg as NumberArray).byteLength ?? 0), 0);
      const range = loop.range(args);
      return { range: range.length === 1 ? range[0] : range, args, bytes, flops: loop.flops(args) };
    },
    javascript(args) {
      runEveryItem(loop, args);
      return undefined;
    },
    checker: (args) => checkerOf(loop, args),
  };
}

function runEveryItem<A extends Args>({ body, range }: PlainLoop<A>, args: A): void {
  const [outer, middle = 1, inner = 1] = range(args);
  const item = { i: 0, j: 0, k: 0 };
  for (item.i = 0; item.i < outer; item.i++) {
    for (item.j = 0; item.j < middle; item.j++) {
      for (item.k = 0; item.k < inner; item.k++) body(args, item);
    }
  }
}

/** A quarter of the coordinates are at an end of their axis, where remainder loops and padding go wrong. */
function runSample<A extends Args>({ body, range }: PlainLoop<A>, args: A): void {
  let state = SEED;
  // Marsaglia's xorshift32.
  function below(limit: number): number {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return Math.floor(((state >>> 0) / 2 ** 32) * limit);
  }
  const coordinate = (extent: number): number => [0, extent - 1][below(8)] ?? below(extent);
  for (let sample = 0; sample < SAMPLES; sample++) {
    const [i, j = 0, k = 0] = range(args).map(coordinate);
    body(args, { i: i!, j, k });
  }
}

/** Every element must have been written, and those of a sample of work items must be right. */
function checkerOf<A extends Args>(loop: PlainLoop<A>, args: A): Check<A> {
  const { output } = loop;
  const reference = (args[output] as NumberArray).slice().fill(POISON);
  const poison = reference[0]!;
  const items = loop.range(args).reduce((product, extent) => product * extent);
  const run = loop.checkEveryItem || items <= 4 * SAMPLES ? runEveryItem : runSample;
  run(loop, { ...args, [output]: reference });
  const elements = writtenElements(reference, poison);

  return (outcome) => {
    const actual = outcome.args[output] as NumberArray;
    if (actual.includes(poison)) return `${output}[${actual.indexOf(poison)}] was not written`;
    if (actual.includes(Number.NaN)) return `${output} has a NaN`;
    const wrong = elements.find(
      (element) => Math.abs(actual[element.index]! - element.expected) > (loop.tolerance?.(args, element) ?? 0),
    );
    return wrong && `${output}[${wrong.index}] is ${actual[wrong.index]}, not ${wrong.expected}`;
  };
}

/** Read in pieces of one type, since a loop that has seen many types is ten times slower. */
function writtenElements(array: NumberArray, poison: number): { index: number; expected: number }[] {
  const elements = [];
  const piece = new Float64Array(4096);
  for (let start = 0; start < array.length; start += piece.length) {
    piece.fill(poison).set(array.subarray(start, start + piece.length));
    for (let i = 0; i < piece.length; i++) {
      if (piece[i] !== poison) elements.push({ index: start + i, expected: piece[i]! });
    }
  }
  return elements;
}
