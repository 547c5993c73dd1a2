import { createSimulator } from "@offload-ts/backend-nvptx-sim";
import { createRuntime } from "offload-ts";
import type { Benchmark } from "../benchmark.ts";
import { mandelbrot } from "../benchmarks/mandelbrot.ts";
import { triad } from "../benchmarks/triad.ts";
import { race } from "../race.ts";
import { JAVASCRIPT, type Row, Session, type Study } from "../session.ts";

/** The triad is this much shorter than that for hardware. */
const SHRINK = 4;

const shortTriad: typeof triad = {
  ...triad,
  problem(size, odd) {
    const { args, bytes, flops } = triad.problem(size, odd);
    const n = Math.floor(args.a.length / SHRINK);
    const [a, b, c] = [args.a.slice(0, n), args.b.slice(0, n), args.c.slice(0, n)];
    return { range: n, args: { ...args, a, b, c }, bytes: bytes / SHRINK, flops: flops / SHRINK };
  },
};

const coarseMandelbrot: typeof mandelbrot = {
  ...mandelbrot,
  problem: (size, odd) => mandelbrot.problem(size === "small" ? size : "cpu", odd),
};

/** What simulating a GPU costs beside the plain loop, with the checkers off and with all of them on. */
export const simulator: Study = {
  name: "simulator",
  async run(session) {
    const onRow = (row: Row): void => {
      session.rows.push(row);
      session.settings.onRow(row);
    };
    for (const check of [[], "all"] as const) {
      const runtime = await createRuntime({ plugins: [createSimulator({ check })], device: "nvptx-sim" });
      const wantedPeers = new Set([JAVASCRIPT]);
      const own = new Session({ ...session.settings, devices: [runtime.device()], wantedPeers, onRow });
      for (const benchmark of [shortTriad, coarseMandelbrot] as unknown as Benchmark[]) {
        const name = `${benchmark.name}, ${check === "all" ? "all" : "no"} checkers`;
        await race({ ...benchmark, name }).run(own);
      }
      await runtime.close();
    }
  },
};
