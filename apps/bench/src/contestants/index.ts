import type { Peers } from "../peers.ts";
import { C, C_VECTOR_MATH, CUDA, JAVASCRIPT } from "../session.ts";
import type { Heat, Timed } from "./contestant.ts";
import { inC, inCuda, inJavaScript } from "./twins.ts";

export interface Peer {
  /** What `--peer` calls it. */
  readonly option: string;
  readonly name: string;
  readonly kind: "cpu" | "gpu";
  /** Throws `Absent` if it cannot run here. */
  open(peers: Peers): Promise<(heat: Heat) => Promise<Timed>>;
}

export const PEERS: readonly Peer[] = [
  { option: "js", name: JAVASCRIPT, kind: "cpu", open: async () => inJavaScript },
  { option: "c", name: C, kind: "cpu", open: (peers) => peers.c().then((c) => (heat) => inC(heat, c)) },
  {
    option: "c-vector-math",
    name: C_VECTOR_MATH,
    kind: "cpu",
    open: (peers) => peers.cVectorMath().then((c) => (heat) => inC(heat, c)),
  },
  {
    option: "cuda",
    name: CUDA,
    kind: "gpu",
    open: (peers) => peers.cuda().then((cuda) => (heat) => inCuda(heat, cuda)),
  },
];
