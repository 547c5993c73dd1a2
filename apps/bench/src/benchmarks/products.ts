import { kernel } from "offload-ts";
import type { Benchmark, Check, Problem } from "../benchmark.ts";
import { countMisses, randomReals } from "../data.ts";
import { lengthOf } from "../sizes.ts";

const params = { c: "f32[]", a: "f32[]", b: "f32[]", n: "i32" } as const;

type Matrices = { c: Float32Array; a: Float32Array; b: Float32Array; n: number };

const TILE = 16;

function problemOf(n: number): Problem<Matrices> {
  const args = { c: new Float32Array(n * n), a: randomReals(n * n), b: randomReals(n * n), n };
  return { range: [n, n], args, bytes: 12 * n ** 2, flops: 2 * n ** 3 };
}

/** Freivalds's check, which weighs every element: for random signs v, C v must be A (B v). */
export function productChecker({ a, b, n }: Matrices, tolerance = 5e-6): Check<Matrices> {
  const times = (matrix: Float32Array, vector: Float64Array): Float64Array =>
    vector.map((_, i) => vector.reduce((sum, value, j) => sum + matrix[i * n + j]! * value, 0));
  const signs = Float64Array.from({ length: n }, () => (Math.random() < 0.5 ? -1 : 1));
  const expected = times(a, times(b, signs));
  return ({ args: { c } }) => {
    const misses = countMisses(times(c, signs), expected, tolerance * n);
    return misses === 0 ? undefined : `${misses} rows of c differ`;
  };
}

/** The matrix product, one element to a work item. */
export const naiveProduct: Benchmark<Matrices> = {
  name: "naive-product",
  params,
  kernel: kernel(params, ({ c, a, b, n }, { i, j }) => {
    let sum = 0;
    for (let k = 0; k < n; k++) sum += a[i * n + k]! * b[k * n + j]!;
    c[i * n + j] = sum;
  }),
  outputs: ["c"],
  boundBy: "arithmetic",
  problem: (size, odd) => problemOf(lengthOf(size, odd, { small: 33, cpu: 512, gpu: 2048 })),
  // Row by row, as the C twin goes.
  javascript({ c, a, b, n }) {
    c.fill(0);
    for (let i = 0; i < n; i++) {
      for (let k = 0; k < n; k++) {
        const factor = a[i * n + k]!;
        for (let j = 0; j < n; j++) c[i * n + j]! += factor * b[k * n + j]!;
      }
    }
    return undefined;
  },
  checker: productChecker,
};

/** The same on a CPU, at sizes where the matrices outgrow its caches. */
export const largeProducts = [1024, 2048].map(
  (n): Benchmark<Matrices> => ({
    ...naiveProduct,
    name: `product-${n}`,
    twin: naiveProduct.name,
    onlyOn: "cpu",
    problem: (size, odd) => problemOf(lengthOf(size, odd, { small: 19, cpu: n, gpu: n })),
  }),
);

/** The matrix product, with teams that share square tiles. The side must be a multiple of a tile's. */
export const tiledProduct: Benchmark<Matrices> = {
  name: "tiled-product",
  params,
  kernel: kernel(
    params,
    ({ c, a, b, n }, { team, thread, shared, barrier }) => {
      const ofA = shared("f32", TILE * TILE);
      const ofB = shared("f32", TILE * TILE);
      const row = team.y * TILE + thread.y;
      const col = team.x * TILE + thread.x;
      let sum = 0;
      for (let start = 0; start < n; start += TILE) {
        ofA[thread.y * TILE + thread.x] = a[row * n + start + thread.x]!;
        ofB[thread.y * TILE + thread.x] = b[(start + thread.y) * n + col]!;
        barrier();
        for (let k = 0; k < TILE; k++) sum += ofA[thread.y * TILE + k]! * ofB[k * TILE + thread.x]!;
        barrier();
      }
      c[row * n + col] = sum;
    },
    { threads: [TILE, TILE], uses: () => [TILE] },
  ),
  outputs: ["c"],
  boundBy: "arithmetic",
  // So in an odd problem, it is the number of tiles that is odd.
  problem(size, odd) {
    const tiles = lengthOf(size, odd, { small: 2, cpu: 512 / TILE, gpu: 2048 / TILE });
    return { ...problemOf(tiles * TILE), range: { teams: [tiles, tiles] } };
  },
  javascript(matrices) {
    matrices.c.fill(0);
    for (let top = 0; top < matrices.n; top += TILE) {
      for (let left = 0; left < matrices.n; left += TILE) {
        for (let start = 0; start < matrices.n; start += TILE) addTile(matrices, top, left, start);
      }
    }
    return undefined;
  },
  checker: productChecker,
};

function addTile({ c, a, b, n }: Matrices, top: number, left: number, start: number): void {
  for (let i = top; i < top + TILE; i++) {
    for (let j = left; j < left + TILE; j++) {
      let sum = 0;
      for (let k = start; k < start + TILE; k++) sum += a[i * n + k]! * b[k * n + j]!;
      c[i * n + j]! += sum;
    }
  }
}
