// A Gaussian blur of your own picture, and the edges that Sobel's operator finds in it.
import { readFileSync, writeFileSync } from "node:fs";
import { createRuntime, kernel } from "offload-ts";
import { PNG } from "pngjs";

const [input, radiusText = "4", blurredPath = "blurred.png", edgesPath = "edges.png"] = process.argv.slice(2);
const radius = Number(radiusText);
if (input === undefined || !Number.isInteger(radius) || radius < 1) {
  console.error("Usage: node filter.js input.png [radius] [blurred.png] [edges.png], with a positive whole radius");
  process.exit(2);
}

function clamp(index: number, length: number): number {
  return Math.min(Math.max(index, 0), length - 1);
}

// Blurs along one axis. Colours count by their opacity, so that those of transparent pixels do not bleed.
const blur = kernel(
  { width: "i32", height: "i32", vertical: "bool", weights: "f32[]", from: "u8c[]", to: "u8c[]" },
  ({ width, height, vertical, weights, from, to }, { i, j }) => {
    let [red, green, blue, alpha] = [0, 0, 0, 0];
    for (let tap = 0; tap < weights.length; tap++) {
      const offset = tap - (weights.length >> 1);
      const source = 4 * (vertical ? clamp(i + offset, height) * width + j : i * width + clamp(j + offset, width));
      const weight = weights[tap]! * from[source + 3]!;
      red += weight * from[source]!;
      green += weight * from[source + 1]!;
      blue += weight * from[source + 2]!;
      alpha += weight;
    }
    const pixel = 4 * (i * width + j);
    const scale = alpha > 0 ? 1 / alpha : 0;
    to[pixel] = red * scale;
    to[pixel + 1] = green * scale;
    to[pixel + 2] = blue * scale;
    to[pixel + 3] = alpha;
  },
  { uses: () => [clamp] },
);

const sobel = kernel(
  { width: "i32", height: "i32", from: "u8c[]", to: "u8c[]" },
  ({ width, height, from, to }, { i, j }) => {
    /** The brightness of a neighbour, as seen over black. */
    const at = (down: number, right: number): number => {
      const pixel = 4 * (clamp(i + down, height) * width + clamp(j + right, width));
      return ((0.299 * from[pixel]! + 0.587 * from[pixel + 1]! + 0.114 * from[pixel + 2]!) * from[pixel + 3]!) / 255;
    };
    const across = at(-1, 1) + 2 * at(0, 1) + at(1, 1) - (at(-1, -1) + 2 * at(0, -1) + at(1, -1));
    const along = at(1, -1) + 2 * at(1, 0) + at(1, 1) - (at(-1, -1) + 2 * at(-1, 0) + at(-1, 1));
    const pixel = 4 * (i * width + j);
    for (let channel = 0; channel < 3; channel++) to[pixel + channel] = Math.hypot(across, along);
    to[pixel + 3] = 255;
  },
  { uses: () => [clamp] },
);

/** Whatever the file's colour type and depth, pngjs gives 8-bit RGBA. */
function read(path: string): PNG {
  try {
    return PNG.sync.read(readFileSync(path));
  } catch (error) {
    const why = error instanceof Error && "syscall" in error ? error.message : "it is not a PNG file, or it is damaged";
    console.error(`Cannot read ${path}: ${why}.`);
    process.exit(1);
  }
}

function write(path: string, rgba: Uint8ClampedArray): void {
  const picture = new PNG({ width, height });
  picture.data.set(rgba);
  writeFileSync(path, PNG.sync.write(picture));
}

const { width, height, data } = read(input);
const original = new Uint8ClampedArray(data);
const halfway = new Uint8ClampedArray(data.length);
const blurred = new Uint8ClampedArray(data.length);
const edges = new Uint8ClampedArray(data.length);

const bell = Float32Array.from({ length: 2 * radius + 1 }, (_, tap) => Math.exp(-2 * (tap / radius - 1) ** 2));
const total = bell.reduce((sum, weight) => sum + weight);
const weights = bell.map((weight) => weight / total);

const device = (await createRuntime()).device();
await device.data({ to: [original, weights], alloc: [halfway], from: [blurred, edges] }, async () => {
  device.run(blur, [height, width], { width, height, vertical: false, weights, from: original, to: halfway });
  device.run(blur, [height, width], { width, height, vertical: true, weights, from: halfway, to: blurred });
  await device.run(sobel, [height, width], { width, height, from: blurred, to: edges });
});

write(blurredPath, blurred);
write(edgesPath, edges);
console.log(`Filtered ${width} x ${height} pixels on ${device.id}. Wrote ${blurredPath} and ${edgesPath}`);
