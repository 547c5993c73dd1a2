import { Absent } from "../peers.ts";
import { C, C_VECTOR_MATH, CUDA, JAVASCRIPT, type Settings } from "../session.ts";
import type { Heat, Timed } from "./contestant.ts";
import { openCupy } from "./cupy.ts";
import { openLibrary } from "./libraries.ts";
import { inC, inCuda, inJavaScript } from "./twins.ts";

export const CUPY = "CuPy";
export const GPU_JS_ON_WASM = "gpu.js on wasm";
export const JAX_JS_ON_WASM = "jax-js on wasm";
export const GPU_JS_ON_WEBGPU = "gpu.js on WebGPU";
export const TYPEGPU = "TypeGPU";

type Contestant = (heat: Heat) => Promise<Timed>;

export interface Peer {
  /** What `--peer` calls it. */
  readonly option: string;
  readonly name: string;
  readonly kind: "cpu" | "gpu";
  /** Throws `Absent` if it cannot run here. */
  open(settings: Settings): Promise<Contestant>;
}

function using<T>(tool: T, run: (heat: Heat, tool: T) => Promise<Timed>): Contestant {
  return (heat) => run(heat, tool);
}

/** A peer for a GPU runs only beside our own plugin for that GPU. */
function beside(plugin: string, open: () => Promise<Contestant>): Peer["open"] {
  return async ({ devices }) => {
    if (!devices.some(({ manifest }) => manifest.name === plugin)) throw new Absent(`there is no ${plugin} device`);
    return open();
  };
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
  { option: "gpu.js", name: GPU_JS_ON_WASM, kind: "cpu", open: () => openLibrary("gpu-js.js", "webasm") },
  { option: "jax-js", name: JAX_JS_ON_WASM, kind: "cpu", open: () => openLibrary("jax-js.js", "wasm") },
  { option: "cuda", name: CUDA, kind: "gpu", open: async ({ peers }) => using(await peers.cuda(), inCuda) },
  { option: "cupy", name: CUPY, kind: "gpu", open: beside("nvptx", openCupy) },
  {
    option: "gpu.js-webgpu",
    name: GPU_JS_ON_WEBGPU,
    kind: "gpu",
    open: beside("webgpu", () => openLibrary("gpu-js.js", "webgpu")),
  },
  { option: "typegpu", name: TYPEGPU, kind: "gpu", open: beside("webgpu", () => openLibrary("typegpu.js", "webgpu")) },
];
