// Times an exchange between two ranks beside the same calls from C, in the same processes and on the same arrays:
// mpirun -n 2 node apps/bench/dist/mpi.js [mpicc]
import { execFileSync } from "node:child_process";
import { randomFillSync } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { joinWorld } from "@offload-ts/mpi";
import koffi from "koffi";
import { createRuntime } from "offload-ts";
import { type Repeat, type Spread, spreadOf, timeOf } from "./measure.ts";

const SAMPLES = 21;
/** The large one comes twice: before the engine has optimised the library's code, and after. */
const SIZES = [
  { bytes: 16 * 2 ** 20, times: 10 },
  { bytes: 8, times: 1000 },
  { bytes: 16 * 2 ** 20, times: 10 },
];

const world = await joinWorld(await createRuntime({ plugins: ["cpu"] }));
if (world.size !== 2) throw new Error(`Start this on two ranks, not ${world.size}.`);
const peer = 1 - world.rank;

function buildTwin(compiler: string): (...args: unknown[]) => void {
  const folder = mkdtempSync(join(tmpdir(), "offload-bench-"));
  try {
    const source = fileURLToPath(new URL("../peers/mpi/exchange.c", import.meta.url));
    execFileSync(compiler, ["-O3", "-shared", "-fPIC", source, "-o", join(folder, "twin.so")]);
    return koffi.load(join(folder, "twin.so")).func("void exchange(void *, void *, int, int, int)");
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const exchangeInC = buildTwin(process.argv[2] ?? "mpicc");
const show = ({ median, low, high }: Spread): string =>
  `${median.toPrecision(3)} ms (${low.toPrecision(3)} to ${high.toPrecision(3)})`;

for (const { bytes, times } of SIZES) {
  // Each rank knows both messages, so that it can check what it receives.
  const both = randomFillSync(new Uint8Array(2 * bytes));
  await world.broadcast(both);
  const messageOf = (rank: number): Uint8Array => both.subarray(rank * bytes, (rank + 1) * bytes);
  const [sent, received] = [messageOf(world.rank), new Uint8Array(bytes)];
  const contestants: Repeat[] = [
    (count) => exchangeInC(sent, received, bytes, peer, count),
    async (count) => {
      for (let time = 0; time < count; time++)
        await Promise.all([world.send(sent, peer), world.receive(received, peer)]);
    },
  ];
  const samples: number[][] = [[], []];
  // They take turns, so that both meet the same noise. The first turn warms up.
  for (let sample = -1; sample < SAMPLES; sample++) {
    for (const [at, repeat] of contestants.entries()) {
      received.fill(0);
      await world.barrier();
      const milliseconds = await timeOf(repeat, times);
      if (sample >= 0) samples[at]!.push(milliseconds);
      if (Buffer.compare(received, messageOf(peer)) !== 0) throw new Error("Wrong result: the message differs");
    }
  }
  const [c, ours] = samples.map(spreadOf) as [Spread, Spread];
  if (world.rank === 0)
    console.log(
      `${bytes} bytes each way: C ${show(c)}, offload-ts ${show(ours)}, ${(ours.median / c.median).toFixed(2)} times as long`,
    );
}
