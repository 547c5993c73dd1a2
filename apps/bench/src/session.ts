import { setImmediate } from "node:timers/promises";
import type { Device } from "offload-ts";
import type { Effort, Spread } from "./measure.ts";
import { Absent, type Peers } from "./peers.ts";

export const JAVASCRIPT = "JavaScript";
export const C = "C with OpenMP";
export const C_VECTOR_MATH = "C with vector maths";
export const C_FAST_MATH = "C with -ffast-math";
export const OPENBLAS = "OpenBLAS";
export const FFTW = "FFTW";
export const CUDA = "CUDA C++";
export const PYTORCH = "PyTorch";

export interface Figures {
  readonly milliseconds: Spread;
  /** At the median. */
  readonly rate?: { readonly value: number; readonly unit: string };
  /** That rate over the machine's copy bandwidth or peak arithmetic rate. */
  readonly shareOfLimit?: number;
  /** Which of its ways a peer took. */
  readonly note?: string;
}

export type Row = { readonly benchmark: string; readonly contestant: string } & (
  | ({ readonly status: "ok"; readonly versus?: { readonly contestant: string; readonly speedup: number } } & Figures)
  | { readonly status: "absent" | "failed"; readonly reason: string }
);

export interface Settings {
  readonly devices: readonly Device[];
  readonly peers: Peers;
  /** The names of those that were asked for. */
  readonly wantedPeers: ReadonlySet<string>;
  readonly small: boolean;
  readonly odd: boolean;
  /** Whether PyTorch also tries `torch.compile`. */
  readonly torchCompile: boolean;
  readonly effort: Effort;
  readonly onRow: (row: Row) => void;
}

/** Something to measure. It adds its rows to the session. */
export interface Study {
  readonly name: string;
  run(session: Session): Promise<void>;
}

/** One run of the command. */
export class Session {
  readonly settings: Settings;
  readonly rows: Row[] = [];

  constructor(settings: Settings) {
    this.settings = settings;
  }

  /** `run` throws for a wrong result. `rivals` are earlier rows of this benchmark, of which the first that ran counts. */
  async add(
    benchmark: string,
    contestant: string,
    rivals: readonly string[],
    run: () => Promise<Figures>,
  ): Promise<void> {
    let row: Row;
    try {
      const figures = await run();
      const rival = rivals.map((name) => this.find(benchmark, name)).find((found) => found !== undefined);
      const speedup = rival && rival.milliseconds.median / figures.milliseconds.median;
      const versus = rival && { contestant: rival.contestant, speedup: speedup! };
      row = { benchmark, contestant, status: "ok", ...figures, ...(versus && { versus }) };
    } catch (error) {
      const status = error instanceof Absent ? "absent" : "failed";
      row = { benchmark, contestant, status, reason: (error as Error).message };
    }
    this.rows.push(row);
    this.settings.onRow(row);
    // Many contestants never reach the event loop, where signals are handled.
    await setImmediate();
  }

  async addPeer(benchmark: string, peer: string, run: () => Promise<Figures>): Promise<void> {
    if (this.settings.wantedPeers.has(peer)) await this.add(benchmark, peer, [], run);
  }

  /** That row, if it ran. */
  find(benchmark: string, contestant: string): (Row & Figures) | undefined {
    const row = this.rows.find((other) => other.benchmark === benchmark && other.contestant === contestant);
    return row?.status === "ok" ? row : undefined;
  }
}

/** The name of a device's rows: a selector that picks it. */
export function nameOf({ manifest }: Device): string {
  return `${manifest.name}:${manifest.architecture}`;
}

/** What one would use instead on that device. */
export function rivalsOf({ manifest }: Device): string[] {
  if (manifest.simulated) return [JAVASCRIPT];
  if (manifest.kind === "gpu") return [PYTORCH, CUDA];
  return manifest.architecture === "native" ? [OPENBLAS, C_FAST_MATH, C, JAVASCRIPT] : [JAVASCRIPT];
}

export function withRate(milliseconds: Spread, { amount, unit }: { amount: number; unit: string }): Figures {
  return { milliseconds, rate: { value: (1000 * amount) / milliseconds.median, unit: `${unit}/s` } };
}
