// Heat spreading through a plate that is cut into one strip of rows for each rank: mpirun -n 4 node mpi-heat.js
import { createHash } from "node:crypto";
import { joinWorld } from "@offload-ts/mpi";
import { createRuntime, kernel } from "offload-ts";

const world = await joinWorld(await createRuntime());
const { device, rank, size: ranks } = world;
const [size = 512, steps = 1000] = process.argv.slice(2).map(Number);
if (![size, steps, size / ranks].every((n) => Number.isInteger(n) && n > 0)) {
  console.error("Usage: mpirun -n RANKS node mpi-heat.js [size] [steps], with a size that the ranks divide");
  process.exit(2);
}

// A strip has a halo row above and below, and a cold cell at each end of a row.
const [rows, width] = [size / ranks, size + 2];
const row = (strip: Float32Array, at: number, count = 1): Float32Array =>
  strip.subarray(at * width, (at + count) * width);

const diffuse = kernel({ width: "i32", before: "f32[]", after: "f32[]" }, ({ width, before, after }, { i, j }) => {
  const cell = (i + 1) * width + j + 1;
  const around = before[cell - 1]! + before[cell + 1]! + before[cell - width]! + before[cell + width]!;
  after[cell] = 0.2 * (before[cell]! + around);
});

// At the start, a disc off the centre is hot.
let before: Float32Array = Float32Array.from({ length: (rows + 2) * width }, (_, cell) =>
  Math.hypot((cell % width) - 0.4 * size, rank * rows + Math.floor(cell / width) - 0.45 * size) < 0.3 * size ? 100 : 0,
);
let after: Float32Array = new Float32Array(before.length);
const plate = rank === 0 ? new Float32Array(size * width) : undefined;

await device.data({ to: [before, after] }, async () => {
  for (let step = 0; step < steps; step++) {
    device.run(diffuse, [rows, size], { width, before, after });
    // These four wait for the launch, run at once, and move only their own rows between the device and the host.
    if (rank > 0) world.send(row(after, 1), rank - 1);
    if (rank > 0) world.receive(row(after, 0), rank - 1);
    if (rank < ranks - 1) world.send(row(after, rows), rank + 1);
    if (rank < ranks - 1) world.receive(row(after, rows + 1), rank + 1);
    [before, after] = [after, before];
    await device.ready;
  }
  await world.gather(plate, row(before, 1, rows));
});

console.log(`Rank ${rank} of ${ranks} ran on ${device.id}.`);
if (plate) console.log(`The plate's SHA-256 is ${createHash("sha256").update(plate).digest("hex")}`);
