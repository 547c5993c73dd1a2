import type { LoopRange, NumberArray } from "@offload-ts/core/internal";
import type { TypedArray } from "@offload-ts/core/plugin";

export type ReduceOperator = "+" | "*" | "min" | "max" | "&" | "|" | "^" | "&&" | "||";
export type Reduce = ReduceOperator | Readonly<Record<string, ReduceOperator>>;
export type Contribution = number | boolean | Record<string, number> | undefined;
export type PlainArguments = Record<string, number | bigint | boolean | TypedArray>;

export const REDUCTIONS: Record<ReduceOperator, { identity: number; join: (a: number, b: number) => number }> = {
  "+": { identity: 0, join: (a, b) => a + b },
  "*": { identity: 1, join: (a, b) => a * b },
  min: { identity: Infinity, join: Math.min },
  max: { identity: -Infinity, join: Math.max },
  "&": { identity: -1, join: (a, b) => a & b },
  "|": { identity: 0, join: (a, b) => a | b },
  "^": { identity: 0, join: (a, b) => a ^ b },
  "&&": { identity: 1, join: (a, b) => Number(Boolean(a && b)) },
  "||": { identity: 0, join: (a, b) => Number(Boolean(a || b)) },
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

export function fold(reduce: Reduce | undefined, contributions: readonly Contribution[]): Contribution {
  if (reduce === undefined) return undefined;
  const given = contributions.filter((contribution) => contribution !== undefined);
  if (typeof reduce === "string") {
    const { identity, join } = REDUCTIONS[reduce];
    const total = (given as number[]).reduce((total, value) => join(total, value), identity);
    return reduce === "&&" || reduce === "||" ? total !== 0 : total;
  }
  const field = (key: string): number[] => given.map((record) => (record as Record<string, number>)[key]);
  return Object.fromEntries(Object.entries(reduce).map(([key, op]) => [key, fold(op, field(key)) as number]));
}

/** Runs a loop kernel's body as the ordinary function that it is. */
export function runPlain(
  body: (args: PlainArguments, item: object) => Contribution,
  range: LoopRange,
  args: PlainArguments,
  reduce: Reduce | undefined,
): Contribution {
  const contributions: Contribution[] = [];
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
