/** How a device's work is cut up, from the facts in its manifest. */
import type { Manifest } from "@offload-ts/core";

/** One thread walks each chunk from end to end. A CPU's caches do what team memory would, with no barriers. */
export interface Chunks {
  readonly kind: "chunks";
  /** A multiple of 32. */
  readonly length: number;
}

/** A team holds each tile in its registers. */
export interface Tiles {
  readonly kind: "tiles";
  /** A power of two from 64 to 256. */
  readonly threads: number;
  /** A thread of a scan takes `run` neighbouring elements in each of its `rounds`. */
  readonly run: number;
  readonly rounds: number;
  /** The keys of a thread of a sort. */
  readonly keys: number;
  /** A team that has started keeps running while another waits for it, so a tile may look back at earlier ones. */
  readonly forwardProgress: boolean;
}

export type Strategy = Chunks | Tiles;

/** CUDA and HSA run each resident team to its end. WebGPU promises nothing, and a plugin of unknown kind may not. */
const PROGRESSING_FORMATS = ["ptx", "hsaco"];

/** A sort needs the most: 21 words for each thread, and what the team's operations take. */
const TEAM_BYTES_PER_THREAD = 96;

function choose({ kind, limits, imageFormats }: Manifest): Strategy {
  const most = Math.min(limits.threadsPerTeam, limits.teamSize[0], limits.teamMemoryBytes / TEAM_BYTES_PER_THREAD);
  const threads = [256, 128, 64].find((count) => count <= most);
  if (kind === "cpu" || threads === undefined) return { kind: "chunks", length: 16384 };
  const forwardProgress = imageFormats.some((format) => PROGRESSING_FORMATS.includes(format));
  // On an H200, longer scan tiles gain little, and a sort is slower with 16 keys or with 24.
  return { kind: "tiles", threads, run: 4, rounds: 8, keys: 20, forwardProgress };
}

/** Tests put small shapes here, so that short arrays have many tiles. */
export const strategies = new WeakMap<Manifest, Strategy>();

export function strategyFor(manifest: Manifest): Strategy {
  if (!strategies.has(manifest)) strategies.set(manifest, choose(manifest));
  return strategies.get(manifest)!;
}
