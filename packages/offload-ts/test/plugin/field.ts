import { vec3 } from "gl-matrix";
import { createNoise2D } from "simplex-noise";

enum Axis {
  X,
  Y,
}

let state = 1;
function random(): number {
  state = (state * 48271) % 2147483647;
  return state / 2147483647;
}

export const noise = createNoise2D(random);
export const settings = { gain: 1 };

export function height<T extends number>(x: T, y: number): number {
  const normal = vec3.normalize(vec3.create(), vec3.cross(vec3.create(), [x, y, 1], [0, 1, 2]));
  return settings.gain * noise(x, y) + normal[Axis.Y]!;
}

export function unreached(): string {
  return "no kernel names this";
}

export function outside(values: Float32Array, at: number): number {
  const next = (at as number) + 1;
  return (values[0] as number) + values[next]!;
}
