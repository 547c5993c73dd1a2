import { type Device, kernel } from "offload-ts";
import type { Sample } from "./sample.ts";

function escapeTime(row: number, column: number, side: number): number {
  const cx = -2 + (3 * column) / side;
  const cy = -1.5 + (3 * row) / side;
  let x = 0;
  let y = 0;
  let step = 0;
  for (; step < 256 && x * x + y * y <= 4; step++) {
    const next = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = next;
  }
  return step;
}

const render = kernel(
  { side: "i32", steps: "i32[]" },
  ({ side, steps }, { i, j }) => {
    steps[i * side + j] = escapeTime(i, j, side);
  },
  { name: "mandelbrot", uses: () => [escapeTime] },
);

export function mandelbrot(scale: number): Sample {
  const side = 1024 * scale;
  const expected = new Int32Array(side * side);
  const steps = new Int32Array(side * side);
  const run = (device: Device): Promise<unknown> => device.run(render, [side, side], { side, steps });
  return {
    name: `Mandelbrot, ${side} x ${side}`,
    run,
    plain(): void {
      for (let i = 0; i < side; i++) {
        for (let j = 0; j < side; j++) expected[i * side + j] = escapeTime(i, j, side);
      }
    },
    async check(device: Device): Promise<boolean> {
      steps.fill(-1);
      await run(device);
      // The kernel works in f32, and the set's edge is chaotic: a few pixels there escape at another step.
      const different = steps.filter((count, n) => count !== expected[n]);
      return different.length < steps.length / 250 && different.every((count) => count > 16);
    },
  };
}
