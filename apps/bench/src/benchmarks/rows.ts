/** Loops in which each work item walks one row of a matrix. */
import type { Size } from "../benchmark.ts";
import { randomReals } from "../data.ts";
import { plainLoop } from "../plain-loop.ts";
import { shapeOf } from "../sizes.ts";

type Rows<Arrays extends string> = Record<Arrays, Float32Array> & { cols: number };

function activationsShape(size: Size, odd: boolean): [number, number] {
  return shapeOf(size, odd, { small: [19, 71], cpu: [8192, 1024], gpu: [32768, 1024] });
}

export const softmax = plainLoop<Rows<"y" | "x">>({
  name: "softmax",
  params: { y: "f32[]", x: "f32[]", cols: "i32" },
  output: "y",
  boundBy: "memory",
  body: ({ y, x, cols }, { i }) => {
    let most = Number.NEGATIVE_INFINITY;
    for (let k = 0; k < cols; k++) most = Math.max(most, x[i * cols + k]!);
    let sum = 0;
    for (let k = 0; k < cols; k++) sum += Math.exp(x[i * cols + k]! - most);
    for (let k = 0; k < cols; k++) y[i * cols + k] = Math.exp(x[i * cols + k]! - most) / sum;
  },
  data(size, odd) {
    const [rows, cols] = activationsShape(size, odd);
    return { y: new Float32Array(rows * cols), x: randomReals(rows * cols, -2, 2), cols };
  },
  range: ({ x, cols }) => [x.length / cols],
  flops: ({ x }) => 5 * x.length,
  tolerance: (_, { expected }) => 2e-5 * expected,
});

export const layerNorm = plainLoop<Rows<"y" | "x" | "gain" | "bias">>({
  name: "layer-norm",
  params: { y: "f32[]", x: "f32[]", gain: "f32[]", bias: "f32[]", cols: "i32" },
  output: "y",
  boundBy: "memory",
  body: ({ y, x, gain, bias, cols }, { i }) => {
    let sum = 0;
    for (let k = 0; k < cols; k++) sum += x[i * cols + k]!;
    const mean = sum / cols;
    let squares = 0;
    for (let k = 0; k < cols; k++) {
      const deviation = x[i * cols + k]! - mean;
      squares += deviation * deviation;
    }
    const scale = 1 / Math.sqrt(squares / cols + 1e-5);
    for (let k = 0; k < cols; k++) y[i * cols + k] = (x[i * cols + k]! - mean) * scale * gain[k]! + bias[k]!;
  },
  data(size, odd) {
    const [rows, cols] = activationsShape(size, odd);
    const x = randomReals(rows * cols, -1, 3);
    return { y: new Float32Array(x.length), x, gain: randomReals(cols, 0.5, 1.5), bias: randomReals(cols), cols };
  },
  range: ({ x, cols }) => [x.length / cols],
  flops: ({ x }) => 8 * x.length,
  tolerance: () => 3e-5,
});

/** The cosine of the angle between each row and a query. */
export const cosineScores = plainLoop<Rows<"scores" | "x" | "query">>({
  name: "cosine-scores",
  params: { scores: "f32[]", x: "f32[]", query: "f32[]", cols: "i32" },
  output: "scores",
  boundBy: "memory",
  body: ({ scores, x, query, cols }, { i }) => {
    let dot = 0;
    let rowSquares = 0;
    let querySquares = 0;
    for (let k = 0; k < cols; k++) {
      const value = x[i * cols + k]!;
      dot += value * query[k]!;
      rowSquares += value * value;
      querySquares += query[k]! * query[k]!;
    }
    scores[i] = dot / Math.sqrt(rowSquares * querySquares);
  },
  data(size, odd) {
    const [rows, cols] = shapeOf(size, odd, { small: [53, 39], cpu: [100_000, 384], gpu: [400_000, 384] });
    return { scores: new Float32Array(rows), x: randomReals(rows * cols), query: randomReals(cols), cols };
  },
  range: ({ scores }) => [scores.length],
  flops: ({ x }) => 4 * x.length,
  tolerance: () => 5e-6,
});

/** Multiples of 1/64, whose squared distances are exact in f32: every order of summation picks the same centroid. */
function gridPoints(length: number): Float32Array {
  const values = randomReals(length, -64, 64);
  for (let i = 0; i < length; i++) values[i] = Math.round(values[i]!) / 64;
  return values;
}

/** The assignment step of k-means: an argmin over squared distances, where the first of a tie wins. */
export const nearestCentroid = plainLoop<Rows<"points" | "centroids"> & { nearest: Int32Array; count: number }>({
  name: "nearest-centroid",
  params: { nearest: "i32[]", points: "f32[]", centroids: "f32[]", count: "i32", cols: "i32" },
  output: "nearest",
  boundBy: "arithmetic",
  body: ({ nearest, points, centroids, count, cols }, { i }) => {
    let best = 0;
    let least = Number.POSITIVE_INFINITY;
    for (let centroid = 0; centroid < count; centroid++) {
      let distance = 0;
      for (let k = 0; k < cols; k++) {
        const difference = points[i * cols + k]! - centroids[centroid * cols + k]!;
        distance += difference * difference;
      }
      if (distance < least) {
        least = distance;
        best = centroid;
      }
    }
    nearest[i] = best;
  },
  data(size, odd) {
    const [rows, count, cols] = shapeOf(size, odd, {
      small: [67, 11, 13],
      cpu: [2 ** 16, 128, 32],
      gpu: [2 ** 19, 256, 32],
    });
    const [points, centroids] = [gridPoints(rows * cols), gridPoints(count * cols)];
    return { nearest: new Int32Array(rows), points, centroids, count, cols };
  },
  range: ({ nearest }) => [nearest.length],
  flops: ({ points, count }) => 3 * points.length * count,
});
