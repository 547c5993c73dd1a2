// A wave meets two slits. The water stays on the device for hundreds of
// launches, which are queued without waiting; only the picture comes back.
import { type Device, kernel } from "offload-ts";

const advance = kernel(
  { now: "f32[][]", other: "f32[][]", source: "f32" },
  ({ now, other, source }, { i, j }) => {
    const [y, x, size] = [i + 1, j + 1, now.length];
    const around =
      now[y][x - 1] + now[y][x + 1] + now[y - 1][x] + now[y + 1][x];
    const toSlit = Math.abs(Math.abs(j / size - 0.5) - 0.09);
    const isWall = Math.abs(i / size - 0.02) < 0.01 && toSlit > 0.016;
    // `other` holds the step before this one, and gets the step after.
    const next = 0.04 * now[y][x] + 0.49 * around - other[y][x];
    other[y][x] = i === 0 ? source : isWall ? 0 : next;
  },
  { name: "advance" },
);

const shade = kernel(
  { water: "f32[]", pixels: "u8c[]" },
  ({ water, pixels }, { i }) => {
    const height = Math.tanh(4 * water[i]);
    pixels[4 * i] = 12 + 190 * Math.max(height, 0) ** 2;
    pixels[4 * i + 1] = 70 + 50 * height + 120 * Math.max(height, 0);
    pixels[4 * i + 2] = 135 + 100 * height;
  },
  { name: "shade" },
);

export default async function draw(device: Device, image: ImageData) {
  const size = image.width;
  let now = { data: device.alloc("f32", size * size), shape: [size, size] };
  let other = { ...now, data: device.alloc("f32", size * size) };
  for (let step = 0; step < size * 1.25; step++) {
    const source = Math.sin((80 * step) / size);
    device.run(advance, [size - 2, size - 2], { now, other, source });
    [now, other] = [other, now];
  }
  await device.run(shade, size * size, { water: now.data, pixels: image.data });
  now.data.free();
  other.data.free();
}
