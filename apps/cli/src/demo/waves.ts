import { type Device, kernel } from "offload-ts";
import type { Sample } from "./sample.ts";

function slice(i: number, width: number): number {
  const t = (i + 0.5) * width;
  return Math.exp(-t) * Math.sin(5 * t) ** 2 * width;
}

const integrate = kernel({ width: "f32" }, ({ width }, { i }) => slice(i, width), {
  name: "waves",
  reduce: "+",
  uses: () => [slice],
});

export function waves(scale: number): Sample {
  const slices = 2 ** 22 * scale * scale;
  const width = 8 / slices;
  let expected = NaN;
  const run = (device: Device): Promise<number> => device.run(integrate, slices, { width });
  return {
    name: `Sum of ${slices} damped sines`,
    run,
    plain(): void {
      let sum = 0;
      for (let i = 0; i < slices; i++) sum += slice(i, width);
      expected = sum;
    },
    async check(device: Device): Promise<boolean> {
      return Math.abs((await run(device)) / expected - 1) < 1e-4;
    },
  };
}
