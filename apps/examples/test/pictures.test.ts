import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { encode, type ImageData } from "fast-png";
import { PNG } from "pngjs";
import { expect, test } from "vitest";
import { folder, numbersAfter, onEachDevice, spawnExample } from "./run.ts";

const read = (name: string) => PNG.sync.read(readFileSync(join(folder, name)));
const write = (name: string, image: ImageData) => writeFileSync(join(folder, name), encode(image));

/** One channel of one row. */
function channel({ width, data }: PNG, row: number, which: number) {
  return Array.from({ length: width }, (_, column) => data[4 * (row * width + column) + which]!);
}

function expectNear(actual: number[], expected: number[], tolerance: number) {
  const settled = actual.map((value, n) => (Math.abs(value - expected[n]!) <= tolerance ? expected[n] : value));
  expect(settled).toEqual(expected);
}

function diffused(size: number, steps: number) {
  const cells = Array.from({ length: size }, (_, n) => (n + 0.5) / size - 0.5);
  const hot = (x: number, y: number) =>
    Math.abs(Math.hypot(x, y) - 0.27 - 0.08 * Math.cos(5 * Math.atan2(y, x))) < 0.05;
  let plate: number[][] = cells.map((y) => cells.map((x) => (hot(x, y) ? 100 : 0)));
  for (let step = 0; step < steps; step++) {
    plate = plate.map((row, i, old) =>
      row.map((own, j) => {
        const onEdge = Math.min(i, j) === 0 || Math.max(i, j) === size - 1;
        return onEdge ? 0 : (own + row[j - 1]! + row[j + 1]! + old[i - 1]![j]! + old[i + 1]![j]!) / 5;
      }),
    );
  }
  return plate;
}

// The test picture is 10 by 6, black on the left and white on the right.
const [width, height] = [10, 6];
const pixels = (left: number[], right: number[]) =>
  Array.from({ length: width * height }, (_, n) => (n % width < 5 ? left : right)).flat();
const side = Math.exp(-2) / (1 + 2 * Math.exp(-2));
const ramp = [0, 0, 0, 0, side, 1 - side, 1, 1, 1, 1].map((share) => Math.round(255 * share));

onEachDevice((run) => {
  test("heat agrees with a plain loop, in its figure and in its picture", () => {
    const plate = diffused(24, 7);
    const hottest = Math.max(...plate.flat());
    expect(numbersAfter("is at", run("heat", 24, 7, "plate.png"))[0]).toBeCloseTo(hottest, 3);
    const picture = read("plate.png");
    plate.forEach((row, i) => {
      const green = row.map((heat) => Math.min(Math.max(255 * ((3 * heat) / hottest - 1), 0), 255));
      expectNear(channel(picture, i, 1), green, 0.51);
    });
  });

  test("the filter softens an edge, and then finds it", () => {
    const data = Uint8Array.from(pixels([0, 0, 0], [255, 255, 255]));
    write("in.png", { width, height, channels: 3, data });
    run("filter", "in.png", 1, "soft.png", "lines.png");
    const slopes = ramp.map((value, n) => Math.min(4 * ((ramp[n + 1] ?? value) - (ramp[n - 1] ?? value)), 255));
    for (let row = 0; row < height; row++) {
      expect(channel(read("soft.png"), row, 2)).toEqual(ramp);
      expect(channel(read("lines.png"), row, 0)).toEqual(slopes);
    }
  });
});

test.each<[string, Omit<ImageData, "width" | "height">]>([
  ["grey", { channels: 1, data: Uint8Array.from(pixels([0], [255])) }],
  ["16-bit", { channels: 3, depth: 16, data: Uint16Array.from(pixels([0, 0, 0], [65535, 65535, 65535])) }],
  [
    "palette",
    {
      channels: 1,
      palette: [
        [255, 255, 255],
        [0, 0, 0],
      ],
      data: Uint8Array.from(pixels([1], [0])),
    },
  ],
])("the filter reads a %s PNG", (kind, image) => {
  write(`${kind}.png`, { width, height, ...image });
  expect(spawnExample("cpu:wasm", "filter", [`${kind}.png`, 1, `${kind}-soft.png`]).status).toBe(0);
  expect(channel(read(`${kind}-soft.png`), 3, 1)).toEqual(ramp);
});

test("the colour of transparent pixels does not bleed", () => {
  write("alpha.png", { width, height, channels: 4, data: Uint8Array.from(pixels([255, 0, 0, 0], [0, 200, 0, 255])) });
  expect(spawnExample("cpu:wasm", "filter", ["alpha.png", 1, "alpha-soft.png"]).status).toBe(0);
  const soft = read("alpha-soft.png");
  expect(channel(soft, 3, 3)).toEqual(ramp);
  expect(channel(soft, 3, 0)).toEqual(Array(width).fill(0));
  expect(channel(soft, 3, 1).slice(4)).toEqual(Array(6).fill(200));
});

test.each([
  ["notes.txt", "it is not a PNG file, or it is damaged"],
  ["absent.png", "no such file"],
])("the filter says why it cannot read %s", (name, why) => {
  writeFileSync(join(folder, "notes.txt"), "Not a picture");
  const { status, stderr } = spawnExample("cpu:wasm", "filter", [name, 1, "never.png"]);
  expect(status).toBe(1);
  expect(stderr).toMatch(new RegExp(`^Cannot read ${name}: .*${why}.*\n$`));
  expect(existsSync(join(folder, "never.png"))).toBe(false);
});
