/** A solver whose iterations are short: with each dot product awaited, and with `into` and a graph. */
import { type Device, kernel } from "offload-ts";
import { type Effort, measure } from "../measure.ts";
import { type Figures, nameOf, type Study } from "../session.ts";

export const SOLVES = { awaited: "conjugate-gradients, awaited", graph: "conjugate-gradients, graph" } as const;

/** The graph's residual is looked at after this many iterations. */
const UNCHECKED = 50;
const TOLERANCE = 1e-20;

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

const VECTORS = { p: "f64[]", q: "f64[]", x: "f64[]", r: "f64[]" } as const;

const advanceBy = kernel(
  { alpha: "f64", ...VECTORS },
  ({ alpha, p, q, x, r }, { i }) => {
    x[i]! += alpha * p[i]!;
    r[i]! -= alpha * q[i]!;
    return r[i]! ** 2;
  },
  { reduce: "+" },
);

const advance = kernel(
  { rr: "f64[]", pq: "f64[]", ...VECTORS },
  ({ rr, pq, p, q, x, r }, { i }) => {
    const alpha = rr[0]! / (pq[0]! || 1);
    x[i]! += alpha * p[i]!;
    r[i]! -= alpha * q[i]!;
    return r[i]! ** 2;
  },
  { reduce: "+" },
);

const turnBy = kernel({ beta: "f64", r: "f64[]", p: "f64[]" }, ({ beta, r, p }, { i }) => {
  p[i] = r[i]! + beta * p[i]!;
});

const turn = kernel({ next: "f64[]", rr: "f64[]", r: "f64[]", p: "f64[]" }, ({ next, rr, r, p }, { i }) => {
  p[i] = r[i]! + (next[0]! / (rr[0]! || 1)) * p[i]!;
});

export const conjugateGradients: Study = {
  name: "conjugate-gradients",
  async run(session) {
    const { devices, effort, small } = session.settings;
    for (const device of devices.filter(({ manifest }) => manifest.numberTypes.includes("f64"))) {
      for (const way of ["awaited", "graph"] as const) {
        await session.add(SOLVES[way], nameOf(device), [], () => timeSolves(device, small ? 4 : 256, way, effort));
      }
    }
  },
};

/** Poisson's equation on a grid, with a load of ones. Each row has 4 on the diagonal and -1 for each neighbour. */
async function timeSolves(device: Device, side: number, way: keyof typeof SOLVES, effort: Effort): Promise<Figures> {
  const n = side * side;
  const rows = Array.from({ length: n }, (_, row) => {
    const sideways = [row - 1, row + 1].filter((cell) => Math.floor(cell / side) === Math.floor(row / side));
    return [row, ...sideways, row - side, row + side].filter((cell) => cell >= 0 && cell < n);
  });
  let entries = 0;
  using rowStart = device.from(Int32Array.from([[], ...rows], (row) => (entries += row.length)));
  using columns = device.from(Int32Array.from(rows.flat()));
  using values = device.from(Float64Array.from(rows.flatMap((row) => row.map((_, at) => (at === 0 ? 4 : -1)))));
  using x = device.alloc("f64", n);
  using r = device.alloc("f64", n);
  using p = device.alloc("f64", n);
  using q = device.alloc("f64", n);
  using even = device.alloc("f64", 1);
  using pq = device.alloc("f64", 1);
  using odd = device.alloc("f64", 1);
  using twoIterations = device.graph((queue) => {
    for (const rr of [even, odd]) {
      const next = rr === even ? odd : even;
      queue.run(multiply, n, { rowStart, columns, values, p, q }, { into: pq });
      queue.run(advance, n, { rr, pq, p, q, x, r }, { into: next });
      queue.run(turn, n, { next, rr, r, p });
    }
  });

  const solvers = {
    async awaited(): Promise<void> {
      for (let residual = n; residual > n * TOLERANCE; ) {
        const curvature = await device.run(multiply, n, { rowStart, columns, values, p, q });
        const smaller = await device.run(advanceBy, n, { alpha: residual / curvature, p, q, x, r });
        device.run(turnBy, n, { beta: smaller / residual, r, p });
        residual = smaller;
      }
    },
    async graph(): Promise<void> {
      device.fill(even, n);
      while ((await even.read())[0]! > n * TOLERANCE) twoIterations.run({ times: UNCHECKED / 2 });
    },
  };
  const milliseconds = await measure(async (times) => {
    for (let time = 0; time < times; time++) {
      device.fill(x, 0);
      for (const vector of [r, p]) device.fill(vector, 1);
      await solvers[way]();
    }
  }, effort);

  const solution = await x.read();
  const loadAt = (row: number[]): number =>
    row.reduce((sum, cell, at) => sum + (at === 0 ? 4 : -1) * solution[cell]!, 0);
  if (!rows.every((row) => Math.abs(loadAt(row) - 1) < 1e-6)) throw new Error("Wrong result: A·x is not b");
  return { milliseconds };
}
