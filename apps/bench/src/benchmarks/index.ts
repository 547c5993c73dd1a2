import type { Benchmark } from "../benchmark.ts";
import { dot } from "./dot.ts";
import { mandelbrot } from "./mandelbrot.ts";
import { triad } from "./triad.ts";

export const BENCHMARKS = [triad, dot, mandelbrot] as unknown as readonly Benchmark[];
