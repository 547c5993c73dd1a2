import type { Size } from "../benchmark.ts";
import { randomReals } from "../data.ts";
import { plainLoop, sumTolerance } from "../plain-loop.ts";
import { shapeOf } from "../sizes.ts";

const PRODUCT = { c: "f32[]", a: "f32[]", b: "f32[]", rows: "i32", cols: "i32", depth: "i32" } as const;

type Product = Record<"c" | "a" | "b", Float32Array> & Record<"rows" | "cols" | "depth", number>;

function productOf([rows, cols, depth]: [number, number, number]): Product {
  const c = new Float32Array(rows * cols);
  return { c, a: randomReals(rows * depth), b: randomReals(depth * cols), rows, cols, depth };
}

/** A matrix times the transpose of another. */
export const transposedProduct = plainLoop<Product>({
  name: "transposed-product",
  params: PRODUCT,
  output: "c",
  boundBy: "arithmetic",
  body: ({ c, a, b, cols, depth }, { i, j }) => {
    let sum = 0;
    for (let k = 0; k < depth; k++) sum += a[i * depth + k]! * b[j * depth + k]!;
    c[i * cols + j] = sum;
  },
  data: (size, odd) =>
    productOf(shapeOf(size, odd, { small: [19, 35, 23], cpu: [1024, 1024, 1024], gpu: [2048, 2048, 2048] })),
  range: ({ rows, cols }) => [rows, cols],
  flops: ({ rows, cols, depth }) => 2 * rows * cols * depth,
  tolerance: ({ depth }) => sumTolerance(depth),
});

/** The product in the tropical semiring: one step of all-pairs shortest paths. */
export const minPlusProduct = plainLoop<Product>({
  name: "min-plus-product",
  params: PRODUCT,
  output: "c",
  boundBy: "arithmetic",
  body: ({ c, a, b, cols, depth }, { i, j }) => {
    let least = Number.POSITIVE_INFINITY;
    for (let k = 0; k < depth; k++) least = Math.min(least, a[i * depth + k]! + b[k * cols + j]!);
    c[i * cols + j] = least;
  },
  data: (size, odd) =>
    productOf(shapeOf(size, odd, { small: [19, 35, 23], cpu: [512, 512, 512], gpu: [2048, 2048, 2048] })),
  range: ({ rows, cols }) => [rows, cols],
  flops: ({ rows, cols, depth }) => 2 * rows * cols * depth,
});

function matrixShape(size: Size, odd: boolean): [number, number] {
  return shapeOf(size, odd, { small: [37, 71], cpu: [4096, 4096], gpu: [8192, 8192] });
}

const MATRIX_VECTOR = { y: "f32[]", a: "f32[]", x: "f32[]", rows: "i32", cols: "i32" } as const;

type MatrixVector = Record<"y" | "a" | "x", Float32Array> & Record<"rows" | "cols", number>;

/** A matrix times a vector: each work item walks a row. */
export const matrixVector = plainLoop<MatrixVector>({
  name: "matrix-vector",
  params: MATRIX_VECTOR,
  output: "y",
  boundBy: "memory",
  body: ({ y, a, x, cols }, { i }) => {
    let sum = 0;
    for (let k = 0; k < cols; k++) sum += a[i * cols + k]! * x[k]!;
    y[i] = sum;
  },
  data(size, odd) {
    const [rows, cols] = matrixShape(size, odd);
    return { y: new Float32Array(rows), a: randomReals(rows * cols), x: randomReals(cols), rows, cols };
  },
  range: ({ rows }) => [rows],
  flops: ({ a }) => 2 * a.length,
  tolerance: ({ cols }) => sumTolerance(cols),
});

/** A matrix's transpose times a vector: each work item walks a column. */
export const transposedMatrixVector = plainLoop<MatrixVector>({
  name: "transposed-matrix-vector",
  params: MATRIX_VECTOR,
  output: "y",
  boundBy: "memory",
  body: ({ y, a, x, rows, cols }, { i }) => {
    let sum = 0;
    for (let k = 0; k < rows; k++) sum += a[k * cols + i]! * x[k]!;
    y[i] = sum;
  },
  data(size, odd) {
    const [rows, cols] = matrixShape(size, odd);
    return { y: new Float32Array(cols), a: randomReals(rows * cols), x: randomReals(rows), rows, cols };
  },
  range: ({ cols }) => [cols],
  flops: ({ a }) => 2 * a.length,
  tolerance: ({ rows }) => sumTolerance(rows),
});

/** `a` has that many rows and columns. */
export const transpose = plainLoop<Record<"t" | "a", Float32Array> & Record<"rows" | "cols", number>>({
  name: "transpose",
  params: { t: "f32[]", a: "f32[]", rows: "i32", cols: "i32" },
  output: "t",
  boundBy: "memory",
  body: ({ t, a, rows, cols }, { i, j }) => {
    t[i * rows + j] = a[j * cols + i]!;
  },
  data(size, odd) {
    const [rows, cols] = matrixShape(size, odd);
    return { t: new Float32Array(rows * cols), a: randomReals(rows * cols), rows, cols };
  },
  range: ({ rows, cols }) => [cols, rows],
  flops: () => 0,
});
