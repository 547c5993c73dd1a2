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

/** The pixel at a place, or at the edge that is nearest to it. */
function pixelAt(image: readonly (readonly Uint8ClampedArray[])[], y: number, x: number): Uint8ClampedArray {
  const row = image[Math.min(Math.max(y, 0), image.length - 1)]!;
  return row[Math.min(Math.max(x, 0), row.length - 1)]!;
}

// Blurs along one axis. Colours count by their opacity, so that those of transparent pixels do not bleed.
const blur = kernel(
  { vertical: "bool", weights: "f32[]", from: "u8c[][][]", to: "u8c[][][]" },
  ({ vertical, weights, from, to }, { i, j }) => {
    let [red, green, blue, alpha] = [0, 0, 0, 0];
    for (let tap = 0; tap < weights.length; tap++) {
      const offset = tap - (weights.length >> 1);
      const [r, g, b, opacity] = pixelAt(from, vertical ? i + offset : i, vertical ? j : j + offset);
      const weight = weights[tap]! * opacity!;
      [red, green, blue, alpha] = [red + weight * r!, green + weight * g!, blue + weight * b!, alpha + weight];
    }
    const scale = alpha > 0 ? 1 / alpha : 0;
    to[i]![j]!.set([red * scale, green * scale, blue * scale, alpha]);
  },
  { uses: () => [pixelAt] },
);

const sobel = kernel(
  { from: "u8c[][][]", to: "u8c[][][]" },
  ({ from, to }, { i, j }) => {
    /** The brightness of a neighbour, as seen over black. */
    const at = (down: number, right: number): number => {
      const [red, green, blue, alpha] = pixelAt(from, i + down, j + right);
      return ((0.299 * red! + 0.587 * green! + 0.114 * blue!) * alpha!) / 255;
    };
    const across = at(-1, 1) + 2 * at(0, 1) + at(1, 1) - (at(-1, -1) + 2 * at(0, -1) + at(1, -1));
    const along = at(1, -1) + 2 * at(1, 0) + at(1, 1) - (at(-1, -1) + 2 * at(-1, 0) + at(-1, 1));
    const edge = Math.hypot(across, along);
    to[i]![j]!.set([edge, edge, edge, 255]);
  },
  { uses: () => [pixelAt] },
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

const image = (data: Uint8ClampedArray) => ({ data, shape: [height, width, 4] });

const device = (await createRuntime()).device();
await device.data({ to: [original, weights], alloc: [halfway], from: [blurred, edges] }, async () => {
  device.run(blur, [height, width], { vertical: false, weights, from: image(original), to: image(halfway) });
  device.run(blur, [height, width], { vertical: true, weights, from: image(halfway), to: image(blurred) });
  await device.run(sobel, [height, width], { from: image(blurred), to: image(edges) });
});

write(blurredPath, blurred);
write(edgesPath, edges);
console.log(`Filtered ${width} x ${height} pixels on ${device.id}. Wrote ${blurredPath} and ${edgesPath}`);
