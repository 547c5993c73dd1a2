/** What docs/benchmarks.md and its chart show of the recorded runs. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { BENCHMARKS } from "../benchmarks/index.ts";
import { CUPY, GPU_JS_ON_WASM, GPU_JS_ON_WEBGPU, JAX_JS_ON_WASM, TYPEGPU } from "../contestants/index.ts";
import type { Run } from "../run.ts";
import { C, C_VECTOR_MATH, CUDA, JAVASCRIPT } from "../session.ts";
import { COMPILES, FIRST_RESULT } from "../studies/start-up.ts";
import { NATIVE, NVPTX, speedup, WASM, WEBGPU } from "../targets.ts";
import { chart, type Panel } from "./chart.ts";
import { comparison, listing, machineOf, targets } from "./tables.ts";

export type Results = Readonly<Record<"h100" | "two" | "sixteen", Run>>;

const KERNELS = BENCHMARKS.map(({ name }) => name);
const LAUNCHES = ["launch, queued", "launch, awaited"];

export function readResults(folder: string): Results {
  const read = (name: string): Run => {
    const file = join(folder, `${name}.json`);
    const run: Run = JSON.parse(readFileSync(file, "utf8"));
    if (run.small) throw new Error(`${file} is from a run with --small, whose times mean nothing`);
    return run;
  };
  return { h100: read("h100"), two: read("two-cores"), sixteen: read("sixteen-cores") };
}

function sectionsOf({ h100, two, sixteen }: Results): Record<string, string> {
  return {
    targets: targets({ H100: h100, "2 cores": two, "16 cores": sixteen }),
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

export function chartOf({ h100, two }: Results): string {
  /** Of several rivals, the fastest counts. */
  const panel = ({ rows }: Run, own: string, rivals: string[], title: string, subtitle: string): Panel => ({
    title,
    subtitle,
    speedups: KERNELS.map((kernel) => {
      const speedups = rivals.flatMap((rival) => speedup(rows, kernel, own, rival) ?? []);
      return speedups.length > 0 ? Math.min(...speedups) : undefined;
    }),
  });
  return chart(KERNELS, [
    panel(h100, NVPTX, [CUDA], "NVIDIA H100", "against CUDA C++"),
    panel(two, NATIVE, [C, C_VECTOR_MATH], "CPU, 2 cores", "against C with OpenMP, best of 2 builds"),
    panel(two, WASM, [JAVASCRIPT], "WebAssembly, 2 cores", "against plain JavaScript"),
  ]);
}
