import {
  Builder,
  expandMath,
  type GlobalArray,
  interpret,
  type KernelIR,
  type MathFunction,
  verify,
} from "../../src/ir/index.ts";
import { type Reals, type RealType, TYPES } from "./samples.ts";

export const BINARY: readonly MathFunction[] = ["atan2", "pow", "hypot", "fmod"];

const cache = new Map<string, KernelIR>();

/** The kernel `got[i] = fn(x[i], y[i])`, with the library's code in place of the call. */
export function expanded(name: MathFunction, type: RealType): KernelIR {
  const key = `${name} ${type}`;
  if (!cache.has(key)) cache.set(key, build(name, type));
  return cache.get(key)!;
}

function build(name: MathFunction, type: RealType): KernelIR {
  const builder = new Builder();
  const arrays = ["got", "x", "y"].map(
    (name, n): GlobalArray => ({
      id: builder.id(),
      name,
      element: type,
      space: "global",
      param: n,
      group: n,
      readOnly: n > 0,
    }),
  );
  const i = builder.input({ what: "index", axis: 0 }, "i32");
  const args = arrays.slice(1, BINARY.includes(name) ? 3 : 2).map((array) => builder.load(array, i));
  builder.store(arrays[0]!, i, builder.math(name, ...args));
  const ir = expandMath({
    name,
    params: arrays.map((array) => ({ name: array.name, array: true, type })),
    threads: undefined,
    rank: 1,
    aligned: true,
    arrays,
    reductions: [],
    sources: [],
    body: builder.list,
    nextId: builder.nextId,
  });
  verify(ir);
  return ir;
}

function unexpected(): never {
  throw new Error("A Math function must not fault, log or reduce");
}

/** Runs the library's function in the interpreter. */
export function evaluate(name: MathFunction, type: RealType, fused: boolean, x: Reals, y: Reals = x): Reals {
  const got = new TYPES[type].Array(x.length);
  const report = { fault: unexpected, log: unexpected, partials: unexpected };
  interpret(expanded(name, type), { range: [x.length, 1, 1], args: [got, x, y], report, fused });
  return got;
}
