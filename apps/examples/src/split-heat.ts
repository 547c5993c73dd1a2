// Heat spreading through a plate that is cut into one strip of rows for each of several devices, of any kinds.
// Each step computes a strip's edge rows first, so that they travel to its neighbours while its interior is computed.
import { createHash } from "node:crypto";
import { createRuntime, type DeviceArray, kernel } from "offload-ts";

const [size = 512, steps = 1000] = process.argv.slice(2, 4).map(Number);
const runtime = await createRuntime();
const named = process.argv.slice(4).map((selector) => runtime.device(selector));
const devices = named.length > 0 ? named : runtime.devices;
if (![size, steps].every((n) => Number.isInteger(n) && n > 0) || size < 2 * devices.length) {
  console.error("Usage: node split-heat.js [size] [steps] [device...], with two rows or more for each device");
  process.exit(2);
}

// A strip has a halo row above and below, and a cold cell at each end of a row.
const width = size + 2;
const row = (strip: DeviceArray<"f32">, at: number, count = 1): DeviceArray<"f32"> =>
  strip.subarray(at * width, (at + count) * width);

// Works on the rows `first`, `first + stride` and so on.
const diffuse = kernel(
  { width: "i32", first: "i32", stride: "i32", before: "f32[]", after: "f32[]" },
  ({ width, first, stride, before, after }, { i, j }) => {
    const cell = (first + i * stride) * width + j + 1;
    const around = before[cell - 1]! + before[cell + 1]! + before[cell - width]! + before[cell + width]!;
    after[cell] = 0.2 * (before[cell]! + around);
  },
);

// At the start, a disc off the centre is hot.
const plate = Float32Array.from({ length: width * width }, (_, cell) =>
  Math.hypot((cell % width) - 0.4 * size, Math.floor(cell / width) - 0.45 * size) < 0.3 * size ? 100 : 0,
);

const strips = devices.map((device, at) => {
  const top = Math.floor((at * size) / devices.length);
  const rows = Math.floor(((at + 1) * size) / devices.length) - top;
  const [before, after] = [device.alloc("f32", (rows + 2) * width), device.alloc("f32", (rows + 2) * width)];
  device.copy(before, plate.subarray(top * width, (top + rows + 2) * width));
  return { device, halos: device.queue(), top, rows, before, after };
});

for (let step = 0; step < steps; step++) {
  const edges = strips.map(({ device, rows, before, after }) => {
    const edgesDone = device.run(diffuse, [2, size], { width, first: 1, stride: rows - 1, before, after });
    device.run(diffuse, [rows - 2, size], { width, first: 2, stride: 1, before, after });
    return edgesDone;
  });
  // Each strip fetches its halos on a second queue.
  for (const [at, { halos, rows, after }] of strips.entries()) {
    const [above, below] = [strips[at - 1], strips[at + 1]];
    for (const edgesDone of edges.slice(Math.max(at - 1, 0), at + 2)) halos.waitFor(edgesDone);
    if (above) halos.copy(row(after, 0), row(above.after, above.rows));
    if (below) halos.copy(row(after, rows + 1), row(below.after, 1));
  }
  for (const strip of strips) {
    strip.device.waitFor(strip.halos);
    [strip.before, strip.after] = [strip.after, strip.before];
  }
  await Promise.all(strips.map(({ device }) => device.ready));
}

await Promise.all(
  strips.map(({ device, top, rows, before }) =>
    device.copy(plate.subarray((top + 1) * width, (top + rows + 1) * width), row(before, 1, rows)),
  ),
);
console.log(`After ${steps} steps on ${devices.map(({ id }) => id).join(" and ")}:`);
console.log(`The plate's SHA-256 is ${createHash("sha256").update(plate.subarray(width, -width)).digest("hex")}`);
