/** Functions and constants that kernels import, so that each build tool's spelling of an import is tried. */
import { helper } from "@offload-ts/compiler";

export const GRAVITY = 9.75;
export const PRIMES = Int32Array.of(2, 3, 5, 7, 11);

const LIMIT = 10;

export function clamp(value: number, low: number, high: number): number {
  return Math.min(Math.max(value, low), high);
}

export const square = (value: number): number => value * value;

/** Has outer names of its own, one of which no other module can name. */
export const boundedSquare = helper(
  (value: number): number => clamp(square(value), 0, LIMIT),
  () => [clamp, square, LIMIT],
);

export default function triple(value: number): number {
  return 3 * value;
}
