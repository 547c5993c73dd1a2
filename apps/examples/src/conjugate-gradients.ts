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

// Moves along p, and returns the new r·r. Divisors are 0 once x is exact.
const advance = kernel(
  { rr: "f64[]", pq: "f64[]", p: "f64[]", q: "f64[]", x: "f64[]", r: "f64[]" },
  ({ rr, pq, p, q, x, r }, { i }) => {
    const alpha = rr[0]! / (pq[0]! || 1);
    x[i]! += alpha * p[i]!;
    r[i]! -= alpha * q[i]!;
    return r[i]! ** 2;
  },
  { reduce: "+" },
);

const turn = kernel({ next: "f64[]", rr: "f64[]", r: "f64[]", p: "f64[]" }, ({ next, rr, r, p }, { i }) => {
  p[i] = r[i]! + (next[0]! / (rr[0]! || 1)) * p[i]!;
});

// Each row has 4 on the diagonal and -1 for each neighbour on the grid.
const rows = Array.from({ length: n }, (_, row) => {
  const sideways = [row - 1, row + 1].filter((cell) => Math.floor(cell / side) === Math.floor(row / side));
  return [row, ...sideways, row - side, row + side].filter((cell) => cell >= 0 && cell < n);
});
let end = 0;
const device = (await createRuntime()).device();
const rowStart = device.from(Int32Array.from([[], ...rows], (row) => (end += row.length)));
const columns = device.from(new Int32Array(rows.flat()));
const values = device.from(new Float64Array(rows.flatMap((row) => row.map((_, at) => (at ? -1 : 4)))));

// An even load b on a unit square. The residual r and direction p start as b.
const b = 1 / (side + 1) ** 2;
const full = (length: number, value = 0) => device.from(new Float64Array(length).fill(value));
const [x, r, p, q] = [full(n), full(n, b), full(n, b), full(n)];
const [even, odd, pq] = [full(1, n * b * b), full(1), full(1)];

// Two iterations: r·r alternates between two arrays.
const step = device.graph((queue) => {
  for (const rr of [even, odd]) {
    const next = rr === even ? odd : even;
    queue.run(multiply, n, { rowStart, columns, values, p, q }, { into: pq });
    queue.run(advance, n, { rr, pq, p, q, x, r }, { into: next });
    queue.run(turn, n, { next, rr, r, p });
  }
});
let count = 0;
for (; (await even.read())[0]! > n * b * b * 1e-20; count += 50) step.run({ times: 25 });

console.log(`Solved for ${n} unknowns in ${count} iterations on ${device.id}.`);
console.log(`The largest is ${(await x.read()).reduce((most, value) => Math.max(most, value)).toFixed(10)}`);
