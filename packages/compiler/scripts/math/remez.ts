import { Decimal } from "decimal.js";

/** Numbers with enough digits that their own rounding never shows in an f64. */
export const Big = Decimal.clone({ precision: 60 });

export interface Problem {
  readonly from: number;
  readonly to: number;
  /** What the polynomial should equal. It is never asked for 0 or for an end of the interval. */
  target(x: Decimal): Decimal;
  /** Turns an error of the polynomial into a relative error of the function that uses it. */
  weight(x: Decimal): Decimal;
}

interface Point {
  readonly x: Decimal;
  readonly target: Decimal;
  readonly weight: Decimal;
}

export interface Fit {
  /** Lowest power first. */
  readonly coefficients: Decimal[];
  readonly error: number;
}

const GRID = 400;
const MOST_TERMS = 20;
const ROUNDS = 8;

/** The minimax polynomial with the fewest terms whose weighted error is within `tolerance`. */
export function shortestFit(problem: Problem, tolerance: number): Fit {
  const grid = Array.from({ length: GRID }, (_, n): Point => {
    const share = (1 - Math.cos((Math.PI * (n + 0.5)) / GRID)) / 2;
    const x = new Big(problem.from + share * (problem.to - problem.from));
    return { x, target: problem.target(x), weight: problem.weight(x).abs() };
  });
  for (let terms = 2; terms <= MOST_TERMS; terms++) {
    const fit = remez(grid, terms);
    if (fit.error <= tolerance) return fit;
  }
  throw new Error(`No polynomial of ${MOST_TERMS} terms is within ${tolerance}`);
}

/** Remez's exchange: level the error on a few points, move them to the peaks of the error, and repeat. */
function remez(grid: Point[], terms: number): Fit {
  let reference = Array.from({ length: terms + 1 }, (_, n) => grid[Math.floor(((n + 0.7) / (terms + 1)) * GRID)]!);
  for (let round = 1; ; round++) {
    const coefficients = level(reference);
    const errors = grid.map(({ x, target, weight }) =>
      evaluate(coefficients, x).minus(target).times(weight).toNumber(),
    );
    if (round === ROUNDS) return { coefficients, error: Math.max(...errors.map(Math.abs)) };
    reference = peaks(errors, terms + 1).map((n) => grid[n]!);
  }
}

function evaluate(coefficients: Decimal[], x: Decimal): Decimal {
  return coefficients.reduceRight((sum, coefficient) => sum.times(x).plus(coefficient));
}

/** The polynomial whose weighted errors at these points have one size and alternating signs. */
function level(points: Point[]): Decimal[] {
  const rows = points.map(({ x, target, weight }, n) => [
    ...points.slice(1).map((_, power) => x.pow(power)),
    new Big((-1) ** n).div(weight),
    target,
  ]);
  rows.forEach((_, column) => {
    const pivot = rows[column]!.map((entry) => entry.div(rows[column]![column]!));
    rows.forEach((row, n) => {
      rows[n] = n === column ? pivot : row.map((entry, m) => entry.minus(pivot[m]!.times(row[column]!)));
    });
  });
  return rows.slice(0, -1).map((row) => row.at(-1)!);
}

/** Where the error peaks, with alternating signs. */
function peaks(errors: number[], count: number): number[] {
  const size = (n: number): number => Math.abs(errors[n]!);
  const found = [0];
  errors.forEach((error, n) => {
    const last = found.at(-1)!;
    if (Math.sign(error) !== Math.sign(errors[last]!)) found.push(n);
    else if (size(n) > size(last)) found[found.length - 1] = n;
  });
  while (found.length > count) found.splice(size(found[0]!) < size(found.at(-1)!) ? 0 : -1, 1);
  return found;
}
