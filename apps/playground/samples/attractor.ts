// Atomics and a reduction. The orbits are chaotic, so each device's rounding
// gives other grains of the same shape.
import { type Device, kernel } from "offload-ts";

const SHAPE = { a: -1.4, b: 1.6, c: 1, d: 0.7 };

const scatter = kernel(
  { hits: "u32[]", size: "i32" },
  ({ hits, size }, { i, atomicAdd }) => {
    const { a, b, c, d } = SHAPE;
    let x = Math.sin(i);
    let y = Math.cos(i * 0.7);
    for (let step = 0; step < 80; step++) {
      const nextX = Math.sin(a * y) + c * Math.cos(a * x);
      y = Math.sin(b * x) + d * Math.cos(b * y);
      x = nextX;
      const row = Math.floor((0.55 - y / 3.6) * size);
      const column = Math.floor((0.43 + x / 3.8) * size);
      if (step >= 16) atomicAdd(hits, row * size + column, 1);
    }
  },
  { name: "scatter", uses: () => [SHAPE] },
);

const busiest = kernel({ hits: "u32[]" }, ({ hits }, { i }) => hits[i], {
  name: "busiest",
  reduce: "max",
});

const expose = kernel(
  { hits: "u32[]", peak: "f32", pixels: "u8c[]" },
  ({ hits, peak, pixels }, { i }) => {
    const glow = Math.log1p(hits[i]) / Math.log1p(peak);
    pixels[4 * i] = 620 * glow * glow;
    pixels[4 * i + 1] = 420 * glow * glow;
    pixels[4 * i + 2] = 280 * glow;
  },
  { name: "expose" },
);

export default async function draw(device: Device, image: ImageData) {
  const size = image.width;
  const hits = device.alloc("u32", size * size);
  device.run(scatter, (size * size) / 4, { hits, size });
  const peak = await device.run(busiest, hits.length, { hits });
  console.log(`The busiest pixel was hit ${peak} times.`);
  await device.run(expose, hits.length, { hits, peak, pixels: image.data });
  hits.free();
}
