// A team kernel, as in CUDA: 64 threads each place one seed in memory that
// they share. Delete the barrier, and the PTX simulator shows the race.
import { type Device, kernel } from "offload-ts";

const cells = kernel(
  { pixels: "u8c[]", size: "i32" },
  ({ pixels, size }, { team, thread, shared, barrier }) => {
    const seeds = shared("f32", 2 * 64);
    const own = 8 * thread.y + thread.x;
    const radius = 0.085 * Math.sqrt(own + 0.5);
    seeds[2 * own] = 0.5 + radius * Math.cos(2.39996 * own);
    seeds[2 * own + 1] = 0.5 + radius * Math.sin(2.39996 * own);
    barrier();

    const x = 8 * team.x + thread.x;
    const y = 8 * team.y + thread.y;
    let [nearest, first, second] = [0, 9, 9];
    for (let seed = 0; seed < 64; seed++) {
      const dx = seeds[2 * seed] - x / size;
      const dy = seeds[2 * seed + 1] - y / size;
      const distance = Math.sqrt(dx * dx + dy * dy);
      second = Math.min(second, Math.max(first, distance));
      if (distance < first) [nearest, first] = [seed, distance];
    }

    const light = Math.min(1, 110 * (second - first)) * (1 - 4 * first);
    for (let c = 0; c < 3; c++) {
      const colour = 150 + 105 * Math.cos(0.065 * nearest + 0.95 * c);
      pixels[4 * (y * size + x) + c] = colour * light;
    }
  },
  { name: "cells", threads: [8, 8] },
);

export default async function draw(device: Device, image: ImageData) {
  const size = image.width;
  const teams = [size / 8, size / 8] as const;
  await device.run(cells, { teams }, { pixels: image.data, size });
}
