// Poisson's equation on a grid, by conjugate gradients, with one strip of rows for each rank:
// mpirun -n 4 node mpi-conjugate-gradients.js
import { joinWorld } from "@offload-ts/mpi";
import { createRuntime, kernel } from "offload-ts";

const world = await joinWorld(await createRuntime());
const { device, rank, size: ranks } = world;
const side = Number(process.argv[2] ?? 256);
if (!Number.isInteger(side / ranks) || side < 1) {
  console.error("Usage: mpirun -n RANKS node mpi-conjugate-gradients.js [side], with a side that the ranks divide");
  process.exit(2);
}
const rows = side / ranks;
const n = rows * side;

// Sets q = A·p, and returns this rank's share of p·q. `p` has a halo row above and below.
const multiply = kernel(
  { side: "i32", p: "f64[]", q: "f64[]" },
  ({ side, p, q }, { i, j }) => {
    const cell = (i + 1) * side + j;
    const sideways = (j > 0 ? p[cell - 1]! : 0) + (j < side - 1 ? p[cell + 1]! : 0);
    const product = 4 * p[cell]! - sideways - p[cell - side]! - p[cell + side]!;
    q[i * side + j] = product;
    return p[cell]! * product;
  },
  { reduce: "+" },
);

// Moves along p, and returns this rank's share of the new r·r.
const advance = kernel(
  { alpha: "f64", own: "f64[]", q: "f64[]", x: "f64[]", r: "f64[]" },
  ({ alpha, own, q, x, r }, { i }) => {
    x[i]! += alpha * own[i]!;
    r[i]! -= alpha * q[i]!;
    return r[i]! ** 2;
  },
  { reduce: "+" },
);

const turn = kernel({ beta: "f64", r: "f64[]", own: "f64[]" }, ({ beta, r, own }, { i }) => {
  own[i] = r[i]! + beta * own[i]!;
});

// An even load on a unit square. Starting from x = 0, the residual r and the direction p both equal the load.
const load = 1 / (side + 1) ** 2;
const [x, q, r, p] = [
  new Float64Array(n),
  new Float64Array(n),
  new Float64Array(n).fill(load),
  new Float64Array(n + 2 * side),
];
const own = p.subarray(side, side + n).fill(load);
const row = (at: number): Float64Array => p.subarray(at * side, (at + 1) * side);

const iterations = await device.data({ to: [r, p], alloc: [q], tofrom: [x] }, async () => {
  let residual = (side * load) ** 2;
  const goal = residual * 1e-20;
  for (let iteration = 1; iteration <= 10 * side * side; iteration++) {
    if (rank > 0) world.send(row(1), rank - 1);
    if (rank > 0) world.receive(row(0), rank - 1);
    if (rank < ranks - 1) world.send(row(rows), rank + 1);
    if (rank < ranks - 1) world.receive(row(rows + 1), rank + 1);
    const curvature = await world.allReduce(await device.run(multiply, [rows, side], { side, p, q }));
    const next = await world.allReduce(await device.run(advance, n, { alpha: residual / curvature, own, q, x, r }));
    if (next <= goal) return iteration;
    device.run(turn, n, { beta: next / residual, r, own });
    residual = next;
  }
  throw new Error("It did not converge.");
});

const largest = await world.allReduce(
  x.reduce((most, value) => Math.max(most, value)),
  "max",
);
if (rank === 0) {
  console.log(`Solved for ${side * side} unknowns in ${iterations} iterations on ${ranks} of ${device.id}.`);
  console.log(`The largest is ${largest.toFixed(10)}`);
}
