import type { Benchmark } from "../benchmark.ts";
import { blackScholes } from "./black-scholes.ts";
import { blur } from "./blur.ts";
import { dot } from "./dot.ts";
import { halfTriad } from "./half-triad.ts";
import { histogram } from "./histogram.ts";
import { convolution, rgbFilter } from "./images.ts";
import { mandelbrot } from "./mandelbrot.ts";
import { matrixVector, minPlusProduct, transpose, transposedMatrixVector, transposedProduct } from "./matrices.ts";
import { nBody } from "./n-body.ts";
import { largeProducts, naiveProduct, tiledProduct } from "./products.ts";
import { randomFill } from "./random-fill.ts";
import { cosineScores, layerNorm, nearestCentroid, softmax } from "./rows.ts";
import { scatter } from "./scatter.ts";
import { sparse, unevenSparse } from "./sparse.ts";
import { stencil } from "./stencil.ts";
import { triad } from "./triad.ts";

/** Forgets the types of their arguments. */
function group(...benchmarks: { readonly name: string }[]): readonly Benchmark[] {
  return benchmarks as Benchmark[];
}

/** The basic kernels, which the JavaScript libraries and CuPy also run. */
export const BENCHMARKS = group(
  triad,
  dot,
  mandelbrot,
  blackScholes,
  nBody,
  stencil,
  naiveProduct,
  tiledProduct,
  histogram,
  sparse,
  blur,
);

export const PRODUCTS = group(naiveProduct, transposedProduct);
export const LARGE_PRODUCTS = group(...largeProducts);

/** Those that PyTorch has a tuned kernel for. */
export const LIBRARY_LOOPS = group(
  ...PRODUCTS,
  matrixVector,
  transposedMatrixVector,
  softmax,
  layerNorm,
  cosineScores,
  transpose,
  convolution,
);

/** Textbook loops that are fast only with a schedule: tiles, a row spread over threads, or privatised bins. */
export const PLAIN_LOOPS = group(...LIBRARY_LOOPS, unevenSparse, rgbFilter, scatter, nearestCentroid, minPlusProduct);

export const ALL_BENCHMARKS = group(
  ...new Set([...BENCHMARKS, ...PLAIN_LOOPS, ...LARGE_PRODUCTS, halfTriad, randomFill]),
);

/** What `--only` takes besides the name of one. */
export const GROUPS: Readonly<Record<string, readonly Benchmark[]>> = {
  kernels: ALL_BENCHMARKS,
  "basic-kernels": BENCHMARKS,
  "plain-loops": PLAIN_LOOPS,
  "library-loops": LIBRARY_LOOPS,
};
