import type { Kind, Size } from "./benchmark.ts";

/** What each axis gains in an odd problem, so that 2048 by 2048 becomes 2047 by 2049. */
const ODD_OFFSETS = [-1, 1, 3, -3];

type Extents<Shape> = { [Axis in keyof Shape]: number };

/** A problem's extents, from a table whose full sizes are even. */
export function shapeOf<Shape extends number[]>(
  size: Size,
  odd: boolean,
  table: { small: [...Shape] } & Record<Kind, NoInfer<Extents<Shape>>>,
): Extents<Shape> {
  const shape: number[] = table[size];
  return (odd && size !== "small" ? shape.map((extent, axis) => extent + ODD_OFFSETS[axis]!) : shape) as Extents<Shape>;
}

/** The same, for a problem with one extent. */
export function lengthOf(size: Size, odd: boolean, { small, cpu, gpu }: Record<Size, number>): number {
  return shapeOf(size, odd, { small: [small], cpu: [cpu], gpu: [gpu] })[0];
}
