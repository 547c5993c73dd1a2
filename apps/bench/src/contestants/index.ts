import type { Kind } from "../benchmark.ts";
import { Absent } from "../peers.ts";
import { C, C_FAST_MATH, C_VECTOR_MATH, CUDA, FFTW, JAVASCRIPT, OPENBLAS, PYTORCH, type Settings } from "../session.ts";
import type { Contestant, Heat, Timed } from "./contestant.ts";
import { inFftw } from "./fftw.ts";
import { openLibrary } from "./libraries.ts";
import { inOpenBlas } from "./openblas.ts";
import { openPython } from "./python.ts";
import { inC, inCuda, inJavaScript } from "./twins.ts";

export const CUPY = "CuPy";
export const GPU_JS_ON_WASM = "gpu.js on wasm";
export const JAX_JS_ON_WASM = "jax-js on wasm";
export const GPU_JS_ON_WEBGPU = "gpu.js on WebGPU";
export const TYPEGPU = "TypeGPU";

export interface Peer {
  /** What `--peer` calls it. */
  readonly option: string;
  readonly name: string;
  readonly kind: Kind;
  /** Throws `Absent` if it cannot run here. */
  open(settings: Settings): Promise<Contestant>;
}

function using<T>(tool: T, run: (heat: Heat, tool: T) => Promise<Timed>): Contestant {
  return (heat) => run(heat, tool);
}

/** A peer for a GPU runs only beside our own plugin for that GPU. */
function beside(plugin: string, open: Peer["open"]): Peer["open"] {
  return async (settings) => {
    const { devices } = settings;
    if (!devices.some(({ manifest }) => manifest.name === plugin)) throw new Absent(`there is no ${plugin} device`);
    return open(settings);
  };
}

function openTorch({ torchCompile }: Settings): Promise<Contestant> {
  return openPython("torch_twins.py", "cuda", "eager", ...(torchCompile ? ["compiled"] : []));
}

export const PEERS: readonly Peer[] = [
  { option: "js", name: JAVASCRIPT, kind: "cpu", open: async () => inJavaScript },
  { option: "c", name: C, kind: "cpu", open: async ({ peers }) => using(await peers.c(), inC) },
  {
    option: "c-vector-math",
    name: C_VECTOR_MATH,
    kind: "cpu",
    open: async ({ peers }) => using(await peers.cVectorMath(), inC),
  },
  {
    option: "c-fast-math",
    name: C_FAST_MATH,
    kind: "cpu",
    open: async ({ peers }) => using(await peers.cFastMath(), inC),
  },
  { option: "openblas", name: OPENBLAS, kind: "cpu", open: async () => inOpenBlas },
  { option: "fftw", name: FFTW, kind: "cpu", open: async () => inFftw },
  { option: "gpu.js", name: GPU_JS_ON_WASM, kind: "cpu", open: () => openLibrary("gpu-js.js", "webasm") },
  { option: "jax-js", name: JAX_JS_ON_WASM, kind: "cpu", open: () => openLibrary("jax-js.js", "wasm") },
  { option: "cuda", name: CUDA, kind: "gpu", open: async ({ peers }) => using(await peers.cuda(), inCuda) },
  { option: "cupy", name: CUPY, kind: "gpu", open: beside("nvptx", () => openPython("cupy_twins.py")) },
  { option: "torch", name: PYTORCH, kind: "gpu", open: beside("nvptx", openTorch) },
  {
    option: "gpu.js-webgpu",
    name: GPU_JS_ON_WEBGPU,
    kind: "gpu",
    open: beside("webgpu", () => openLibrary("gpu-js.js", "webgpu")),
  },
  { option: "typegpu", name: TYPEGPU, kind: "gpu", open: beside("webgpu", () => openLibrary("typegpu.js", "webgpu")) },
];
