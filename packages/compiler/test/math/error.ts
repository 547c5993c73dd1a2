import { Decimal } from "decimal.js";
import type { MathFunction } from "../../src/ir/types.ts";
import { type Reals, type RealType, TYPES } from "./samples.ts";

const Big = Decimal.clone({ precision: 60 });

export function javascript(name: MathFunction, x: number, y: number): number {
  if (name === "fmod") return x % y;
  return name === "pow" || name === "atan2" || name === "hypot" ? Math[name](x, y) : Math[name](x);
}

/** Whole numbers keep every digit, since all of them matter to a sine. */
function big(x: number): Decimal {
  return new Big(Number.isInteger(x) ? BigInt(x).toString() : x.toPrecision(60));
}

/** The true value to well over 20 digits. */
function precise(name: Exclude<MathFunction, "fmod">, x: number, y: number): Decimal {
  const value = big(x);
  if (name === "pow" || name === "atan2" || name === "hypot") return Big[name](value, big(y));
  if (Math.abs(x) < 1e-30 && (name === "expm1" || name === "log1p")) return value;
  if (name === "expm1") return value.exp().minus(1);
  if (name === "log1p") return value.plus(1).ln();
  if (name === "tan") return value.sin().div(value.cos());
  if (name === "tanh" && Math.abs(x) > 100) return new Big(Math.sign(x));
  return Big[name === "log" ? "ln" : name](value);
}

/** The gap between the reals around `x`. */
function ulp(x: number, type: RealType): number {
  const { precision, bias } = TYPES[type];
  const guess = Math.floor(Math.log2(Math.abs(x)));
  const exponent = 2 ** guess > Math.abs(x) ? guess - 1 : guess;
  return 2 ** (Math.max(exponent, 1 - bias) + 1 - precision);
}

/** In units in the last place. NaN, infinities and the sign of a zero must match. */
export function distance(got: number, expected: number, type: RealType): number {
  const rounded = TYPES[type].round(expected);
  if (!Number.isFinite(got) || !Number.isFinite(rounded) || (got === 0 && rounded === 0)) {
    return Object.is(got, rounded) ? 0 : Infinity;
  }
  return Math.abs(got - expected) / ulp(expected, type);
}

export interface Worst {
  error: number;
  x: number;
  y: number;
  got: number;
}

/**
 * The largest error among the results. JavaScript's own `Math` is exact enough to judge f32. For f64 it only picks the
 * suspects, which are then measured against decimal arithmetic: those furthest from it, and, since its own error may
 * be what puts them there, as many again of the first that differ at all.
 */
export function worstError(
  name: MathFunction,
  type: RealType,
  run: Record<"x" | "y" | "got", Reals>,
  suspects: number,
): Worst {
  const { x, y, got } = run;
  const errors = Float64Array.from(got, (value, n) => distance(value, javascript(name, x[n]!, y[n]!), type));
  const cutoff = errors.slice().sort().at(-Math.min(suspects, errors.length))!;
  const picked: Worst[] = [];
  let [ties, differing] = [0, 0];
  errors.forEach((error, n) => {
    const isFar = error > cutoff || (error === cutoff && ties++ < suspects);
    if (isFar || (error > 0 && differing++ < suspects)) picked.push({ error, x: x[n]!, y: y[n]!, got: got[n]! });
  });
  if (type === "f64" && name !== "fmod") {
    for (const suspect of picked.filter(({ error }) => error > 0 && error < Infinity)) {
      const truth = precise(name, suspect.x, suspect.y);
      suspect.error = big(suspect.got)
        .minus(truth)
        .abs()
        .div(big(ulp(truth.toNumber(), type)))
        .toNumber();
    }
  }
  return picked.reduce((worst, suspect) => (suspect.error > worst.error ? suspect : worst));
}
