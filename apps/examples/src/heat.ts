// Heat spreading through a plate whose edges stay cold. The plate stays on the device for all the steps.
import { writeFileSync } from "node:fs";
import { createRuntime, kernel } from "offload-ts";
import { PNG } from "pngjs";

const [size = 512, steps = 2000] = process.argv.slice(2).map(Number);
if (![size, steps].every((n) => Number.isInteger(n) && n > 0)) {
  console.error("Usage: node heat.js [size] [steps] [output.png], with positive whole numbers");
  process.exit(2);
}
const output = process.argv[4] ?? "heat.png";

// One work item for each inner cell.
const diffuse = kernel({ before: "f32[][]", after: "f32[][]" }, ({ before, after }, { i, j }) => {
  const [above, row, below] = [before[i]!, before[i + 1]!, before[i + 2]!];
  after[i + 1]![j + 1] = 0.2 * (row[j + 1]! + (row[j]! + row[j + 2]! + above[j + 1]! + below[j + 1]!));
});

// From black through red and yellow to white. A Uint8ClampedArray does the clamping.
const paint = kernel({ plate: "f32[]", hottest: "f32", rgba: "u8c[]" }, ({ plate, hottest, rgba }, { i }) => {
  const glow = (3 * plate[i]!) / hottest;
  for (let channel = 0; channel < 3; channel++) rgba[4 * i + channel] = 255 * (glow - channel);
  rgba[4 * i + 3] = 255;
});

const maximum = kernel({ values: "f32[]" }, ({ values }, { i }) => values[i]!, { reduce: "max" });

// At the start, a ring with five lobes is hot.
const start = Float32Array.from({ length: size * size }, (_, cell) => {
  const x = ((cell % size) + 0.5) / size - 0.5;
  const y = (Math.floor(cell / size) + 0.5) / size - 0.5;
  return Math.abs(Math.hypot(x, y) - 0.27 - 0.08 * Math.cos(5 * Math.atan2(y, x))) < 0.05 ? 100 : 0;
});
const rgba = new Uint8ClampedArray(4 * size * size);
const inner = Math.max(size - 2, 0);

const device = (await createRuntime()).device();
let before = { data: device.from(start), shape: [size, size] };
let after = { ...before, data: device.alloc("f32", size * size) };
for (let step = 0; step < steps; step++) {
  device.run(diffuse, [inner, inner], { before, after }); // Not awaited: launches run in order.
  [before, after] = [after, before];
}
const hottest = await device.run(maximum, size * size, { values: before.data });
await device.run(paint, size * size, { plate: before.data, hottest, rgba });
console.log(`After ${steps} steps on ${device.id}, the hottest cell is at ${hottest.toFixed(4)} degrees.`);

const picture = new PNG({ width: size, height: size });
picture.data.set(rgba);
writeFileSync(output, PNG.sync.write(picture));
console.log(`Wrote ${output}`);
