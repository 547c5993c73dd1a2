import type { Benchmark } from "../benchmark.ts";
import { blackScholes } from "./black-scholes.ts";
import { blur } from "./blur.ts";
import { dot } from "./dot.ts";
import { histogram } from "./histogram.ts";
import { mandelbrot } from "./mandelbrot.ts";
import { nBody } from "./n-body.ts";
import { naiveProduct, tiledProduct } from "./products.ts";
import { sparse } from "./sparse.ts";
import { stencil } from "./stencil.ts";
import { triad } from "./triad.ts";

export const BENCHMARKS = [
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
] as unknown as readonly Benchmark[];
