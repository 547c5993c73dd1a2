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

export class Vector {
  static readonly UP: Vector = new Vector(0, 1);
  x: number;
  y: number;

  constructor(x: number, y: number) {
    this.x = x;
    this.y = y;
  }

  get size(): number {
    return Math.abs(this.x) + Math.abs(this.y);
  }

  plus(other: Vector): Vector {
    return new Vector(this.x + other.x, this.y + other.y);
  }

  scaled(factor: number): Vector {
    return new Vector(this.x * factor, this.y * factor);
  }

  dot(other: Vector): number {
    return this.x * other.x + this.y * other.y;
  }
}
