import type { ErrorCode } from "@offload-ts/core";
import type { NumberArray, NumberType } from "@offload-ts/core/internal";
import { elementTypeOf } from "@offload-ts/core/internal";
import { cloneArguments, fold, isReducer, type Reducer, viewLike } from "../harness/plain.ts";
import { execute } from "./execute.ts";
import { Oracle, VARIED, type Value, View } from "./oracle.ts";
import { type Program, sourceOf } from "./program.ts";
import { ANYTHING, Real, Undecided } from "./reals.ts";
import { isRealType } from "./scope.ts";

/** What the contract allows a launch to do. */
export interface Expectation {
  /** It may reject with one of these. */
  readonly faults: ReadonlySet<ErrorCode>;
  readonly mustFail: boolean;
  /** A device that flushes such numbers to zero may differ. */
  readonly metSubnormal: boolean;
  /** For each array, the elements of its whole buffer. */
  readonly buffers: Readonly<Record<string, ArrayLike<Value>>>;
  /** For each part of the result, by its keys with dots between. */
  readonly results: Readonly<Record<string, Value | boolean>>;
}

export function wholeBuffer(array: NumberArray): NumberArray {
  return viewLike(array, array.buffer, 0, Math.floor(array.buffer.byteLength / array.BYTES_PER_ELEMENT)) as NumberArray;
}

function viewsOf(program: Program, oracle: Oracle): Record<string, unknown> {
  const realBuffers = new Map<ArrayBufferLike, Real[]>();
  const convert = (name: string, value: NumberArray | number | boolean): unknown => {
    if (typeof value !== "object") return name === "r" ? oracle.literal(Number(value)) : value;
    const type = elementTypeOf(value) as NumberType;
    if (isRealType(type) && !realBuffers.has(value.buffer)) {
      realBuffers.set(
        value.buffer,
        Array.from(wholeBuffer(value), (element) => new Real(element)),
      );
    }
    const cells = realBuffers.get(value.buffer) ?? wholeBuffer(value);
    const view = new View(type, cells, value.byteOffset / value.BYTES_PER_ELEMENT, value.length);
    return Object.assign(view, { isArgument: true });
  };
  return Object.fromEntries(
    Object.entries(cloneArguments(program.args)).map(([name, value]) => [
      name,
      convert(name, value as NumberArray | number | boolean),
    ]),
  );
}

/** Pairwise summation errs by at most one rounding for each level; this allows 32 levels. */
function realSum(terms: readonly Real[], { reals }: Oracle): Real {
  const sum = (of: (term: Real) => number): number => terms.reduce((total, term) => total + of(term), 0);
  const size = sum(({ low, high }) => Math.max(Math.abs(low), Math.abs(high)));
  if (!(size < 1e37)) return ANYTHING;
  const error = size * (reals.type === "f32" ? 32 * 2 ** -24 : (32 + terms.length) * 2 ** -53) + 1e-300;
  return new Real(sum(({ low }) => low) - error, sum(({ high }) => high) + error);
}

function reduced(operator: Reducer, given: readonly unknown[], oracle: Oracle): unknown {
  const values = given.filter((value) => value !== undefined) as Value[];
  if (!(values[0] instanceof Real)) {
    const size = operator === "+" ? (values as number[]).reduce((total, value) => total + Math.abs(value), 0) : 0;
    if (size >= 2 ** 53) throw new Undecided();
    return fold(operator, given);
  }
  if (operator === "+") return realSum(values as Real[], oracle);
  return values.reduce((a, b) => oracle.binary(operator as "min" | "max", a, b));
}

function partsOf(result: unknown, path: readonly string[] = []): [string, Value | boolean][] {
  if (typeof result !== "object" || result instanceof Real) return [[path.join("."), result as Value]];
  return Object.entries(result!).flatMap(([key, inner]) => partsOf(inner, [...path, key]));
}

