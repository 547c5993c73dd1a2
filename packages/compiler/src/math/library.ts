/**
 * `Math`, in the kernel language. An entry is compiled unchecked, with its own type for all fractional arithmetic, and
 * is inlined at each call. It must be accurate whether `mulAdd` rounds once or twice. Common paths choose with `?:`
 * between cheap values, which needs no branch (a division or a root there would); an `if` guards what is rare.
 */
import type { MathFunction } from "../ir/types.ts";
import { arcs } from "./arcs.ts";
import { exponentials } from "./exponential.ts";
import { logarithms } from "./logarithm.ts";
import { power } from "./power.ts";
import { DOUBLE, type Real, SINGLE } from "./real.ts";
import { remainder } from "./remainder.ts";
import { roots } from "./roots.ts";
import { trigonometry } from "./trigonometry.ts";

export type Fn = (...args: number[]) => number;

function functionsOf(real: Real): Record<MathFunction, Fn> {
  return {
    ...trigonometry(real),
    ...arcs(real),
    ...exponentials(real),
    ...logarithms(real),
    ...roots(real),
    pow: power(real),
    fmod: remainder(real),
  };
}

const single = functionsOf(SINGLE);
const double = functionsOf(DOUBLE);
const names = Object.keys(single) as MathFunction[];

export const LIBRARY = Object.fromEntries(
  names.map((name) => [name, { f32: single[name], f64: double[name] }]),
) as Record<MathFunction, { f32: Fn; f64: Fn }>;
