/** What docs/benchmarks.md and its chart show of the recorded runs. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { BENCHMARKS, LARGE_PRODUCTS, LIBRARY_LOOPS, PLAIN_LOOPS } from "../benchmarks/index.ts";
import { CUPY, GPU_JS_ON_WASM, GPU_JS_ON_WEBGPU, JAX_JS_ON_WASM, TYPEGPU } from "../contestants/index.ts";
import type { Run } from "../run.ts";
import { C, C_FAST_MATH, C_VECTOR_MATH, CUDA, JAVASCRIPT, OPENBLAS, PYTORCH } from "../session.ts";
import { COMPILES, FIRST_RESULT } from "../studies/start-up.ts";
import { NATIVE, NVPTX, speedup, WASM, WEBGPU } from "../targets.ts";
import { chart, type Panel } from "./chart.ts";
import { comparison, listing, machineOf, targets } from "./tables.ts";

export type Results = Readonly<Record<"h100" | "h200" | "two" | "twoLoops" | "sixteen", Run>>;

const namesOf = (group: readonly { readonly name: string }[]): string[] => group.map(({ name }) => name);

const KERNELS = namesOf(BENCHMARKS);
const LOOPS = namesOf(PLAIN_LOOPS);
const CPU_LOOPS = [...LOOPS, ...namesOf(LARGE_PRODUCTS)];
const LAUNCHES = ["launch, queued", "launch, awaited"];

export function readResults(folder: string): Results {
  const read = (name: string): Run => {
    const file = join(folder, `${name}.json`);
    const run: Run = JSON.parse(readFileSync(file, "utf8"));
    if (run.small) throw new Error(`${file} is from a run with --small, whose times mean nothing`);
    return run;
  };
  return {
    h100: read("h100"),
    h200: read("h200"),
    two: read("two-cores"),
    twoLoops: read("two-cores-loops"),
    sixteen: read("sixteen-cores"),
  };
}

function sectionsOf({ h100, h200, two, twoLoops, sixteen }: Results): Record<string, string> {
  return {
    targets: targets({ H200: h200, "16 cores": sixteen, "2 cores, loops": twoLoops, H100: h100, "2 cores": two }),
    h200: machineOf(h200),
    "gpu-loops": comparison(h200, LOOPS, NVPTX, [PYTORCH, CUDA, WEBGPU]),
    "sixteen-loops": comparison(sixteen, CPU_LOOPS, NATIVE, [OPENBLAS, C_FAST_MATH]),
    "two-cores-loops": machineOf(twoLoops),
    "two-loops": comparison(twoLoops, CPU_LOOPS, NATIVE, [OPENBLAS, C_FAST_MATH]),
    h100: machineOf(h100),
    nvptx: comparison(h100, KERNELS, NVPTX, [CUDA, CUPY]),
    webgpu: comparison(h100, KERNELS, WEBGPU, [NVPTX, TYPEGPU, GPU_JS_ON_WEBGPU]),
    "gpu-runtime": comparison(h100, [...LAUNCHES, "upload, first", "upload, repeated"], NVPTX, [CUDA, WEBGPU]),
    "gpu-studies": listing(h100, ["overlap", "webgpu triad", "webgpu launch"]),
    "two-cores": machineOf(two),
    native: comparison(two, KERNELS, NATIVE, [C, C_VECTOR_MATH]),
    wasm: comparison(two, KERNELS, WASM, [JAVASCRIPT, GPU_JS_ON_WASM, JAX_JS_ON_WASM]),
    "start-up": listing(two, [...LAUNCHES, ...Object.values(COMPILES), FIRST_RESULT]),
    "sixteen-cores": machineOf(sixteen),
    "native-sixteen": comparison(sixteen, KERNELS, NATIVE, [C, C_VECTOR_MATH]),
  };
}

/** Replaces what stands between each `<!-- table NAME -->` and the next `<!-- end -->`. */
export function fillPage(page: string, results: Results): string {
  const sections = sectionsOf(results);
  return page.replace(/(<!-- table (\S+) -->)[\s\S]*?(<!-- end -->)/g, (_, start, name: string, end) => {
    if (!Object.hasOwn(sections, name))
      throw new Error(`There is no table "${name}", only ${Object.keys(sections).join(", ")}`);
    return `${start}\n\n${sections[name]}\n\n${end}`;
  });
}

export function chartOf({ h200, sixteen }: Results): string {
  const loops = namesOf(LIBRARY_LOOPS);
  const panel = ({ rows }: Run, own: string, rival: string, title: string): Panel => ({
    title,
    subtitle: `against ${rival}`,
    speedups: loops.map((loop) => speedup(rows, loop, own, rival)),
  });
  return chart(loops, [
    panel(h200, NVPTX, PYTORCH, "NVIDIA H200"),
    panel(h200, NVPTX, CUDA, "NVIDIA H200"),
    panel(sixteen, NATIVE, OPENBLAS, "CPU, 16 cores"),
    panel(sixteen, NATIVE, C_FAST_MATH, "CPU, 16 cores"),
  ]);
}