function consult(program: Program, oracle: Oracle): Expectation {
  const { reduce = {} } = program.options;
  const args = viewsOf(program, oracle);
  const returned = execute(program, {
    source: sourceOf(program, "oracle"),
    args,
    oracle,
    item: {},
    fold: (operator, values) => reduced(operator, values, oracle),
    teamArray: (type, length) => oracle.zeros(type, length),
    thrown(error) {
      if (!(error instanceof Error) || error.message !== "planned") throw error;
      oracle.faults.add("THROWN");
    },
  });
  const { faults } = oracle;
  const field = (key: string): unknown[] => returned.map((value) => value && Reflect.get(value, key));
  const views = Object.entries(args).filter((entry): entry is [string, View] => entry[1] instanceof View);
  const results = Object.fromEntries(
    isReducer(reduce)
      ? partsOf(reduced(reduce, returned, oracle))
      : Object.entries(reduce).flatMap(([key, reducer]) => partsOf(reduced(reducer, field(key), oracle), [key])),
  );
  return {
    faults,
    mustFail: faults.has("BOUNDS") || faults.has("THROWN"),
    metSubnormal: oracle.reals.metSubnormal,
    buffers: Object.fromEntries(views.map(([name, view]) => [name, view.cells])),
    results,
  };
}

/** A constant past 2^53 is a double, like the literal that a minifier makes of it. Other scalars tell it from a uniform value. */
function mayHaveConstantOverflow(program: Program, { sites }: Oracle, newOracle: () => Oracle): boolean {
  // In a function, one call may pass a literal while the others vary.
  const hasFunctions = sourceOf(program, "compiler").includes("list) =>");
  const anyInDoubt = (): boolean =>
    sites.some(
      ({ overflows, results }) =>
        overflows.size > 0 && (results.size < VARIED || (hasFunctions && overflows.size === 1)),
    );
  for (let change = 1; change < VARIED && anyInDoubt(); change++) {
    const [other, { args }] = [newOracle(), program];
    consult({ ...program, args: { ...args, w: Number(args.w) ^ change, u: (Number(args.u) ^ change) >>> 0 } }, other);
    other.sites.forEach(({ results, overflows }, site) => {
      if (sites[site]?.overflows.size) for (const overflow of overflows) sites[site].overflows.add(overflow);
      for (const result of results) sites[site]?.results.add(result);
    });
  }
  return anyInDoubt();
}

/** An overflow whose value is never used need not be reported. It is used if another value changes the outcome. */
function settle(program: Program): Expectation {
  const real = program.real ?? "f32";
  // Longer programs would only slow the simulators down.
  const mostSteps = 100_000 + 30 * Number(program.args.n);
  const oracle = new Oracle(real, mostSteps);
  const first = consult(program, oracle);
  if (!first.faults.has("OVERFLOW")) return first;
  if (mayHaveConstantOverflow(program, oracle, () => new Oracle(real, mostSteps))) throw new Undecided();
  const second = consult(program, new Oracle(real, mostSteps, 1));
  const outcome = ({ buffers, results }: Expectation): string =>
    [Object.values(buffers), Object.values(results)].join();
  const mustFail = first.mustFail || second.mustFail || outcome(first) !== outcome(second);
  return { ...first, faults: new Set([...first.faults, ...second.faults]), mustFail };
}

/** Undefined where rounding decides the program's course, it runs too long, or it is unchecked and at fault. */
export function expectationOf(program: Program): Expectation | undefined {
  try {
    const expectation = settle(program);
    if (expectation.faults.size === 0) return expectation;
    if (program.options.unchecked) return undefined;
    // The threads that outlive a fault may read team memory that was never written.
    return program.options.threads
      ? { ...expectation, faults: new Set(["BOUNDS", "OVERFLOW", "THROWN"]) }
      : expectation;
  } catch (error) {
    if (error instanceof Undecided) return undefined;
    throw error;
  }
}
