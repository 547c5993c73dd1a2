// A kernel is a plain function. It runs once for each (i, j), in parallel.
import { type Device, kernel } from "offload-ts";

const STEPS = 400;
const VIEW = { x: -0.7453, y: 0.1127, width: 0.012 };

const mandelbrot = kernel(
  { pixels: "u8c[]", size: "i32" },
  ({ pixels, size }, { i, j }) => {
    const cx = VIEW.x + (j / size - 0.5) * VIEW.width;
    const cy = VIEW.y - (i / size - 0.5) * VIEW.width;
    let x = 0;
    let y = 0;
    let step = 0;
    while (step < STEPS && x * x + y * y < 256) {
      const nextX = x * x - y * y + cx;
      y = 2 * x * y + cy;
      x = nextX;
      step++;
    }
    if (step === STEPS) return;

    const smooth = step - Math.log2(Math.log2(x * x + y * y));
    const phase = 0.62 * Math.sqrt(smooth) - 0.9;
    const at = 4 * (i * size + j);
    pixels[at] = 128 + 127 * Math.cos(phase);
    pixels[at + 1] = 128 + 127 * Math.cos(phase + 0.6);
    pixels[at + 2] = 128 + 127 * Math.cos(phase + 1.2);
  },
  { name: "mandelbrot", uses: () => [STEPS, VIEW] },
);

// The playground calls this with a square, black picture.
export default async function draw(device: Device, image: ImageData) {
  const size = image.width;
  await device.run(mandelbrot, [size, size], { pixels: image.data, size });
}
