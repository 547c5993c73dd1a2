// Solves A·x = b by conjugate gradients, where A is a sparse matrix in compressed rows: Poisson's equation on a grid.
import { createRuntime, kernel } from "offload-ts";

const side = Number(process.argv[2] ?? 256);
if (!Number.isInteger(side) || side < 1) {
  console.error("Usage: node conjugate-gradients.js [side], with a positive whole number");
  process.exit(2);
}
const n = side * side;

// Sets q = A·p, and returns p·q.
const multiply = kernel(
  { rowStart: "i32[]", columns: "i32[]", values: "f64[]", p: "f64[]", q: "f64[]" },
  ({ rowStart, columns, values, p, q }, { i }) => {
    let sum = 0;
    for (let entry = rowStart[i]!; entry < rowStart[i + 1]!; entry++) sum += values[entry]! * p[columns[entry]!]!;
    q[i] = sum;
    return p[i]! * sum;
  },
  { reduce: "+" },
);

// Moves along p, and returns the new r·r.
const advance = kernel(
  { alpha: "f64", p: "f64[]", q: "f64[]", x: "f64[]", r: "f64[]" },
  ({ alpha, p, q, x, r }, { i }) => {
    x[i]! += alpha * p[i]!;
    r[i]! -= alpha * q[i]!;
    return r[i]! ** 2;
  },
  { reduce: "+" },
);

const turn = kernel({ beta: "f64", r: "f64[]", p: "f64[]" }, ({ beta, r, p }, { i }) => {
  p[i] = r[i]! + beta * p[i]!;
});

// Each row has 4 on the diagonal and -1 for each neighbour on the grid.
const rowStart = new Int32Array(n + 1);
const entries: number[] = [];
const weights: number[] = [];
for (let row = 0; row < n; row++) {
  const sideways = [row - 1, row + 1].filter((cell) => Math.floor(cell / side) === Math.floor(row / side));
  const neighbours = [...sideways, row - side, row + side].filter((cell) => cell >= 0 && cell < n);
  entries.push(row, ...neighbours);
  weights.push(4, ...neighbours.map(() => -1));
  rowStart[row + 1] = entries.length;
}
const columns = Int32Array.from(entries);
const values = Float64Array.from(weights);

// An even load on a unit square. Starting from x = 0, the residual r and the direction p both equal b.
const b = new Float64Array(n).fill(1 / (side + 1) ** 2);
const [x, r, p, q] = [new Float64Array(n), b.slice(), b.slice(), new Float64Array(n)];

const device = (await createRuntime()).device();
const iterations = await device.data({ to: [rowStart, columns, values, r, p], alloc: [q], tofrom: [x] }, async () => {
  let residual = b.reduce((sum, value) => sum + value ** 2, 0);
  const goal = residual * 1e-20;
  for (let iteration = 1; iteration <= 10 * n; iteration++) {
    const curvature = await device.run(multiply, n, { rowStart, columns, values, p, q });
    const next = await device.run(advance, n, { alpha: residual / curvature, p, q, x, r });
    if (next <= goal) return iteration;
    device.run(turn, n, { beta: next / residual, r, p });
    residual = next;
  }
  throw new Error("It did not converge. The matrix must be symmetric and positive definite.");
});

console.log(`Solved for ${n} unknowns in ${iterations} iterations on ${device.id}.`);
console.log(`The largest is ${x.reduce((most, value) => Math.max(most, value)).toFixed(10)}`);
