/** The other side of the comparison: a stand-in for a device that calls each kernel's body in ordinary loops. */

import type { LoopRange, NumberArray } from "@offload-ts/core/internal";
import { ARRAY_CLASSES, type ElementType, type TypedArray } from "@offload-ts/core/plugin";
import type { StructType } from "offload-ts";
import { withPlainData } from "./plain-data.ts";
import type { Recorded } from "./recorder.ts";

type Combine = (left: number, right: number) => number;

const REDUCTIONS = {
  "+": [0, (left, right) => left + right],
  "*": [1, (left, right) => left * right],
  min: [Infinity, Math.min],
  max: [-Infinity, Math.max],
  "&": [-1, (left, right) => left & right],
  "|": [0, (left, right) => left | right],
  "^": [0, (left, right) => left ^ right],
} satisfies Record<string, [identity: number, Combine]>;

interface Monoid<T = unknown> {
  readonly identity: T;
  combine(total: T, value: unknown, index: number): T;
}

function best(identity: number, isBetter: (a: number, b: number) => boolean): Monoid<{ value: number; index: number }> {
  return {
    identity: { value: identity, index: -1 },
    combine(total, value: number, index) {
      const isFirstNaN = Number.isNaN(value) && !Number.isNaN(total.value);
      return total.index < 0 || isFirstNaN || isBetter(value, total.value) ? { value, index } : total;
    },
  };
}

const MONOIDS: Record<string, Monoid> = {
  ...Object.fromEntries(
    Object.entries(REDUCTIONS).map(([name, [identity, combine]]) => [
      name,
      { identity, combine: (total: number, value: number) => combine(total, value) },
    ]),
  ),
  "&&": { identity: true, combine: (total, value) => Boolean(total && value) },
  "||": { identity: false, combine: (total, value) => Boolean(total || value) },
  argmin: best(Infinity, (a, b) => a < b),
  argmax: best(-Infinity, (a, b) => a > b),
};

function atomic(combine: Combine): (array: NumberArray, index: number, value: number) => number {
  return (array, index, value) => {
    const old = array[index]!;
    array[index] = combine(old, value);
    return old;
  };
}

const ATOMICS = {
  atomicAdd: atomic(REDUCTIONS["+"][1]),
  atomicMin: atomic(Math.min),
  atomicMax: atomic(Math.max),
  atomicAnd: atomic(REDUCTIONS["&"][1]),
  atomicOr: atomic(REDUCTIONS["|"][1]),
  atomicXor: atomic(REDUCTIONS["^"][1]),
  atomicExchange: atomic((_old, value) => value),
  atomicCompareExchange: (array: NumberArray, index: number, expected: number, value: number): number =>
    atomic((old) => (old === expected ? value : old))(array, index, value),
};

interface Total {
  add(contribution: unknown, index: number): void;
  result(): unknown;
}

function totalOf({ identity, combine }: Monoid): Total {
  let total = identity;
  return { add: (value, index) => (total = combine(total, value, index)), result: () => total };
}

function totalFor(reduce: NonNullable<Recorded["options"]["reduce"]>): Total {
  if (typeof reduce === "string") return totalOf(MONOIDS[reduce]!);
  const { identity, combine } = reduce;
  if (typeof combine === "function") return totalOf({ identity, combine: (total, value) => combine(total, value) });
  const parts = Object.entries(reduce as Record<string, typeof reduce>).map(([key, operator]) => ({
    key,
    total: totalFor(operator),
  }));
  return {
    add(record, index) {
      for (const { key, total } of parts) total.add((record as Record<string, unknown>)[key], index);
    },
    result: () => Object.fromEntries(parts.map(({ key, total }) => [key, total.result()])),
  };
}

function loop({ body, options: { reduce } }: Recorded, range: LoopRange, args: object): unknown {
  const [endI, endJ = 1, endK = 1] = typeof range === "number" ? [range] : range;
  const total = reduce && totalFor(reduce);
  // One object serves every call, so that the time is the body's and not the collector's.
  const item = { i: 0, j: 0, k: 0, ...ATOMICS };
  for (item.i = 0; item.i < endI; item.i++) {
    for (item.j = 0; item.j < endJ; item.j++) {
      for (item.k = 0; item.k < endK; item.k++) {
        const contribution = body(args, item);
        if (total !== undefined && contribution !== undefined)
          total.add(contribution, (item.i * endJ + item.j) * endK + item.k);
      }
    }
  }
  return total?.result();
}

function alloc(type: ElementType | StructType, length: number): object {
  const free = (): void => {};
  if (typeof type !== "string") return Object.setPrototypeOf({ free, [Symbol.dispose]: free }, type.alloc(length));
  return Object.assign(new ARRAY_CLASSES[type](length), { type, free, [Symbol.dispose]: free });
}

function store(into: object, result: unknown): void {
  if (ArrayBuffer.isView(into)) (into as NumberArray)[0] = Number(result);
  else for (const [key, inner] of Object.entries(into)) store(inner, (result as Record<string, unknown>)[key]);
}

/** Every array is where the kernels need it, and every operation is complete when its call returns. */
export function plainDevice(kernels: ReadonlyMap<object, Recorded>): object {
  const nothing = async (): Promise<void> => {};
  const device = {
    async run(kernel: object, range: LoopRange, args: object, { into }: { into?: object } = {}) {
      const recorded = kernels.get(kernel)!;
      const result = withPlainData(recorded.params, args, (plain) => loop(recorded, range, plain));
      return into === undefined ? result : store(into, result);
    },
    graph(record: (queue: object) => void) {
      const calls: (() => Promise<unknown>)[] = [];
      const recording =
        (name: "run" | "copy" | "fill") =>
        (...args: unknown[]): void => {
          const fixed = args.map((arg, at) => (name === "run" && at === 2 ? { ...(arg as object) } : arg));
          calls.push(() => Reflect.apply(device[name], device, fixed));
        };
      record({ run: recording("run"), copy: recording("copy"), fill: recording("fill") });
      async function run({ times = 1 } = {}): Promise<void> {
        let last: Promise<unknown> | undefined;
        // Each call is complete when it returns, so none is awaited before the next.
        for (let time = 0; time < times; time++) for (const call of calls) last = call();
        await last;
      }
      return { run, free: nothing, [Symbol.dispose]: nothing };
    },
    data: async (_clauses: object, region: () => unknown) => region(),
    copy: async (destination: TypedArray, source: TypedArray) => destination.set(source as never),
    fill: async (array: TypedArray, value: number | bigint) => void array.fill(value as never),
    callback: async (fn: () => unknown) => fn(),
    queue: (): object => device,
    alloc,
    allocShared: alloc,
    enter: nothing,
    exit: nothing,
    update: nothing,
    waitFor: nothing,
    finish: nothing,
  };
  return device;
}
