import { type Device, kernel } from "offload-ts";
import type { Sample } from "./sample.ts";

function potentialAt(i: number, x: Float32Array, y: Float32Array): number {
  let sum = 0;
  for (let other = 0; other < x.length; other++) {
    const dx = x[other]! - x[i]!;
    const dy = y[other]! - y[i]!;
    sum += 1 / Math.sqrt(dx * dx + dy * dy + 0.01);
  }
  return sum;
}

const potentials = kernel(
  { x: "f32[]", y: "f32[]", potential: "f32[]" },
  ({ x, y, potential }, { i }) => {
    potential[i] = potentialAt(i, x, y);
  },
  { name: "gravity", uses: () => [potentialAt] },
);

export function gravity(scale: number): Sample {
  const stars = 4096 * scale;
  const x = Float32Array.from({ length: stars }, (_, n) => Math.sqrt(n) * Math.cos(n * 2.4));
  const y = Float32Array.from({ length: stars }, (_, n) => Math.sqrt(n) * Math.sin(n * 2.4));
  const expected = new Float32Array(stars);
  const potential = new Float32Array(stars);
  const run = (device: Device): Promise<unknown> => device.run(potentials, stars, { x, y, potential });
  return {
    name: `Gravity among ${stars} stars`,
    run,
    plain(): void {
      for (let i = 0; i < stars; i++) expected[i] = potentialAt(i, x, y);
    },
    async check(device: Device): Promise<boolean> {
      potential.fill(NaN);
      await run(device);
      return potential.every((value, n) => Math.abs(value / expected[n]! - 1) < 1e-4);
    },
  };
}
