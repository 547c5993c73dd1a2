import type { LoopRange, NumberArray } from "@offload-ts/core/internal";
import type { TypedArray } from "@offload-ts/core/plugin";

export type ReduceOperator = "+" | "*" | "min" | "max" | "&" | "|" | "^" | "&&" | "||";
export type ArgOperator = "argmin" | "argmax";
export type Reducer = ReduceOperator | ArgOperator | { identity: unknown; combine(a: never, b: never): unknown };
export type Reduce = Reducer | Readonly<Record<string, Reducer>>;
export type PlainArguments = Record<string, number | bigint | boolean | TypedArray>;

export const REDUCTIONS: Record<ReduceOperator, { identity: number; combine: (a: number, b: number) => number }> = {
  "+": { identity: 0, combine: (a, b) => a + b },
  "*": { identity: 1, combine: (a, b) => a * b },
  min: { identity: Infinity, combine: Math.min },
  max: { identity: -Infinity, combine: Math.max },
  "&": { identity: -1, combine: (a, b) => a & b },
  "|": { identity: 0, combine: (a, b) => a | b },
  "^": { identity: 0, combine: (a, b) => a ^ b },
  "&&": { identity: 1, combine: (a, b) => Number(Boolean(a && b)) },
  "||": { identity: 0, combine: (a, b) => Number(Boolean(a || b)) },
};

/** A polynomial hash, in which every item's place shows. */
export const HASH = {
  identity: { hash: 0, power: 1 },
  combine: (a: { hash: number; power: number }, b: { hash: number; power: number }) => ({
    hash: (Math.imul(a.hash, b.power) + b.hash) | 0,
    power: Math.imul(a.power, b.power),
  }),
};

type Atomic = (array: NumberArray, index: number, value: number, other: number) => number;

function atomic(update: (old: number, value: number, other: number) => number): Atomic {
  return (array, index, value, other) => {
    const old = array[index];
    array[index] = update(old, value, other);
    return old;
  };
}

/** The work item's atomics, for one item at a time. They take BigInts too. */
export const ATOMICS = {
  atomicAdd: atomic((old, value) => old + value),
  atomicMin: atomic((old, value) => (typeof old === "bigint" ? (value - old < 0 ? value : old) : Math.min(old, value))),
  atomicMax: atomic((old, value) => (typeof old === "bigint" ? (value - old > 0 ? value : old) : Math.max(old, value))),
  atomicAnd: atomic((old, value) => old & value),
  atomicOr: atomic((old, value) => old | value),
  atomicXor: atomic((old, value) => old ^ value),
  atomicExchange: atomic((_, value) => value),
  atomicCompareExchange: atomic((old, expected, value) => (old === expected ? value : old)),
};

export function forEachIndex(range: LoopRange, visit: (i: number, j: number, k: number) => void): void {
  const [a, b = 1, c = 1] = typeof range === "number" ? [range] : range;
  for (let i = 0; i < a; i++) for (let j = 0; j < b; j++) for (let k = 0; k < c; k++) visit(i, j, k);
}

/** The lowest index of the best value, or of the first NaN. */
function findBest(op: ArgOperator, values: readonly (number | undefined)[]): { value: number; index: number } {
  const value = fold(op === "argmin" ? "min" : "max", values) as number;
  const index = values.findIndex((each) => each === value || Object.is(each, value));
  return { value: values[index] ?? value, index };
}

export function isReducer(reduce: Reduce): reduce is Reducer {
  return typeof reduce === "string" || typeof reduce.combine === "function";
}

/** There is a contribution for each work item, in their order; undefined for one that gave nothing. */
export function fold(reduce: Reduce | undefined, contributions: readonly unknown[]): unknown {
  if (reduce === undefined) return undefined;
  if (!isReducer(reduce)) {
    const field = (key: string): unknown[] => contributions.map((record) => record && Reflect.get(record, key));
    return Object.fromEntries(Object.entries(reduce).map(([key, reducer]) => [key, fold(reducer, field(key))]));
  }
  if (reduce === "argmin" || reduce === "argmax") return findBest(reduce, contributions as number[]);
  const { identity, combine } = typeof reduce === "string" ? REDUCTIONS[reduce] : reduce;
  const given = contributions.filter((contribution) => contribution !== undefined) as never[];
  const total = given.reduce((total, value) => combine(total as never, value), identity);
  return reduce === "&&" || reduce === "||" ? total !== 0 : total;
}

/** Runs a loop kernel's body as the ordinary function that it is. */
export function runPlain(
  body: (args: PlainArguments, item: object) => unknown,
  range: LoopRange,
  args: PlainArguments,
  reduce: Reduce | undefined,
): unknown {
  const contributions: unknown[] = [];
  const item = { i: 0, j: 0, k: 0, ...ATOMICS };
  forEachIndex(range, (i, j, k) => {
    const contribution = body(args, Object.assign(item, { i, j, k }));
    if (reduce !== undefined) contributions.push(contribution);
  });
  return fold(reduce, contributions);
}

/** The view of another buffer, of the same type as `array`. */
export function viewLike(array: TypedArray, buffer: ArrayBufferLike, byteOffset = 0, length?: number): TypedArray {
  return Reflect.construct(array.constructor, [buffer, byteOffset, length]);
}

/** Copies of the arrays, which overlap as the originals do. */
export function cloneArguments(args: PlainArguments): PlainArguments {
  const copies = new Map<ArrayBufferLike, ArrayBufferLike>();
  const clone = (array: TypedArray): TypedArray => {
    const copy = copies.get(array.buffer) ?? array.buffer.slice(0);
    copies.set(array.buffer, copy);
    return viewLike(array, copy, array.byteOffset, array.length);
  };
  return Object.fromEntries(
    Object.entries(args).map(([name, value]) => [name, typeof value === "object" ? clone(value) : value]),
  );
}
